#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A capture of 1 GB, of a compiler's parser: the memory of a report, and finding a part of it.
# It takes a quarter of an hour. CST_LARGE may name a capture that was kept.
# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

capture=${CST_LARGE:-$work/large.cst}
if [[ ! -e $capture ]]; then
	selftests/bench/parser-input 48000 >"$work/large.c"
	selftests/vboard/run --share "$work" --cpus 2 --timeout 3000 hikey960 -- \
		sh -c 'cp large.c /tmp && cd /tmp && cst record -o /share/large.cst -- tcc -c large.c'
	[[ -z ${CST_LARGE:-} ]] || mv "$work/large.cst" "$capture"
fi
export XDG_CACHE_HOME=$work/cache

/usr/bin/time -o "$work/used" -f %M "$cst" report --json "$capture" >"$work/report"
memory=$(<"$work/used")
whole=$(seconds "$cst" report "$capture")
echo "$(($(stat -c %s "$capture") / 1000000)) MB: a report takes $whole s and $((memory / 1024)) MiB"
read -r name calls < <(jq -r '.functions[0] | "\(.name) \(.calls)"' "$work/report")

# part COMMAND...: with no index, as the first command, which makes one, and then.
part()
{
	local without first

	without=$(CST_CHECKPOINT_BYTES=0 rounds=1 seconds "$cst" "$@" "$capture")
	rm -rf "$XDG_CACHE_HOME"
	first=$(rounds=1 seconds "$cst" "$@" "$capture")
	echo "$*: $without s with no index, $first s to make one, then $(seconds "$cst" "$@" "$capture") s"
}
part crash
part decode --last 50
part report --from 5s --to 5.001s
part report --function "$name" --call $((calls / 2))
