#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Why a call was slow, how a program came to crash, and what its source says.
# Tier: check
# shellcheck source=selftests/board/questions-lib.sh
. "$(dirname "$0")/questions-lib.sh"

subject requests requests -pthread -fno-ipa-icf -fno-ipa-cp -fno-ipa-sra
subject crashes crashes -pthread -fno-ipa-icf -fno-ipa-cp -fno-ipa-sra -fno-stack-protector
subject jit jit

check "recordings cause no violation" boot --cpus 2 hikey960 <<'END'
cst topology apply
try rehash cst record -o rehash.cst -- ./requests rehash 3000 2001
try twice cst record -o twice.cst -- ./requests rehash 3000 1500
try sleep cst record -o sleep.cst -- ./requests sleep 1000 732
try tight cst record -o tight.cst --sink top-etf -- ./requests rehash 3000 2001
try threads cst record -o threads.cst -- ./requests threads 3000 9999
try sifted cst record -o sifted.cst --function handle --slower-than 2ms -- ./requests sleep 3000 1000
try swift cst record -o swift.cst --function handle --slower-than 1s -- ./requests sleep 30 1000
try cramped cst record -o cramped.cst --function handle --slower-than 2ms --max-size 10 -- ./requests sleep 30 20
for case in smash store abort thread handled none; do
	try $case cst record -o $case.cst -- ./crashes $case
done
record pointer -o "it is.cst" -- ./crashes pointer
mv "it is.cst" pointer.cst
try child cst record -o child.cst -- sh -c './crashes store; true'
try outside cst record -o outside.cst --function echo -- ./crashes pointer
try trigger cst record -o trigger.cst --trigger pump -- ./crashes pointer
try strobed cst record -o strobed.cst --strobe 2000/20000 -- ./requests rehash 3000 2001
try map cst record -o map.cst -- ./jit map
try dump cst record -o dump.cst -- ./jit dump
END

slow_call_is_found()
{
	same "$(json '"\(.count) \(.slowest[0].number) \(.slowest | length) \(.max == .slowest[0].elapsed)"' \
		calls "$1.cst" --function handle)" "3000 2001 10 true"
	same "$(json '.functions[0] | "\(.name) \(.calls) \(.instructions > 300000)"' \
		diff "$1.cst" --function handle --call 2001)" "rehash 1 true"
}
check "the slow call, and what it did" slow_call_is_found rehash

holds_are_no_slowness()
{
	slow_call_is_found tight
	(($(json '[.slowest[].held_time] | max' calls tight.cst --function handle --top all) > \
		10 * $(json '.slowest[1].elapsed' calls tight.cst --function handle)))
}
check "a call that cst held is not slow" holds_are_no_slowness

statistics_are_exact()
{
	same "$(json '"\(.min) \(.median) \(.p99) \(.max) \([.histogram[].count] | add)"' calls rehash.cst --function handle)" \
		"$(json 'select(.type == "leave" and .function == "handle") | .elapsed - .held_time' decode --calls rehash.cst |
			sort -n | sed -n '1p; 1500p; 2970p; 3000p; $=' | xargs -n 5 | awk '{ print $1, $2, $3, $5 == 3000 ? $4 : $5, 3000 }')"
}
check "the statistics are those of the listed calls" statistics_are_exact

sleep_is_found()
{
	same "$(json '.slowest[0] | "\(.number) \(.off_cpu_time > 4900000) \(.time < 50000)"' \
		calls sleep.cst --function handle)" "732 true true"
	json '.functions[0] | "\(.name) \(.time > 4900000)"' diff sleep.cst --function handle |
		has /dev/stdin 'nanosleep true'
	same "$(json '.functions[0].name' calls sleep.cst)" handle
	"$cst" calls sleep.cst --function handle | has /dev/stdin '^ +732 .* 5\.[0-9]+ ms'
	"$cst" diff sleep.cst --function handle | has /dev/stdin '\+5\.[0-9]+ ms .*nanosleep'
	"$cst" calls sleep.cst | has /dev/stdin '^ +1000 .* handle$'
}
check "a call that slept, with or without --function" sleep_is_found

captures_differ()
{
	same "$(json '.functions[] | select(.name == "rehash" or .name == "parse") | "\(.name) \(.calls)"' \
		diff rehash.cst twice.cst | sort | xargs)" "parse 0 rehash 1"
	same "$(json '.functions[0].name' diff rehash.cst sifted.cst --function handle --call 2)" clock_nanosleep
}
check "what changed between two captures" captures_differ

