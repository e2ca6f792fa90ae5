#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The flight recorder and each of its triggers, and attaching to a process.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

check "flights cause no violation" boot --cpus 2 hikey960 <<'END'
record crash --circular --buffer 8K -- cases crash
record called --snapshots 3 --buffer 8K -- cases snapshots
record once --circular --buffer 8K -- cases snapshots
record reached --trigger recursive --snapshots 2 --buffer 8K -- cases snapshots quietly
record missed --trigger recursive -- cases tiny
try alone cases snapshots
record signalled --snapshots 9 -- sh -c 'cases tiny; kill -USR1 $PPID; sleep 1; cases long 2'
record busy --circular --buffer 2K -- cases random 10 3000

cases serve >served &
server=$!
sleep 0.1
try timed cst record -o timed.cst --pid $server --duration 0.3s
command cst record -o asked.cst --pid $server --circular 2>asked.err &
until [ -s asked.cst ]; do sleep 0.05; done
sleep 0.2
kill -USR1 $!
reap
command cst record -o attached.cst --pid $server --lossless 2>attached.err &
until [ -s attached.cst ]; do sleep 0.05; done
sleep 0.3
touch plugin
sleep 0.3
kill -TERM $!
reap
grep State /proc/$server/status >state
command cst record -o ended.cst --pid $server --function plain 2>ended.err &
until [ -s ended.cst ]; do sleep 0.05; done
sleep 0.3
touch quit
reap
wait
try absent cst record -o absent.cst --pid 99999
END

crash()
{
	ended crash 139 'killed by signal 11'
	"$cst" decode --last 2 crash.cst | has /dev/stdin 'crashing'
	same "$(losses crash) $(gaps_cover crash | cut -d ' ' -f 1)" "wrap 0"
}
check "a crash saves what led up to it" crash

in_snapshot()
{
	json ".functions[] | select(.name == \"$3\") | .calls" report "$1.cst" --snapshot "$2"
}

library_call()
{
	local n

	same "$(grep -c '^snapshot: 0' called.out)" 3
	for n in 1 2 3; do
		same "$(in_snapshot called $n plain) $(in_snapshot called $n cst_snapshot)" "$n 1"
		same "$(json '[.losses[].cause] | join(" ")' report called.cst --snapshot $n)" wrap
	done
	same "$(losses called)" "wrap blind wrap blind wrap"
	same "$(gaps_cover called | cut -d ' ' -f 1)" 2
	exits 1 'no snapshot 4; it has 3' "$cst" report called.cst --snapshot 4
}
check "cst_snapshot() saves one, and the recording goes on" library_call

only_once()
{
	same "$(xargs <once.out)" "snapshot: 0 snapshot: -2 snapshot: -2 ran snapshots"
	same "$(calls once plain)" 1
	same "$(grep -c '^snapshot: -2' alone.out)" 3
}
check "without --snapshots there is one, and without a recorder none" only_once

function_reached()
{
	ended reached 0 'snapshot 1 is taken'
	lacks missed.err 'trigger'
	same "$(in_snapshot reached 1 plain) $(in_snapshot reached 2 plain) $(calls reached plain)" "1 2 3"
}
check "so does a function, each time that it is reached" function_reached

signalled()
{
	ended signalled 0 'snapshot 1 is taken'
	same "$(in_snapshot signalled 1 plain) $(in_snapshot signalled 2 plain)" "1 2"
}
check "a signal to the recorder saves one, and so does the program's exit" signalled

long_flight()
{
	same "$(losses busy) $(gaps_cover busy | cut -d ' ' -f 1)" "wrap 0"
	# 3000 slices would take 192000 bytes.
	(($(stat -c %s busy.cst) - $(stat -c %s crash.cst) < 64000))
}
check "a long flight's file does not grow with its context switches" long_flight

attaching()
{
	ended timed 0 'the process runs on'
	(($(calls timed plain) > 10 && $(calls asked plain) > 10 && $(calls ended plain) > 10))
	has asked.err 'trigger has stopped'
	has state sleeping\|running
	has served 'ran serve'
	ended absent 1 'process 99999: No such process'
}
check "--pid ends by time, trigger, signal or exit, and leaves the process running" attaching

later_library()
{
	same "$(json '[.decoded.no_image, (.losses | length)] | join(" ")' report attached.cst)" "0 0"
	json '.functions[].name' report attached.cst | has /dev/stdin cbrt
}
check "--pid sees a library that another thread loads later" later_library

thorough || exit 0

check "a bus threshold causes no violation" boot --cpus 2 j721e <<'END'
try above cst record -o above.cst --probe ddr --access write --window 400us --above 1GB/s \
	--snapshots 100 -- frames
try never cst record -o never.cst --probe ddr --access write --above 1000GB/s -- frames
cst topology clear
try borrowed cst bus record -o bus.cst --take-over --window 16ms --strict -- sleep 0.1
try shown cst bus top --count 1 --interval 20ms --take-over
try left cst topology show
END

threshold()
{
	local n count found=0

	lacks never.err 'snapshot|trigger'
	ended above 0 'snapshot 3 is taken'
	count=$(grep -c 'is taken' above.err)
	for ((n = 1; n <= count; n++)); do
		# A snapshot that was taken while the program waited has no trace.
		[[ $(CST_WANTED_STATUS=1 in_snapshot above $n fill_frame) != [0-9]* ]] || found=$((found + 1))
	done
	((found >= 3 && count < 50))
}
check "a probe that passes its threshold saves the code that did it" threshold

bus_takes_over()
{
	ended borrowed 0
	ended shown 0
	ended left 0 'no topology has been applied'
}
check "the bus commands take --take-over too, and give the hardware back" bus_takes_over
