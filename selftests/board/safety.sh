#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Suspend during a capture, lockdown, privacy, and a few reloads.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

# A module that is loaded again lies elsewhere, where the count of its lines would not look.
check "nothing here causes a violation" boot --no-coverage --cpus 3 hikey960 <<'END'
try suspend cst record -o suspend.cst -- sh -c 'echo freeze >/sys/power/state'
taskset -p 2 $$ >/dev/null
cp /usr/lib/cst/cases /tmp/stranger
/tmp/stranger random 1000000000 &
try before cst record -o before.cst --sink top-etf --circular --pid $! --duration 20ms
record private --sink top-etf --circular --function main -- cases tiny
record beside -- cases long 3000
kill $!
taskset -p 7 $$ >/dev/null

CST_MODULE=/cst.ko try reload reload_test
END

check "the system does not suspend under a capture" ended suspend 0 'resource busy'

nothing_of_others()
{
	ended before 0
	(($(trace_bytes before) > 8000 && $(trace_bytes private) < 8000))
	same "$(losses private) $(calls private plain)" " 1"
	diff <(logged beside "$(first_tid beside)") <(decoded beside)
}
check "a capture has nothing of an earlier one, nor of a process beside it" nothing_of_others

reloads()
{
	ended reload 0
	has reload.out '^ok 1 [^#]*$'
}
check "the module can be unloaded and loaded between captures" reloads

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