numbers_follow_time()
{
	local number

	json '.slowest | sort_by(.number)[] | "\(.number) \(.start) \(.tid)"' \
		calls threads.cst --function handle --top all >numbered
	sort -c -s -n -k 2 numbered
	(($(cut -d ' ' -f 3 numbered | uniq | wc -l) > 2))
	for number in 1 2500 6000; do
		same "$number $(json 'select(.type == "enter" and .function == "handle") | "\(.time) \(.tid)"' \
			decode --calls threads.cst --function handle --call $number)" "$(sed -n ${number}p numbered)"
	done
}
check "calls of threads that run at once are numbered in order of time" numbers_follow_time

one_call_everywhere()
{
	local -a call=(rehash.cst --function handle --call 2001)

	same "$(json '[.functions[] | "\(.name) \(.calls)"] | sort | join(" ")' report "${call[@]}")" "handle 1 parse 1 rehash 1"
	same "$("$cst" export "${call[@]}" --format folded --no-inlined -o - | cut -d ' ' -f 1 | xargs)" \
		"handle handle;parse handle;rehash"
	"$cst" export "${call[@]}" --format snapshot -o one
	(($(json '[.streams[].instructions] | add' decode --summary one) < $(json '[.streams[].instructions] | add' decode --summary rehash.cst) * 2 / 3))
	same "$(PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$top/build/python python3 -c \
		'import cst; print(*(c.function for c in cst.open("rehash.cst").calls(within="handle", call=2001)))')" \
		"parse rehash handle"
	exits 1 'there is no call 3001; rehash.cst has 3000' "$cst" report rehash.cst --function handle --call 3001
	exits 1 'which --function must name' "$cst" report rehash.cst --call 1
}
check "--call selects one call in views, exports and scripts" one_call_everywhere

only_slow_calls_are_kept()
{
	ended sifted 0 '3 of 3000 calls were slow'
	same "$(json '"\(.count) \(.min > 5000000) \(.losses | length)"' calls sifted.cst --function handle)" "3 true 0"
	same "$(counts sifted handle parse wait_for_disk)" "3 3 3"
	same "$(json '.functions[] | select(.name == "parse").instructions' report sifted.cst --call 2)" \
		"$(json '.functions[] | select(.name == "parse").instructions' report sleep.cst --function handle --call 732)"
	ended swift 0 '0 of 30 calls'
	exits 1 'no call of handle was slow enough' "$cst" report swift.cst
	ended cramped 0 'not all of them fit'
	exits 2 'needs a --function' "$cst" record --slower-than 1ms true
}
check "--slower-than keeps the slow calls whole, and no other" only_slow_calls_are_kept

check "a call through a spoilt pointer" died pointer "11 0x4140" \
	"pump:$(line_of pump)" "spoil_pointer:$(line_of spoil_pointer)" "main:$(line_of main)"
check "a smashed stack" died smash "11 0x4140" "smash:$(line_of smash)" main
check "a bad store in an inlined function" died store "11 0x4140" \
	"fill:$(line_of fill)" "set_name:$(line_of set_name)" "store:$(line_of store)" main
check "in a thread" died thread "11 0x4140" fill set_name store '\[libc[^:]*:null'
check "in a child" died child "11 0x4140" fill set_name store main
check "whose handler raises the signal again" died handled "11 0x4140" '.*:null' raise give_up fill set_name
check "abort()" died abort "6 null" '.*:null' raise abort main
check "a trigger" died trigger "11 0x4140" pump spoil_pointer main
check "no crash at all" died none "null null" _exit

crash_is_told()
{
	ended pointer 139 "run: cst crash 'it is.cst'$"
	ended child 0 'run: cst crash child.cst'
	lacks none.err crash.cst
	"$cst" crash pointer.cst >text
	has text '^It went to 0x4140, where there is no code'
	has text "^crashes.c:$(line_of fill) +fill +\*words\+\+ = NOWHERE;"
	tail -n 1 text | has /dev/stdin 'peer->on_data\(\);'
	same "$(json .reaches_death crash pointer.cst) $(json .reaches_death crash outside.cst)" "true false"
}
check "the recorder points to the crash, which shows its last lines" crash_is_told
for name in smash store abort thread handled outside trigger; do rm -f $name.failed; done

check "gdb goes back from a crash to its cause" goes_back_to_the_cause pointer

