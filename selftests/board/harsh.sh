#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A ZynqMP with no nodes in its tree, and with slow cores, a narrow link and small sinks.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

check "recordings cause no violation" boot --dt none zynqmp <<'END'
record main --function main -- workload
try crowd cst record -o crowd.cst --buffer 2K -- sh -c 'for i in 1 2 3 4; do cases dense 3000 & done; wait'
vboardctl set instruction-ns=8
record slow --sink etf1 -- workload
vboardctl set instruction-ns=1 link-rate=100
record narrow -- workload
record unstalled --no-stall -- cases long 1000
thorough || return 0

vboardctl set core=minimal
record minimal --cycles -- cases long 1000
vboardctl set core=cortex-a53 link-rate=1600
record small --sink etf1 -- workload
try burst cst record -o burst.cst --sink etf1 -- cases dense 3000
try spinning cst record -o spinning.cst --sink etf1 -- cases handover 20

vboardctl set instruction-ns=8
try slow_stream cst record -o slow_stream.cst --sink etf1 --stream -- cases long 300
try slow_cpu taskset 1 cst record -o slow_cpu.cst --sink etf1 --stream --user --kernel --cpu 0 -- cases tiny
vboardctl set instruction-ns=1

taskset -p 2 $$ >/dev/null
vboardctl set etm1.slow-stops=3
record late -- cases rally 10
vboardctl set etr.coherent-port=1
record snooped --circular --buffer 32K -- cases long 3000
vboardctl set etr.coherent-port=0 hasty-flush=1 link-rate=400
record hasty --trigger plain -- cases long 300
END

is_whole()
{
	branches_match "$1"
	counts_match "$1"
}
check "--function main needs no other option" counts_match main
check "four threads through a 4 KiB ETF, at 8 ns an instruction" is_whole slow
check "four threads over a link of 100 bytes in 1000 instructions" is_whole narrow
check "four busy CPUs do not wrap the least buffer" same "$(calls crowd same)/$(losses crowd)" 12000/

timing_is_flagged()
{
	same "$(json .stalling report narrow.cst) $(json .stalling report unstalled.cst)" "true false"
	"$cst" report narrow.cst | has /dev/stdin '^Timing is affected'
	lacks narrow.err overflow
}
check "a report says whether the cores could be stalled" timing_is_flagged

# overflows_are_told NAME REMEDY
overflows_are_told()
{
	local count gaps percent

	count=$(figure .loss_counts.overflow report "$1.cst")
	((count > 10))
	ended "$1" 0 "loss \(overflow\): $count times"
	has "$1.err" "$2"
	read -r gaps percent < <(gaps_cover "$1")
	((gaps > 0 && gaps <= count && percent < 100))
}
check "with --no-stall, the recorder counts the overflows" overflows_are_told unstalled 'leave out --no-stall'

thorough || exit 0

check "so it does where the trace unit cannot stall" overflows_are_told minimal 'cannot make its core wait'

check "four threads through a 4 KiB ETF at full speed" is_whole small
check "a burst of trace does not wrap the ETF" same "$(calls burst same)/$(losses burst)" 3000/
check "a thread that spins does not starve the one that it waits for" \
	same "$(calls spinning plain)/$(losses spinning)" 40/

streams_move()
{
	ended slow_stream 0
	ended slow_cpu 0
	(($(calls slow_stream plain) > 0))
}
check "a slow core also gets on in streams that do not wait" streams_move

drains_late()
{
	same "$(losses late)" ""
	diff <(logged late "$(first_tid late)") <(decoded late | grep "^$(first_tid late) ")
}
check "a trace unit that takes 3 ms to drain loses nothing" drains_late

# The buffer wraps, so the trace also passes through the lines that were zeroed last.
survives_the_cache()
{
	same "$(losses snooped)" wrap
	decoded snooped >got
	(($(wc -l <got) > 10000))
	logged snooped "$(first_tid snooped)" | tail -n "$(wc -l <got)" | diff - got
}
check "an ETR's trace survives the cache, on a port that Linux does not know to be coherent" \
	survives_the_cache

check "a trigger's last branches arrive, though the trace unit answers a flush early" \
	test "$(calls hasty plain)" -ge 1

link_is_shared()
{
	local one four

	boot --set link-rate=300 zynqmp <<-'END'
		try one cst record -o one.cst --no-stall -- sh -c 'cases random 1000000'
		try four cst record -o four.cst --no-stall -- sh -c 'for i in 1 2 3 4; do cases random 1000000 & done; wait'
	END
	one=$(figure '.loss_counts.overflow // 0' report one.cst)
	four=$(figure '.loss_counts.overflow // 0' report four.cst)
	echo "$one and $four overflows"
	((four > 4 * one + 1000))
}
check "a link that carries one core's trace does not carry four's" link_is_shared
