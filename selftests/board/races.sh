#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The tests of locking, while two CPUs really run at once.
# Tier: check-all
# shellcheck source=selftests/board/abi-lib.sh
. "$(dirname "$0")/abi-lib.sh"

for kernel in 6.12 debug; do
	rm -f ./*.status
	check "$kernel: no race causes a violation" \
		boot --parallel --kernel $kernel --timeout 1200 --cpus 2 juno <<-'END'
		cst topology apply
		try lifetime lifetime_test
		try random random_test
		# A debug kernel takes half a minute for a round.
		rounds=20
		[ ! -e /proc/lockdep ] || rounds=4
		CST_ROUNDS=$rounds try attach follow_test -t threads_born_during_the_attach_are_followed
		try set_id trust_test -t a_set_id_exec_during_the_set_up_is_not_followed
		while [ ! -e /tmp/enough ]; do
			for on in 0 1; do echo $on 2>/dev/null >/sys/devices/system/cpu/cpu1/online; done
		done &
		CST_SEED=3 CST_STEPS=100 try hotplug random_test
		touch /tmp/enough
		wait
		try forks cst record -o forks.cst -- \
			sh -c 'for i in 1 2 3 4 5 6 7 8; do cases children & done; wait'
	END
	check "$kernel: the tests pass" all_passed lifetime random attach set_id hotplug
	check "$kernel: every child is followed" same "$(calls forks plain) $(losses forks)" "16 "
done
