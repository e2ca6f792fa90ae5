#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Suspend during a capture, lockdown, privacy, bystanders, and a few reloads.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

# A module that is loaded again lies elsewhere, where the count of its lines would not look.
check "nothing here causes a violation" boot --no-coverage --cpus 3 hikey960 <<'END'
try suspend cst record -o suspend.cst -- sh -c 'echo freeze >/sys/power/state'
taskset -p 2 $$ >/dev/null
cp /usr/lib/cst/cases /tmp/stranger
/tmp/stranger random 1000000000 &
try before cst record -o before.cst --sink cluster0-etf --circular --pid $! --duration 20ms
record private --sink cluster0-etf --circular --function main -- cases tiny
record beside -- cases long 3000
kill $!
taskset -p 7 $$ >/dev/null

# Two other processes switch 2000 times, while a trigger is awaited.
taskset -p 1 $$ >/dev/null
try triggered sh -c 'cst record -o triggered.cst --trigger escaping -- cases serve >&2 &
	until [ -s triggered.cst ]; do sleep 0.05; done; sleep 0.1; kill -STOP $(pidof cases)
	vboardctl get accesses; cases rally 1000 >&2; vboardctl get accesses
	touch quit; kill -CONT $(pidof cases); wait $!'

# CPU 2 has no part in this stream.
try swapping cst record -o swapping.cst --buffer 32K -- sh -c '
	taskset -p 1 $(pidof cst-stream) >&2
	grep "Function call" /proc/interrupts; cases random 1000000 >&2
	grep "Function call" /proc/interrupts'
taskset -p 7 $$ >/dev/null

CST_MODULE=/cst.ko try reload reload_test
END

check "the system does not suspend under a capture" ended suspend 1 'resource busy'

nothing_of_others()
{
	ended before 0
	(($(trace_bytes before) > 8000 && $(trace_bytes private) < 8000))
	same "$(losses private) $(calls private plain)" " 1"
	diff <(logged beside "$(first_tid beside)") <(decoded beside)
}
check "a capture has nothing of an earlier one, nor of a process beside it" nothing_of_others

# growth NAME COLUMN: from the first line of the output to the second.
growth()
{
	ended "$1" 0 >&2
	awk -v column="$2" 'NR == 1 { first = $column } NR == 2 { print $column - first }' "$1.out"
}

others_switch_unseen()
{
	local accesses

	accesses=$(growth triggered 1)
	((accesses < 500)) || same "$accesses" "under 500"
}
check "other tasks' switches cost no register access" others_switch_unseen

others_are_not_interrupted()
{
	local calls swaps

	calls=$(growth swapping 4)
	swaps=$(($(trace_bytes swapping) / 16384))
	echo "$calls calls in at least $swaps swaps"
	((swaps > 40 && calls < swaps))
}
check "a stream does not interrupt a CPU that runs none of its threads" others_are_not_interrupted

reloads()
{
	ended reload 0
	has reload.out '^ok 1 [^#]*$'
}
check "the module can be unloaded and loaded between captures" reloads

thorough || exit 0

# Under lockdown the guest cannot reach the board's mailbox, so it starts again.
check "lockdown causes no violation" boot --reboots 1 --cpus 1 hikey960 <<'END'
[ $VBOARD_BOOT = 0 ] || return 0
cst topology apply
mount -t securityfs none /sys/kernel/security
echo integrity >/sys/kernel/security/lockdown
try topology cst topology apply
try scan cst topology scan --journal /tmp/journal 0xec031000
try allowed cst record -o allowed.cst -- cases tiny
echo confidentiality >/sys/kernel/security/lockdown
try kernel cst record -o kernel.cst --kernel -- true
sync
reboot -f
END

lockdown()
{
	ended topology 1 'lock'
	ended scan 1 'lock'
	ended allowed 0
	ended kernel 1 'lock'
}
check "lockdown refuses raw access, and then trace of the kernel" lockdown

check "the module that spoils a page table builds" build_module stale-table 6.12
check "a page table that is gone causes no oops" boot --cpus 1 hikey960 <<'END'
cst topology apply
insmod stale-table.ko
export CST_NO_CODE_AT=$(cat /sys/module/stale_table/parameters/address)
try stale session_test -t kernel_code_but_no_data
rmmod stale-table
END
check "and holds no code" has stale.out '^ok 1 [^#]*$'
