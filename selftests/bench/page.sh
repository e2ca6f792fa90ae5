#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# How quickly Chromium opens and pans a page of 200,000 calls.
# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

aarch64-linux-gnu-gcc -O2 -pthread -o "$work/requests" selftests/board/subjects/requests.c
selftests/vboard/run --share "$work" --cpus 2 hikey960 -- \
	cst record -o run.cst --function main -- ./requests rehash 100000 50000 2>/dev/null
"$cst" export "$work/run.cst" --format html -o "$work/page.html" 2>/dev/null
echo "A page of $("$cst" report --json "$work/run.cst" | jq '[.functions[].calls] | add') calls:"
NODE_PATH=/usr/share/nodejs env -C "$work" node "$PWD/selftests/browser/run.js" chromium speed
