#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The kselftests and real recordings, under the debug kernel's checkers.
# Tier: check-all
# shellcheck source=selftests/board/abi-lib.sh
. "$(dirname "$0")/abi-lib.sh"

# survives OPTION... BOARD: the commands are on standard input.
survives()
{
	rm -f ./*.status
	cat - >commands
	boot --kernel debug --timeout 2400 "$@" <<-'END'
		mount -t debugfs none /sys/kernel/debug
		echo scan=off >/sys/kernel/debug/kmemleak
		cat /sys/kernel/debug/dma-api/num_free_entries >mappings
		cst topology apply
		. ./commands
		rmmod cst
		cat /sys/kernel/debug/dma-api/num_free_entries >>mappings
		# An object is reported once it is 5 s old, and two scans have missed it.
		sleep 5
		echo scan >/sys/kernel/debug/kmemleak
		echo scan >/sys/kernel/debug/kmemleak
		cat /sys/kernel/debug/kmemleak >leaks
		grep debug_locks /proc/lockdep_stats >lockdep
	END
	grep -B 4 '^not ok' ./*_test.out || :
	for test in ./*.status; do
		same "$test $(cat "$test")" "$test 0"
	done
}

nothing_leaks()
{
	same "$(cat leaks)" ""
	same "$(uniq mappings | wc -l)" 1
	has lockdep ' 1$'
}

check "the module that removes a device builds" build_module unplug debug

configuration='--kernel debug --cpus 2 juno'
fitting_programs "$configuration" >programs
check "CoreSight: no checker complains" survives --cpus 2 juno <<'END'
export CST_MODULE=/cst.ko CST_ROUNDS=3
for test in $(cat programs); do
	# This one makes thousands of context switches, which take minutes here.
	try "$test" "$test" -T slow_reader_is_counted
done
while [ ! -e /tmp/enough ]; do
	for on in 0 1; do echo $on 2>/dev/null >/sys/devices/system/cpu/cpu1/online; done
done &
CST_SEED=2 CST_STEPS=100 try hotplug_test random_test
touch /tmp/enough
wait
try lossless cst record -o /tmp/trace.cst --buffer 32K -- cases children
try flight cst record -o /tmp/trace.cst --trigger plain --snapshots 2 -- cases tiny
echo 0 >/sys/devices/system/cpu/cpu1/online
try late cst record -o /tmp/trace.cst --cpu all --circular -- \
	sh -c 'for on in 1 0 1; do echo $on >/sys/devices/system/cpu/cpu1/online || exit; done'
try moved cst record -o /tmp/trace.cst -- \
	sh -c 'for on in 0 1; do echo $on >/sys/devices/system/cpu/cpu1/online || exit; done'
try suspend cst record -o /tmp/trace.cst -- sh -c '! echo freeze >/sys/power/state'
END
mapfile -t programs <programs
judge_kselftests "$configuration" "${programs[@]}"
check "CoreSight: allocations were made to fail" has failure_test.out '^ok [0-9]+ cst.topology$'
check "CoreSight: nothing leaks, and lockdep is still on" nothing_leaks

# The removed device's own memory is beyond cst, so this boot does not look for leaks.
check "a device can go in the middle of a session" boot --kernel debug --cpus 1 juno <<'END'
cst topology apply
try unplugged cst record -o unplugged.cst -- insmod unplug.ko device=20070000.etr
try gone cst record -o /tmp/trace.cst --sink etr@20070000 -- true
try rest cst record -o rest.cst --sink etf@20010000 --function main -- cases tiny
rmmod cst
END

session_is_revoked()
{
	ended unplugged 0 'loss \(fault\)'
	losses unplugged | has /dev/stdin fault
	ended gone 1 etr@20070000
	same "$(calls rest plain)" 1
}
check "its session ends, and the other components still work" session_is_revoked

check "CP Tracer: no checker complains" survives --cpus 1 j721e <<'END'
try bus_test /usr/lib/cst/bus_test
try failure_test /usr/lib/cst/failure_test -t buses
END
judge_kselftests '--kernel debug --cpus 1 j721e' bus_test failure_test
check "CP Tracer: allocations were made to fail" has failure_test.out '^ok [0-9]+ cst.buses$'
check "CP Tracer: nothing leaks, and lockdep is still on" nothing_leaks
