#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What "cst decode" and "cst report" show, and where they find the code.
# Tier: check-all
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

export HOME=$work
queens=$top/selftests/programs/demo.c
aarch64-linux-gnu-g++ -O2 -g -o stacks "$top/selftests/programs/stacks.cc"
aarch64-linux-gnu-gcc -O2 -g -no-pie -o first "$queens"
aarch64-linux-gnu-gcc -O0 -g -no-pie -Dis_safe=is_free -o second "$queens"
aarch64-linux-gnu-strip -o stripped first

check "recordings cause no violation" boot --cpus 2 --tpiu port.bin hikey960 <<'END'
coresight-modprobe
perf record -q --no-buildid-cache -o perf.data -e cs_etm//u -m ,1024 -- ./first
cst topology apply --take-over
record stacks -- ./stacks
# Nanoseconds need two thread switches that lie well apart.
record first --timestamps -- sh -c 'sleep 0.01; exec ./first'
record stripped -- ./stripped
record both -- sh -c 'taskset 1 ./first; taskset 2 ./second'
record generated -- cases generated
record filtered --range place_queens --range main -- ./first
record kernel --user --kernel --function main -- cases reenter
try unplugged cst record -o none.cst --sink tpiu -- ./first
printf '[board]\nbase = device-tree\n[tpiu@ec032000]\nreceiver = yes\n' >receiver.ini
cst topology apply --take-over ./receiver.ini
record port --sink tpiu -- ./first
END
check "a port with no receiver is refused" ended unplugged 1 'receiver = yes'
check "and nor does one of 32-bit code" boot --set sink-bytes=1048576 zynq7000 <<'END'
record narrow -- cases tiny
END

# path NAME FUNCTION: its callers, at its first call.
path()
{
	"$cst" decode --calls --json "$1.cst" | jq -nr --arg name "$2" '
		first(foreach (inputs | select(.type == "enter")) as $call ([]; .[:$call.depth] + [$call.function];
			select(.[-1] | contains($name)))) | join(" > ")' | sed 's/.*> main > /main > /; s/shapes:://g'
}

stacks_survive()
{
	local type

	for type in short int long 'unsigned int' float; do
		same "$(path stacks "landed<$type>")" "main > run() > void landed<$type>($type)"
	done
	same "$(path stacks tail_callee)" "main > run() > tail_caller() > tail_callee()"
	path stacks 'landed<char>' | has /dev/stdin '^main > run\(\) > raise > .*handler\(int\) > void landed<char>'
	path stacks 'landed<double>' | has /dev/stdin '^main > run\(\) > qsort.* > compare\(.*\) > void landed<double>'
	same "$(calls stacks 'shapes::jumper(int)') $(calls stacks 'shapes::thrower(int)')" "4 4"
}
check "stacks survive tail calls, PLT stubs, longjmp, throw and signals" stacks_survive

field()
{
	json ".functions[] | select(.name == \"$2\") | $3" report "$1.cst" "${@:4}"
}

totals_add_up()
{
	same "$(field first place_queens .total_instructions)" \
		$(($(field first place_queens .instructions) + $(field first is_safe .instructions)))
	same "$(field first main .total_instructions)" "$(json '[.functions[].instructions] | add' report first.cst --function main)"
	same "$(field first place_queens '.total_time > .time and .time > 0') $(json .time_unit report first.cst)" "true ns"
	"$cst" report first.cst --function place_queens | has /dev/stdin '%  place_queens \([0-9] deep\) > is_safe$'
}
check "own and total instructions and time, with recursion counted once; hot paths" totals_add_up

instructions_match_objdump()
{
	"$cst" decode first.cst --instructions --function place_queens --image first --json |
		jq -r 'select(.type == "instruction") | "\(.address) \(.text | split(" ")[0]) \(.line)"' >listing
	same "$(wc -l <listing)" "$(field first place_queens .total_instructions)"
	sort -u listing >got
	diff <(cut -d ' ' -f 3 got) <(cut -d ' ' -f 1 got | aarch64-linux-gnu-addr2line -e first | sed 's/.*://; s/ .*//')
	aarch64-linux-gnu-objdump -d --no-show-raw-insn first | awk '/^ .*:/ { print "0x" $1, $2 }' | tr -d : | sort >wanted
	same "$(grep -E ' (b|bl|b\..*|cmp|ldr|ret|stp) ' got | cut -d ' ' -f 1,2 | sort | comm -23 - wanted)" ""
}
check "instructions and their lines agree with objdump and addr2line" instructions_match_objdump

