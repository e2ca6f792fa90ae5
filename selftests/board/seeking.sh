#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The short ways through a large capture give what the plain way gives: runs, threads, merged
# paths, and parts that are found by an index.
# Tier: check
# shellcheck source=selftests/board/subjects-lib.sh
. "$(dirname "$0")/subjects-lib.sh"

subject requests requests -pthread -fno-ipa-icf -fno-ipa-cp -fno-ipa-sra
subject crashes crashes -pthread -fno-ipa-icf -fno-ipa-cp -fno-ipa-sra -fno-stack-protector
subject leaps leaps -fno-ipa-icf
subject paths paths -fno-ipa-icf -fno-builtin
subject paths plain-paths -fno-ipa-icf -fno-builtin -g0

# A small buffer makes many stretches, and so many places for a checkpoint.
check "recordings cause no violation" boot --cpus 2 hikey960 <<'END'
cst topology apply
take() { name=$1; shift; try $name cst record -o $name.cst --buffer 16K "$@"; }
take threads -- ./requests threads 3000 9999
take confined --function handle -- ./requests sleep 1000 732
take crash -- sh -c 'cases long 300; ./crashes pointer; cases long 300'
take leaps -- sh -c 'for case in tail chain jump fibers signal; do ./leaps $case; done'
! thorough || take paths --buffer 1M -- ./paths
take plain-paths --buffer 1M -- ./plain-paths
vboardctl set link-rate=108
take overflow --no-stall -- cases stalling 30000
END

export XDG_CACHE_HOME=$work/cache CST_CHECKPOINT_BYTES=500

# agree COMMAND...: a whole pass, the pass that makes the index, and one that finds it.
agree()
{
	CST_CHECKPOINT_BYTES=0 "$plain_cst" "$@" >wanted 2>&1
	"$cst" "$@" 2>&1 | diff wanted -
	[[ -n $(ls cache/cst/index) ]]
}

# tenths NAME N: the time of so many tenths of the calls.
tenths()
{
	[[ -e $1.times ]] || "$plain_cst" decode --calls --json "$1.cst" |
		grep -o '"time": [0-9]*' | cut -d ' ' -f 2 | sort -n >"$1.times"
	echo "$(sed -n "$(($(wc -l <"$1.times") * $2 / 10))p" "$1.times")ns"
}

spans_agree()
{
	local from

	for from in 3 $(thoroughly echo 1 5 6 8); do
		agree report --json "$1.cst" --from "$(tenths "$1" "$from")" --to "$(tenths "$1" $((from + 1)))"
	done
	agree decode --calls "$1.cst" --from "$(tenths "$1" 7)" --to "$(tenths "$1" 8)" --no-inlined
}

tails_agree()
{
	local view last

	agree crash --json "$1.cst"
	for last in 40 $(thoroughly echo 3000); do
		for view in --instructions --lines --calls "--calls --json"; do
			# shellcheck disable=SC2086 # A view can have two words.
			agree decode "$1.cst" $view --last "$last"
		done
	done
}

for name in threads confined crash $(thoroughly echo leaps overflow); do
	rm -rf cache
	check "$name: a span of time" spans_agree "$name"
	check "$name: the end" tails_agree "$name"
done

# calls_agree NAME FUNCTION
calls_agree()
{
	local call count

	count=$(figure .count calls "$1.cst" --function "$2")
	for call in 1 $((count / 2)) $(thoroughly seq 100 $((count / 9)) "$count") "$count"; do
		agree decode --calls "$1.cst" --function "$2" --call "$call"
	done
	agree diff --json "$1.cst" --function "$2" --call $((count / 3))
	agree calls --json "$1.cst" --function "$2" --from "$(tenths "$1" 6)" --to "$(tenths "$1" 7)"
	exits 1 "there is no call $((count + 1)); .* has $count" \
		"$cst" report "$1.cst" --function "$2" --call $((count + 1))
}
check "one call, where CPUs ran at once" calls_agree threads handle
check "one call of the recorded function" calls_agree confined handle

inlined_call_agrees()
{
	local call

	for call in 200000 600000; do
		agree decode --instructions paths.cst --function choose --call $call
	done
}
thoroughly check "one call of an inlined function" inlined_call_agrees

