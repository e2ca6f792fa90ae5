#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Whole commands beside OpenCSD's counting, on programs that are not cst's. CST_CAPTURES may
# name further captures, such as a sample whose images are at hand.
# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

make -s build/bench/decode
selftests/bench/programs "$work"

# A virtual machine is slow for seconds at a time, most of all for two threads.
patience=8
for capture in "$work"/*.cst ${CST_CAPTURES:-}; do
	read -r instructions theirs < <(build/bench/decode "$capture" all)
	read -r ours bytes < <("$cst" decode --summary --json "$capture" |
		jq -r '[([.streams[].instructions] | add), ([.streams[].bytes] | add)] | join(" ")')
	((ours == instructions)) || { echo "$capture: cst counts $ours, and OpenCSD $instructions" >&2 && exit 1; }
	/usr/bin/time -o "$work/memory" -f %M "$cst" report "$capture" >/dev/null
	awk -v name="${capture##*/}" -v bytes="$bytes" -v theirs="$theirs" -v memory="$(<"$work/memory")" \
		-v summary="$(seconds "$cst" decode --summary --threads 1 "$capture")" \
		-v one="$(seconds "$cst" report --threads 1 "$capture")" \
		-v two="$(seconds "$cst" report --threads 2 "$capture")" 'BEGIN {
		printf "%s, %.0f MB: OpenCSD %.2f s; summary %.1fx, report %.1fx; two threads %.2fx of one; %.0f MiB\n",
			name, bytes / 1e6, theirs, theirs / summary, theirs / one, one / two, memory / 1024 }'
done
echo "Starting and ending the command takes $(seconds "$cst" --version) s"
