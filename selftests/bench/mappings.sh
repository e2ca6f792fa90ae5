#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# How the time of a report grows with the number of mappings, each of which has run.
# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

aarch64-linux-gnu-gcc -O2 -o "$work/mappings" selftests/bench/mappings.c
selftests/vboard/run --share "$work" --cpus 2 --timeout 3000 hikey960 -- sh -ec '
	cp mappings /tmp
	cst record -o few.cst -- /tmp/mappings 5000
	cst record -o many.cst -- /tmp/mappings 50000' 2>"$work/log" || { cat "$work/log" >&2 && exit 1; }
calls=$("$cst" report --json --strict "$work/many.cst" | jq '.functions[] | select(.name == "visit") | .calls')
((calls == 50000)) || { echo "the report has $calls calls of 50000" >&2 && exit 1; }
awk -v few="$(seconds "$cst" report "$work/few.cst")" -v many="$(seconds "$cst" report "$work/many.cst")" \
	'BEGIN { printf "5000 mappings: %.3f s; 50000: %.3f s, or %.1f times that\n", few, many, many / few }'
