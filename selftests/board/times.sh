#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Each nanosecond has one owner, and each call its true stack.
# Tier: check
# shellcheck source=selftests/board/calls-lib.sh
. "$(dirname "$0")/calls-lib.sh"

subject times times -fno-ipa-icf
subject leaps leaps -fno-ipa-icf
aarch64-linux-gnu-g++ -O2 -o throws "$top/selftests/board/subjects/throws.cc"
aarch64-linux-gnu-g++ -O2 -Wl,-z,separate-code -o clothed "$top/selftests/board/subjects/throws.cc"
aarch64-linux-gnu-strip -o bare clothed
subject leaps untabled -fno-ipa-icf -fno-asynchronous-unwind-tables -fno-unwind-tables -s

cat >times.script <<'END'
cst topology apply
timed serve --function serve -- ./times serve
timed read -- ./times read
timed few --few-timestamps -- ./times read
timed requests -- ./times requests
timed mix --function main -- ./times mix
timed tight --sink cluster0-etf -- ./times mix
timed excluded --exclude elsewhere -- ./times windows
timed brief --function brief -- ./times windows
timed windows --start open_window --stop close_window -- ./times windows
timed strobed --strobe 1000/20000 -- ./times requests
for case in tail chain jump marks fibers twins signal thread; do
	timed $case -- ./leaps $case
done
timed job --function job -- ./leaps fibers
timed throws -- ./throws
timed bare -- ./bare
timed untabled -- ./untabled jump
timed wrapped --circular --buffer 4K -- ./leaps chain
try tasks cst record -o tasks.cst --kernel --cpu all -- sleep 0.03
END
# The tree has no timestamp generator, so a trace unit has to tell the time.
check "recordings cause no violation" boot_timed hikey960 <times.script

check "a filtered call, after a long untraced start" true_calls serve 4 3 part
check "calls around system calls" true_calls read 100 20
check "the same with few timestamps" true_calls few 100 20
check "one call in a thousand that sleeps" true_calls requests 3000 1
check "long calls around sleep, reads and page faults" true_calls mix 8 5 part
check "the same on a small sink" true_calls tight 100 5
check "longjmp into a recursive function" true_calls jump 100 0
check "of which every level has called setjmp" true_calls marks 100 0
check "a throw into a recursive function" true_calls throws 100 0
check "which is stripped, and has its tables apart" true_calls bare 100 0
check "an endless chain of tail calls" true_calls chain 100 1

# On this board an instruction takes a nanosecond.
is_as_long_as_its_instructions()
{
	local name=$1 function

	for function in "${@:3}"; do
		near "$(of "$name" "$function" time)" "$(of "$name" "$function" instructions)" "$2"
	done
}
check "neighbours of a system call get none of its time" is_as_long_as_its_instructions read 10 ahead behind
check "nor with few timestamps" is_as_long_as_its_instructions few 10 ahead behind
check "nor a long one after page faults" is_as_long_as_its_instructions mix 2 long_first long_last
check "nor those of excluded code" is_as_long_as_its_instructions excluded 5 brief
check "nor a short --function" is_as_long_as_its_instructions brief 5 brief
check "nor what lies from a start to a stop" is_as_long_as_its_instructions windows 5 brief

parts_have_owners()
{
	near "$(of read fetch_noise 'untraced_time + .held_time + .off_cpu_time - .held_time')" \
		"$(of read fetch_noise elapsed)" 1
	(($(of read fetch_noise 'off_cpu_time - .held_time') < $(of read fetch_noise elapsed) / 20))
	near "$(of requests request 'off_cpu_time - .held_time')" 5000000 10
	near "$(of serve serve 'off_cpu_time - .held_time')" 1000000 15
}
check "a read is on the CPU, and a sleep off it" parts_have_owners

holds_are_apart()
{
	(($(of tight long_first held_time) > $(of tight long_first time) / 10))
	# The rest of the time off the CPU is the wait for it, while the recorder writes.
	near "$(of tight long_first held_time)" "$(of tight long_first off_cpu_time)" 10
	near "$(of tight long_first 'elapsed - .off_cpu_time')" "$(of tight long_first instructions)" 2
	"$cst" report tight.cst | has /dev/stdin '^cst itself held the program for [0-9.]+ ms'
}
check "what cst held a call for is told apart" holds_are_apart