changes_are_in_place()
{
	"$cst" decode kernel.cst >listing
	grep -A 3 -m 1 -e '-- exception' listing | has /dev/stdin 'EL1'
	has listing '^-- non-secure, EL0'
	has listing '^-- return from exception'
	"$cst" decode narrow.cst --instructions >listing
	has listing '^-- instruction set T32'
	grep -A 1 -e '-- instruction set A32' listing | has /dev/stdin 'add ip, pc.*@plt'
	(($(grep -c '\.inst' listing) * 1000 < $(wc -l <listing)))
}
check "exceptions, levels and instruction sets appear in place" changes_are_in_place

last_is_the_tail()
{
	local view

	for view in --packets --branches --instructions --calls ''; do
		diff <("$cst" decode first.cst $view | grep -Ev -e '-- |^==' | tail -n 25) \
			<("$cst" decode first.cst $view --last 25 | grep -Ev -e '-- |^==|elapsed  call$')
	done
}
check "--last gives the end of each view" last_is_the_tail

selections()
{
	local pid middle whole

	same "$(field both is_free .calls --cpu 1) $(field both is_free .calls --cpu 0)" "894 "
	pid=$("$cst" decode both.cst --calls --json | jq 'select(.type == "enter" and .function == "is_free").pid' | uniq)
	same "$(field both is_free .calls --pid "$pid") $(field both is_safe .calls --pid "$pid")" "894 "
	middle=$("$cst" decode first.cst --calls --json | jq -s 'map(select(.type == "enter" and .function == "is_safe"))[400].time')
	whole=$(field first is_safe .instructions)
	same $(($(field first is_safe .instructions --to "$((middle - 1))ns") + $(field first is_safe .instructions --from "${middle}ns"))) "$whole"
	exits 1 'there is no function "nonesuch"' "$cst" report first.cst --function nonesuch
	exits 1 'like 1.5ms' "$cst" report first.cst --from noon
}
check "selection by CPU, process and time" selections

filtered_is_not_lost()
{
	"$cst" decode filtered.cst >listing
	has listing '^-- filtered'
	lacks listing 'lost|^Loss'
	same "$(json .decoded.share report filtered.cst)" 1
}
check "hidden library calls are filtered, not lost" filtered_is_not_lost

generated_code()
{
	exits 0 'no image 1 times, first at 0x10000000' "$cst" report generated.cst
	has out 'of code with no image'
	same "$(calls generated plain)" 1
	"$cst" decode generated.cst --instructions --image jit.bin@0x10000000 2>err | has /dev/stdin '10000008  ret'
	lacks err .
}
check "code with no image is named, passed, and can be supplied" generated_code

apart()
{
	same "$(calls both is_safe) $(calls both is_free)" "894 894"
	same "$(json '.functions[] | select(.name == "is_safe").calls' report perf.data --image first)" 894
	mkdir -p rebuilt/share
	cp second rebuilt/share/first
	mkdir elsewhere
	cp perf.data first.cst elsewhere
	exits 1 'another build ID, so it has been rebuilt' "$cst" report elsewhere/perf.data --sysroot rebuilt --function main
	exits 0 'its build ID differs' "$cst" decode elsewhere/first.cst --instructions --last 1 --function main --sysroot rebuilt
}
check "one address in two processes; a rebuilt binary is caught" apart

moved()
{
	mkdir moved
	cp stacks.cst moved
	"$cst" report stacks.cst >wanted
	(cd moved && "$cst" report stacks.cst) | diff - wanted
	has wanted '^100.0% of [0-9]+ bytes of trace decoded'
}
check "a capture reads the same elsewhere, and states its share" moved

debug_files()
{
	local id

	id=$(readelf -n first | sed -n 's/.*Build ID: //p')
	mkdir -p "root/usr/lib/debug/.build-id/${id:0:2}"
	aarch64-linux-gnu-objcopy --only-keep-debug first "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	same "$(calls stripped is_safe) $(field stripped is_safe .calls --sysroot root)" " 894"
	"$cst" decode stripped.cst --instructions --function is_safe --sysroot root --last 1 | has /dev/stdin 'demo.c:[0-9]+$'
}
check "a debug file is found by build ID" debug_files

port_dump()
{
	ended port 0 '--trace DUMP'
	exits 1 'give the receiver' "$cst" report port.cst
	same "$(field port is_safe .calls --trace port.bin)" 894
	same "$(json '.functions[] | select(.name == "is_safe").calls' report port.bin --image first)" 894
}
check "a port's dump decodes with its recording, or with an image alone" port_dump

terminal()
{
	"$cst" decode stacks.cst --instructions 2>err | head -n 1 >out
	lacks err .
	has out '^== etm'
}
check "output survives head" terminal
