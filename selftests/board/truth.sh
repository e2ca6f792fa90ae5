#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What cst decodes against what the CPUs did, and what the program counted.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

check "recordings cause no violation" boot hikey960 <<'END'
record whole -- workload
record main --function main -- workload
record cpus --cpu all -- workload
record children -- cases children
record childless --no-children -- cases children
record plugin -- cases plugin
vboardctl set zero-context-ids=1 zero-timestamps=1
record blind -- workload
record wrapped --circular --buffer 64K -- workload
vboardctl set lazy-sync=1
record lazy -- workload
END

for name in whole blind lazy; do
	check "$name: the branches equal the log" branches_match "$name"
	check "$name: the calls equal the program's counters" counts_match "$name"
done
check "--function main: the calls equal the program's counters" counts_match main
check "--cpu all: the calls equal the program's counters" counts_match cpus

every_thread_migrated()
{
	"$plain_cst" decode whole.cst | grep '^== ' | sort -u |
		awk '{ cpus[$NF]++ } END { for (t in cpus) print (cpus[t] > 1) }' >moved
	same "$(tr -d '\n' <moved)" 1111
}
check "every thread was traced on several CPUs" every_thread_migrated

clocks_were_off()
{
	same "$("$plain_cst" decode blind.cst | grep '^-- timestamp' | sort -u)" \
		"-- timestamp 0"
}
check "the blind recording really had no time in it" clocks_were_off

missing_thread_fails()
{
	local tid

	for tid in $(tids whole); do
		if branches_match whole "$tid" >/dev/null; then
			return 1
		fi
	done
}
check "leaving any one thread out fails the comparison" missing_thread_fails

main_matches()
{
	local tid

	decoded main >all
	for tid in $(tids main); do
		logged main "$tid" >wanted
		grep "^$tid " all >got
		# The main thread's part lies between the call and the return.
		grep -n -m 1 -xF "$(head -n 1 got)" wanted | cut -d : -f 1 >first
		tail -n +"$(cat first)" wanted | sed -n "1,$(wc -l <got)p" | diff - got
		[[ $tid == "$(first_tid main)" ]] || cmp wanted got
	done
	"$plain_cst" decode --branches main.cst | grep -m 1 '^[0-9]' | has /dev/stdin ' main\+0x[0-9a-f]+ -> '
	# Trace stops at the return, so where that leads is not known.
	"$plain_cst" decode main.cst | grep -v '^[-=]' | tail -n 1 |
		has /dev/stdin ' return +main\+'
}
check "--function main: the branches equal the log from entry to return" main_matches

threads_survive_a_wrap()
{
	local tid checked=0

	# What is left of the oldest slices may lack a sync point.
	losses wrapped | has /dev/stdin '^wrap( no_sync)*$'
	"$plain_cst" decode --branches wrapped.cst >listing
	lacks listing '^0 '
	for tid in $(tids wrapped); do
		# A FIFO can hold older trace past the wrap: take the last stretch.
		awk -v tid="$tid" '/^-- gap/ && $NF == tid ")" { n = 0 }
			$1 == tid { line[n++] = $1 " " $2 " " $3 }
			END { for (i = 0; i < n; i++) print line[i] }' listing >got
		logged wrapped "$tid" >wanted
		tail -n "$(wc -l <got)" wanted | diff - got
		checked=$((checked + $(wc -l <got)))
	done
	((checked > 20000))
}
check "after a wrap, without context IDs, trace has the right threads" \
	threads_survive_a_wrap

children_are_followed()
{
	same "$(calls children plain) $(calls children main)" "2 2"
	same "$(calls childless plain) $(calls childless main)" " 1"
}
check "a child is decoded through fork and exec, unless left out" \
	children_are_followed

plugin_is_decoded()
{
	same "$(calls plugin cbrt)" 1
	diff <(logged plugin "$(first_tid plugin)") <(decoded plugin)
}
check "a library that is loaded on the way is decoded" plugin_is_decoded