views_agree()
{
	local elapsed

	same "$(json '[.functions[] | .total_time + .untraced_time + .off_cpu_time - .elapsed] | unique[]' \
		report tight.cst)" 0
	elapsed=$(of requests request elapsed)
	same "$(json 'select(.type == "leave" and .function == "request") | .elapsed' \
		decode --calls requests.cst | jq -s add)" "$elapsed"
	"$cst" export requests.cst --format perfetto -o requests.fxt
	same "$(node "$top/selftests/board/read-fxt.js" requests.fxt |
		jq -s 'map(select(.name == "request") | if .kind == "end" then .ns else -.ns end) | add')" "$elapsed"
	"$cst" export requests.cst --format functions -o - | has /dev/stdin "^\"request\",.*,,$elapsed,"
}
check "the parts add up, and the views agree" views_agree

system_call_is_a_line()
{
	"$cst" decode --calls --function fetch_noise read.cst | tail -n 3 >listing
	has listing '^ +[0-9.]+ ms +[0-9.]+ ms  fetch_noise$'
	has listing '^ +[0-9.]+ ms +[0-9.]+ ms +-- system call'
	"$cst" decode --function serve serve.cst | has /dev/stdin '^-- system call, 1\.[0-9]+ ms \(.* off the CPU'
	same "$("$cst" decode read.cst | grep -c EL1)" 0
}
check "a system call is one line, with its duration" system_call_is_a_line

durations_are_honest()
{
	"$cst" decode --calls --depth 2 --function request requests.cst >listing
	(($(grep -cE '^ +[0-9.]+ ms +<[0-9] us    ahead$' listing) > 950))
	has listing '^ +[0-9.]+ ms +5\.[0-9]+ ms  request$'
	same "$("$cst" decode --calls --depth 1 --function request requests.cst | grep -c '  request$')" 1000
	# It lasts about ten periods of the timestamps, so it has one digit or two, and never three.
	"$cst" report read.cst --top all | has /dev/stdin '% +[0-9]+ +(~[0-9]|[0-9]\.[0-9]) us .* ahead '
}
check "a time has only the digits that timestamps bear out" durations_are_honest

long_call_has_its_duration()
{
	"$cst" decode --calls --function main chain.cst >listing
	(($(wc -l <listing) > 20000))
	has listing '^ +[0-9.]+ ms +[0-9.]+ [um]s  main$'
}
check "so has a call of more lines than a listing holds back" long_call_has_its_duration

tail_call_is_a_callee()
{
	same "$(paths tail process)" "10 main > accept_job > process"
	(($(of tail accept_job total_instructions --function accept_job) > 30000))
	same "$(json '[.functions[].name | select(test("@plt"))] | length' report tail.cst)" 0
	same "$(paths tail strcmp)" "44 main > strcmp"
}
check "a tail call is a callee, and a PLT stub is its target" tail_call_is_a_callee

chain_is_bounded()
{
	same "$(json '[.functions[] | select(.name | test("^op_")) | .calls] | add' report chain.cst)" 20001
	(($(json 'select(.type == "enter") | .depth' decode --calls --function main chain.cst | sort -n | tail -n 1) < 8))
}
check "a chain of them keeps a bounded stack" chain_is_bounded

check "no dead frame is left" same "$(paths jump landed); $(paths marks landed); $(paths throws caught)" \
	"10 main > evaluate > landed; 10 main > evaluate > descend > evaluate > landed; 5 main > parse > caught"

fibers_have_stacks()
{
	same "$(paths fibers outside)" "100 main > run_fibers > outside"
	same "$(paths fibers for_reader); $(paths fibers for_writer)" "39 reader > for_reader; 58 writer > for_writer"
	same "$(paths fibers inside)" "79 reader > job > inside 118 writer > job > inside"
	has_counts job "100 197 0" job inside outside
	same "$(of fibers outside calls --function job)" ""
}
check "each coroutine has its own stack" fibers_have_stacks

twins_are_unknown()
{
	same "$(paths twins inside)" \
		"1 first_twin > toil > job > inside 2 second_twin > toil > job > inside 194 toil > job > inside"
	"$cst" report twins.cst | has /dev/stdin 'does not tell which coroutine went on'
}
check "and callers that the trace cannot tell apart are unknown" twins_are_unknown

check "no frame is invented after a signal" same "$(paths signal afterwards) $(json \
	'[.functions[] | select(.instructions == 0)] | length' report signal.cst)" "11 main > afterwards 0"

thread_has_own_stack()
{
	paths thread inside >found
	has found '^1 .* > in_thread > inside$'
	lacks found 'main|pthread_create'
}
check "nor in a new thread" thread_has_own_stack

gap_forgets()
{
	same "$("$plain_cst" decode --calls --json strobed.cst | jq -n '[foreach inputs as $line ({};
		.after = .gap | .gap = ($line.type == "gap") | .depth = $line.depth;
		select(.after and $line.type == "enter") | .depth)] | unique[]')" 0
}
check "nor after a gap" gap_forgets