# Prints the taken branches of the last 1500 instructions.
walk()
{
	cat >walk.py <<-END
		def walk(command):
		    addresses = [int(gdb.parse_and_eval("\$pc"))]
		    for _ in range(1500):
		        gdb.execute(command, to_string=True)
		        addresses.append(int(gdb.parse_and_eval("\$pc")))
		    return addresses
		back = walk("reverse-stepi")
		forth = walk("stepi")
		assert back[::-1] == forth
		for before, after in zip(forth, forth[1:]):
		    if after not in (before, before + 4):
		        print(f"branch {before:x} {after:x}")
	END
	replay pointer 'source walk.py' | sed -n 's/^branch //p'
}

counters_equal_the_log()
{
	walk >got
	(($(wc -l <got) > 100))
	logged pointer "$(first_tid pointer)" | cut -d ' ' -f 2,3 | grep -v ' 4140$' |
		perl -ne '($from, $to) = map hex, split; print if $to != $from + 4' |
		tail -n "$(wc -l <got)" | diff - got
}
check "its program counters equal the board's log, both ways" counters_equal_the_log

nothing_is_invented()
{
	# shellcheck disable=SC2016 # These are gdb's.
	replay thread 'info threads' bt 'p $x0' 'p $sp' 'x/x &environ' 'x/i $pc' list 'thread 1' bt 'set $pc = 0' >session ||
		true
	has session '^\* 2 .* fill '
	has session '^#2 .* in store '
	has session '^[$]1 = <unavailable>'
	has session '^[$]2 = <unavailable>'
	has session '^=> .*str'
	has session 'in main '
	has session 'remote failure'
}
CST_WANTED_STATUS=1 check "it has threads and code, and no registers or data" nothing_is_invented

gap_stops()
{
	replay strobed reverse-continue continue >session
	has session '^cst: stopped before a gap: paused'
	has session '^cst: stopped after a gap: paused'
	GDB=nonesuch exits 1 'cannot run nonesuch' "$cst" replay strobed.cst
	GDB=true exits 1 'never connected' "$cst" replay strobed.cst
}
check "a gap stops it, and says why" gap_stops

inlined_is_a_row()
{
	same "$(json '.inlined[] | select(.name == "mix").calls' report rehash.cst)" 60000
	diff <(json '.functions, .hot_paths' report rehash.cst) <(json '.functions, .hot_paths' report rehash.cst --no-inlined)
	same "$(json '"\(.functions[0] | "\(.name) \(.calls)") \(.callers[0].name)"' report rehash.cst --function mix)" "mix 60000 parse"
	same "$(json .count calls rehash.cst --function mix)" 60000
	same "$(json '.functions[0].calls' report rehash.cst --function mix --call 77)" 1
	"$cst" decode --calls rehash.cst --function handle --call 1 | has /dev/stdin ' {6}mix \(inlined\)$'
	"$cst" decode --calls --json rehash.cst --function handle --call 1 | lacks /dev/stdin '"mix"'
	exits 1 'the nearest are mix' "$cst" report rehash.cst --function mixx
}
check "an inlined function is a frame, a row and a --function" inlined_is_a_row

neighbours()
{
	same "$(json '[.callers[], .callees[] | "\(.name) \(.calls)"] | join(" ")' report rehash.cst --function handle --no-inlined)" \
		"main 3000 parse 3000 rehash 1"
	"$cst" report rehash.cst --function parse | has /dev/stdin '^ +3000 .* handle$'
}
check "a function's callers and callees" neighbours

source_is_shown()
{
	same "$(json '.functions[].instructions[] | select(.taken > 0) | "\(.count) \(.taken)"' \
		annotate rehash.cst --function rehash)" "100000 99999"
	same "$(json '[.functions[].instructions[].count] | add' annotate rehash.cst --function parse)" \
		"$(json '.functions[] | select(.name == "parse").instructions' report rehash.cst)"
	"$cst" annotate rehash.cst --function parse >text
	has text '^ +60000 +95\.0% +[0-9a-f]+  b'
	has text '^requests.c:[0-9]+ +mix +value = value \* 2654435761U \+ 1;'
	(($("$cst" decode --lines rehash.cst --function handle --call 5 | grep -c 'value \* 2654435761U') >= 20))
	same "$(json 'select(.type == "line").text' decode --lines pointer.cst --last 1)" "peer->on_data(); /* pump */"
}
check "annotate has exact counts, and decode has lines" source_is_shown

jit_is_named()
{
	same "$(json '[.functions[] | select(.name | test("script")) | "\(.name) \(.calls) \(.instructions)"] | sort | join(" ")' \
		report dump.cst --strict)" "script:first 3 15 script:second 7 63"
	same "$(calls map script:first)" 3
}
check "a JIT's names come from its map, and its code from its jitdump" jit_is_named
