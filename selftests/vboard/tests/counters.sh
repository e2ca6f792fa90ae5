#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The counters that benchmarks read, against work of a known size.
# shellcheck source=/dev/null
. "$(dirname "$0")/lib.bash"

needs_the_clock() {
	exits 1 board --cpus 1 testchip -- vboardctl get instructions 2>refusal &&
		grep count-instructions=1 refusal
}

provide poke spin counters
check "the guest reads the counters" board --dt none --log log \
	--set count-instructions=1 testchip -- ./counters
check "instructions of all CPUs count" between 400000000 420000000 "$(<busy)"
check "a second of sleep adds few" between 1 20000000 "$(<asleep)"
check "register accesses count, but not vboardctl's" equal "$(<poked)" 66
check "branches count only when asked for" equal "$(<uncounted)" 0
check "they are those of the log" equal "$(<logged)" "$(grep -c '^B ' log)"
check "they count without the log" between 5000000 5020000 "$(<unlogged)"
check "10000 accesses of 100 us take a second" between 100 105 "$(<dear)"
check "that wait is no instructions" between 1 50000000 "$(<waiting)"
check "100 million instructions of 8 ns take 0.8 s" between 80 95 "$(<slow)"
check "the host's clock counts no instructions" needs_the_clock
finish