tasks_have_stacks()
{
	ended tasks 0
	paths tasks __arm64_sys_exit_group >found
	has found '^1 .*el0_svc'
	lacks found 'idle|schedule'
	near "$(of tasks hrtimer_nanosleep off_cpu_time)" 30000000 5
	"$cst" report tasks.cst --by process | has /dev/stdin ' sleep  \(process [0-9]+\)$'
}
check "each task has its own stack in the kernel" tasks_have_stacks

sample_is_said()
{
	local format said='This is a sample: 1000 of every 20000 cycles'

	"$cst" report strobed.cst | head -n 4 | has /dev/stdin "^$said"
	same "$(json '[.sampled, .filtered] | join(" ")' report strobed.cst)" "true false"
	same "$(json '[.sampled, .filtered] | join(" ")' report serve.cst)" "false true"
	same "$(json '[.sampled, .filtered] | join(" ")' report read.cst)" "false false"
	for format in html perfetto functions lcov autofdo bolt perf snapshot; do
		exits 0 "$said" "$cst" export strobed.cst --format $format -o sample.$format
	done
	has sample.functions "$said"
	has sample.perfetto "$said"
	has sample.lcov '^TN:sampled$'
	same "$(json .sampled report sample.perf) $(json .sampled report sample.snapshot)" "true true"
}
check "a sample is called one" sample_is_said

coverage_is_honest()
{
	local name

	for name in read serve excluded; do
		"$cst" export $name.cst --format lcov --binary times -o $name.lcov
	done
	has read.lcov '^FNDA:0,elsewhere$'
	has excluded.lcov '^FNDA:0,serve$'
	lacks excluded.lcov ',elsewhere$'
	has serve.lcov '^FNDA:2,crunch$'
	lacks serve.lcov '^FNDA:0'
	lacks sample.lcov '^(FNDA:0|DA:.*,0$|BRDA:.*,[0-]$)'
}
check "coverage does not call unrun what was not traced" coverage_is_honest

report_is_for_people()
{
	"$cst" report read.cst >report.txt
	head -n 1 report.txt | has /dev/stdin '^[0-9]+ instructions of [0-9]+ functions in 1 thread took '
	same "$(sed -n '/own-instr/,/^and /p' report.txt | wc -l)" 22
	same "$(grep own-instr report.txt | xargs -n 1 | sort | uniq -d)" ""
	same "$(json '[.functions[].name] | join(" ")' report read.cst --function fetch_noise --sort elapsed --top 1)" \
		fetch_noise
	same "$(json '[.libraries[].instructions] | add' report read.cst --by library)" \
		"$(json '[.threads[].instructions] | add' report read.cst --by thread)"
	same "$(json '[.threads[].name] | join(" ")' report thread.cst --by thread)" "leaps leaps"
	same "$(json '[.processes[].name] | join(" ")' report thread.cst --by process)" leaps
	exits 1 'nearest.*fetch_noise' "$cst" report read.cst --function fetch_nosie
}
check "the report: a summary, 20 rows, and other rows and orders" report_is_for_people

stripped_code_is_split()
{
	local address

	address=$(aarch64-linux-gnu-nm clothed | awk '$3 == "cleaned" { sub(/^0+/, "", $1); print $1 }')
	same "$(of bare "[bare+0x$address]" calls)" 10
	same "$(json '[.functions[] | select(.name | test("^.untabled\\+")) | .calls] | map(select(. == 30 or . == 40)) | sort | join(" ")' \
		report untabled.cst)" "30 40"
	"$cst" report bare.cst | has /dev/stdin 'has no names. For those, give its debug file'
}
check "stripped code is split by its unwind tables, or its calls" stripped_code_is_split

wrong_files_are_reported()
{
	exits 1 '--sysroot nowhere: No such file' "$cst" report read.cst --sysroot nowhere
	exits 0 '--image leaps matches nothing' "$cst" report read.cst --image leaps
	mkdir -p other empty root/share && cp leaps other/times && cp clothed root/share/bare
	exits 0 'other/times matches nothing.*another build ID' "$cst" report read.cst --image other/times
	same "$(of bare cleaned calls --sysroot root --sysroot empty)" 10
}
check "a --sysroot or an --image that is of no use is reported" wrong_files_are_reported

check "a wrapped buffer has nanoseconds too" same "$(json .time_unit report wrapped.cst)" ns

foreign_rate_is_an_option()
{
	"$cst" export read.cst --format perf -o read.perf
	same "$(json .time_unit report read.perf)" ticks
	near "$(figure '.functions[] | select(.name == "fetch_noise") | .elapsed' report read.perf \
		--timestamp-clock 125MHz)" "$(of read fetch_noise elapsed)" 1
}
check "a foreign input takes its rate from an option" foreign_rate_is_an_option