index_file()
{
	rm -rf cache
	"$cst" crash "$1" >wanted
	echo cache/cst/index/*
}

index_is_private_and_used()
{
	local file

	file=$(index_file crash.cst)
	same "$(stat -c %a "$file" cache/cst/index | xargs)" "600 700"
	ln "$file" first
	"$cst" crash crash.cst | diff wanted -
	[[ $file -ef first ]]
}
check "an index is private, and is made once" index_is_private_and_used

unfit_index_is_replaced()
{
	local file

	cp crash.cst run.cst
	file=$(index_file run.cst)
	printf xxxx | dd of="$file" bs=1 seek=300 conv=notrunc status=none
	agree crash run.cst
	cp leaps.cst run.cst
	agree crash run.cst
	aarch64-linux-gnu-strip -g -o stripped requests
	mv requests away
	agree report --json threads.cst --from "$(tenths threads 5)" --image stripped
	agree report --json threads.cst --from "$(tenths threads 5)" --image away
	XDG_CACHE_HOME=/dev/null exits 0 'cannot keep an index' "$cst" crash crash.cst
}
check "one that is damaged or out of date is made anew" unfit_index_is_replaced

unset CST_CHECKPOINT_BYTES

ways_agree()
{
	"$plain_cst" report --json --top all "$1.cst" --engine opencsd >wanted
	"$cst" report --json --top all "$1.cst" --threads 1 | diff wanted -
	"$cst" report --json --top all "$1.cst" --threads 3 | diff wanted -
}
for name in threads leaps overflow plain-paths; do
	check "$name: a report is OpenCSD's, on any number of threads" ways_agree $name
done

# Debian 12's ThreadSanitizer cannot start where a recent kernel randomises addresses.
threads_do_not_race()
{
	local name

	MAKEFLAGS='' make -s -j"$(nproc)" -C "$top" BUILD=build/races CFLAGS='-O1 -g -fsanitize=thread' \
		LDFLAGS=-fsanitize=thread build/races/bin/cst
	for name in threads paths plain-paths; do
		setarch -R "$top/build/races/bin/cst" report $name.cst --threads 4 >/dev/null
	done
	setarch -R "$top/build/races/bin/cst" decode --summary paths.cst --threads 4 >/dev/null
}
thoroughly check "ThreadSanitizer sees no race among them" threads_do_not_race

# Folded stacks have every path.
merging_keeps_functions_exact()
{
	"$cst" report "$1.cst" | has /dev/stdin '^There were over 65536 paths.*up to [0-9.]+% too low'
	"$plain_cst" export "$1.cst" --format folded -o - | awk '
		{
			count = split($1, frames, ";")
			delete seen
			for (i = 1; i <= count; i++)
				if (!seen[frames[i]]++)
					total[frames[i]] += $2
			own[frames[count - (frames[count] ~ /_\[i\]$/)]] += $2
		}
		END { for (name in own) if (name ~ /^(nest|[a-k])[0-3]$/) print name, own[name], total[name] }' |
		sort >wanted
	same "$(wc -l <wanted)" 48
	json '.functions[] | select(.name | test("^(nest|[a-k])[0-3]$")) |
		"\(.name) \(.instructions) \(.total_instructions)"' report "$1.cst" | sort | diff wanted -
}
check "merged paths leave the functions exact" merging_keeps_functions_exact plain-paths
thoroughly check "also with inlined functions among them" merging_keeps_functions_exact paths

# Below 40 MiB, the program cannot even be loaded.
memory_runs_out_cleanly()
{
	local limit status statuses=

	for limit in $(seq 40 "$(thoroughly echo 4 | grep . || echo 23)" 160) 1000; do
		status=0
		(ulimit -v $((limit << 10)) && "$top/build/bin/cst" "$@") >/dev/null 2>err || status=$?
		((status == 0)) || same "$limit: $status $(tail -n 1 err)" "$limit: 1 cst: out of memory"
		statuses+=$status
	done
	has <(echo "$statuses") '^1.*0$'
}
check "with too little memory, an export says so" \
	memory_runs_out_cleanly export plain-paths.cst --format html -o page.html
check "and so does a report" memory_runs_out_cleanly report --json --paths 1000 plain-paths.cst
