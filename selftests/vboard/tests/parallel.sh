#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# With --parallel two CPUs run at once, and the models still see every event.
# shellcheck disable=SC2016 # The guest's shell expands these.
# shellcheck source=/dev/null
. "$(dirname "$0")/lib.bash"

ADDITIONS=20000000
TURNS=300000

# Each spinning thread takes one branch for each turn, and a few to start and end.
spin_on_both() {
	board --parallel --cpus 2 --log log hikey960 -- sh -c '
		cp spin /tmp
		vboardctl set log-from-thread=$$ count-branches=1 log=1
		taskset 1 /tmp/spin $0 &
		taskset 2 /tmp/spin $0
		wait
		vboardctl set count-branches=0 log=0
		vboardctl get branches' $TURNS >counted
}

# The count and the log are switched one after the other, a few branches apart.
counted_as_logged() {
	local logged

	logged=$(grep -Ec '^B [01] [0-9]+ 0 [0-9a-f]+ [0-9a-f]+$' log)
	between $((2 * TURNS)) $((3 * TURNS)) "$logged" &&
		between $((logged - 500)) $((logged + 500)) "$(<counted)"
}

provide overlap spin
check "CPUs that take turns lose no update" \
	equal "$(board testchip -- ./overlap $ADDITIONS)" 0
check "CPUs that run at once lose some" \
	between 1 $((2 * ADDITIONS)) "$(board --parallel testchip -- ./overlap $ADDITIONS)"
check "both CPUs report branches at once" spin_on_both
check "the models miss none of them" counted_as_logged
check "a reset stops both CPUs" equal "$(board --parallel --reboots 1 testchip -- \
	sh -c 'echo $VBOARD_BOOT; [ $VBOARD_BOOT = 1 ] || { sleep 1; vboardctl reset; }' | xargs)" '0 1'
check "instructions cannot be counted" \
	exits 2 board --parallel --set count-instructions=1 testchip -- true
finish
