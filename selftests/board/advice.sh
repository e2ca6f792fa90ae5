#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Each check brings a message about, does what it says, and looks at the result. The advice on
# foreign inputs is in host/foreign.sh, that on rights in users.sh, and that on buses in advice-bus.sh.
# Tier: check-all
# shellcheck source=selftests/board/subjects-lib.sh
. "$(dirname "$0")/subjects-lib.sh"

aarch64-linux-gnu-gcc -O2 -g -o queens "$top/selftests/programs/demo.c"
aarch64-linux-gnu-strip -o bare queens
subject jit jit

check "recordings cause no violation" boot --cpus 2 --tpiu port.bin hikey960 <<'END'
take() { name=$1; shift; try $name cst record -o $name.cst "$@"; }
coresight-modprobe
take held -- cases tiny
take borrowed --take-over -- cases tiny
cst topology apply --take-over
take queens -- ./queens
take bare -- ./bare
take misnamed --sink top-ef -- cases tiny
take named --sink "$(sed -n 's/.* are \([^,]*\),.*/\1/p' misnamed.err)" -- cases tiny
take full --stop-when-full --buffer 16K -- sh -c 'cases long 3000; cases tiny'
take end --circular --buffer 16K -- sh -c 'cases long 3000; cases neighbours'
take larger --stop-when-full --buffer 4M -- sh -c 'cases long 3000; cases tiny'
take filtered --stop-when-full --buffer 16K --function plain -- cases long 300
take blind --stream --buffer 4K -- cases long 1000
take waiting --lossless --buffer 4K -- cases long 1000
take inside --function plain+4 -- cases tiny
take start --start plain+4 -- cases tiny
take crashes -- sh -c 'cases crash; cases crash; true'
take long -- cases long 40000
take huge --buffer 1G -- cases tiny
take modest --buffer 1M -- cases tiny
take scattered --circular --buffer 100M -- cases tiny
take jit -- sh -c './jit dump && cp /tmp/jit-*.dump . && truncate -s 257M /tmp/jit-*.dump'

# against SETTING VALUE OTHER: a recording before and after someone changes it.
against() {
	vboardctl set $1=$2
	take $1 -- cases tiny
	[ $1 != dbgen ] || take on-chip --sink top-etf -- cases tiny
	vboardctl set $1=$3
	take $1-mended -- cases tiny
}
against etm0.debugger 1 0
against niden 0 1
against dbgen 0 1
against top-funnel.ignore-writes 1 0

command cst record -o first.cst -- sh -c 'touch ready; while [ -e ready ]; do sleep 0.01; done' &
until [ -e ready ]; do sleep 0.01; done
take second -- cases tiny
try counters cst monitor --counters
rm ready
reap
take third -- cases tiny

take complete --recoverable -- cases tiny
try again cst recover complete.cst

printf '[board]\nbase = device-tree\n[tpiu@ec032000]\nreceiver = yes\n' >receiver.ini
cst topology apply --take-over ./receiver.ini
take port --sink tpiu -- cases tiny

vboardctl set link-rate=100
take spilt --sink etr --no-stall -- cases long 300
take stalled -- cases long 300
take ranged --no-stall --range plain -- cases long 300
take excluded --no-stall --exclude churn -- cases long 300
vboardctl set link-rate=1600
take returns -- cases long 300
take stack --return-stack -- cases long 300
END
check "nor does one with more contiguous memory" boot --append cma=256M --cpus 1 hikey960 <<'END'
try contiguous cst record -o contiguous.cst --circular --buffer 100M -- cases tiny
END

# helps BEFORE STATUS PATTERN AFTER CALLS: AFTER took the advice, and has all the calls of plain().
helps()
{
	ended "$1" "$2" "$3"
	has_counts "$4" "$5" plain
}
check "--take-over" helps held 1 'add --take-over' borrowed 1
check "a sink that is listed" helps misnamed 1 'there are top-etf' named 1
check "a smaller --buffer" helps huge 1 'smaller --buffer' modest 1
check "a larger cma=" helps scattered 1 'a larger cma= at boot' contiguous 1
check "ending a debugger's session" helps etm0.debugger 1 "end the debugger's" etm0.debugger-mended 1
check "firmware that allows tracing" helps niden 1 'firmware or its fuses can allow' niden-mended 1
check "firmware that unlocks" \
	helps top-funnel.ignore-writes 1 'fuses keep it locked' top-funnel.ignore-writes-mended 1
check "an on-chip sink" helps dbgen 1 'an on-chip sink may still work' on-chip 1
check "a larger --buffer" helps full 0 'a larger --buffer or a filter' larger 3001
check "a filter" has_counts filtered 300 plain
check "--lossless" helps blind 0 '--lossless makes the program wait' waiting 1000
check "leaving out --no-stall" helps spilt 0 'leave out --no-stall' stalled 300
check "--range against overflow" has_counts ranged 300 plain
check "--exclude against overflow" test "$(calls excluded plain)" -gt "$(calls spilt plain)"
check "--return-stack makes less trace" test "$(trace_bytes stack)" -lt "$(trace_bytes returns)"

end_is_kept()
{
	has full.err '--circular would keep the end'
	same "$(losses end) $(json '[.threads[].name] | last' report end.cst --by thread)" "wrap cases"
	(($(calls end _exit) > 0))
}
check "--circular" end_is_kept

start_is_anywhere()
{
	ended inside 1 '--start takes any instruction'
	"$cst" decode start.cst | grep -m 1 0x | has /dev/stdin 'plain\+(0x)?4'
}
check "--start" start_is_anywhere

waiting_helps()
{
	helps second 1 'wait for that to end; "cst monitor --counters"' third 1
	same "$(grep -c session counters.out)" 1
}
check "cst monitor shows what is in the way, and waiting helps" waiting_helps

# quoted FILE: the first command that it has in quotation marks, without "cst".
quoted()
{
	grep -om 1 '"cst [^"]*"' "$1" | sed 's/^"cst //; s/"$//'
}

commands_work_as_printed()
{
	local -a words

	ended again 1 'is complete'
	read -ra words < <(quoted again.err | sed 's/ N$/ 5/')
	same "$("$cst" "${words[@]}" | grep -c 0x)" 5
	read -ra words < <(quoted port.err | sed 's/DUMP/port.bin/')
	"$cst" "${words[@]}" | has /dev/stdin ' plain$'
	exits 1 'give the receiver.s dump with --trace' "$cst" report port.cst
	exits 1 '"cst report" reads instruction trace' "$cst" bus report queens.cst
	exits 2 '"cst report" can take a part' "$cst" decode queens.cst --summary --function is_safe
	same "$(json '[.functions[].name] | join(" ")' report queens.cst --function is_safe)" is_safe
}
check "commands work as they are printed" commands_work_as_printed

names_come_with_the_file()
{
	local id

	"$cst" report bare.cst | has /dev/stdin 'give its debug file with --image, or .* --sysroot'
	exits 1 'build with -g, and give the file with --image' \
		"$cst" export bare.cst --format lcov --binary bare -o bare.info
	"$cst" export bare.cst --format lcov --binary bare --image queens -o bare.info
	has bare.info '^FN:.*is_safe'
	id=$(readelf -n queens | sed -n 's/.*Build ID: //p')
	install -D queens "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	exits 1 'a single file goes with --image' "$cst" report bare.cst --sysroot queens
	"$cst" report bare.cst --image queens | has /dev/stdin ' is_safe$'
	"$cst" report bare.cst --sysroot root | has /dev/stdin ' is_safe$'
}
check "--image and --sysroot" names_come_with_the_file

# The copy grows by one record that has no code, of 257 MiB.
large_jit_is_given()
{
	local dump=(jit-*.dump)

	ended jit 0 'over 256 MiB.*give the file with --image'
	same "$(calls jit script:first)" ""
	printf '\4\0\0\0\0\0\x10\x10' >>"${dump[0]}"
	truncate -s +$(((257 << 20) - 8)) "${dump[0]}"
	same "$(figure '.functions[] | select(.name == "script:second") | .calls' \
		report jit.cst --image "${dump[0]}")" 7
}
check "--image for a JIT's large file" large_jit_is_given

rows_can_be_had()
{
	local command

	for command in "report queens.cst" "diff queens.cst long.cst"; do
		# shellcheck disable=SC2086 # The command has several words.
		"$plain_cst" $command >few
		# shellcheck disable=SC2086 # Likewise.
		"$plain_cst" $command --top all >every
		has few '--top all shows them'
		lacks every '--top all shows them'
		(($(wc -l <every) > $(wc -l <few)))
	done
	"$cst" calls queens.cst --function is_safe | has /dev/stdin '"cst diff", with the same --function and a --call'
	"$cst" diff queens.cst --function is_safe --call 7 | has /dev/stdin '[Cc]all 7\b'
}
check "--top all, and cst diff" rows_can_be_had

other_crash_is_chosen()
{
	local pid

	"$cst" crash crashes.cst | has /dev/stdin '2 processes crashed.*--pid chooses another'
	pid=$(json .pid crash crashes.cst)
	same "$(json '"\(.pid) \(.signal)"' crash crashes.cst --pid $((pid - 1)))" "$((pid - 1)) $(json .signal crash crashes.cst)"
}
check "--pid chooses a crash" other_crash_is_chosen

profile_is_chosen()
{
	exits 1 '"cst report" names the files that did' "$cst" export queens.cst --format bolt --binary nonesuch -o none
	"$cst" report queens.cst --by library | has /dev/stdin libc.so.6
	exits 0 '--binary chooses another' "$cst" export queens.cst --format bolt -o main.bolt
	"$cst" export queens.cst --format bolt --binary libc.so.6 -o libc.bolt
	[[ -s libc.bolt ]] && ! cmp -s main.bolt libc.bolt
}
check "--binary" profile_is_chosen

short_calls_can_be_had()
{
	exits 0 '--min-duration sets that, and --from, --to or --call' \
		"$plain_cst" export queens.cst --format perfetto --min-duration 1us -o most.fxt
	"$plain_cst" export queens.cst --format perfetto --function is_safe --call 7 -o part.fxt 2>err
	lacks err 'left out'
	"$plain_cst" export queens.cst --format perfetto --min-duration 0ns -o all.fxt
	(($(stat -c %s all.fxt) > $(stat -c %s most.fxt)))
}
check "--min-duration" short_calls_can_be_had

replay_goes_further_back()
{
	"$plain_cst" replay long.cst -- -batch -ex reverse-continue 2>&1 |
		has /dev/stdin '--to, --function or --call choose another part'
	"$plain_cst" replay long.cst --function plain --call 1 -- -batch -ex reverse-continue -ex bt >out 2>&1
	has out ' plain '
	lacks out 'choose another part'
}
check "another part is replayed" replay_goes_further_back
