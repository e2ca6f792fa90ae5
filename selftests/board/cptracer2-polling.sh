#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Polled statistics and "bus top", with the shipped layout alone.
# Tier: check
# shellcheck source=selftests/board/bus-lib.sh
. "$(dirname "$0")/bus-lib.sh"

cat >behaviours.sh <<'END'
busy='vboardctl random EMIF0_INITIATOR count=4000 every=5000 dir=read'
even='vboardctl steady EMIF0_INITIATOR count=8000 every=4096 bytecount=64'
under() {
	vboardctl set $2
	measure $1.busy "$busy" --window 1ms
	measure $1.even "$even" --window 0xfffff
	measure $1.latency "$busy" --window 1ms --measure latency
	vboardctl set $(echo "$2" | sed 's/=[0-9]*/=0/g')
}
under plain stats-time=4
under running stats-running=1
thorough || return 0
under longer window-plus-one=1
under clearing stats-read-clears=1
under untraced stats-need-trace=1
under both "stats-running=1 stats-read-clears=1"
under slow EMIF0_INITIATOR.clock-hz=700000000
END
check "no behaviour of the registers causes a violation" bus_boot j721e <behaviours.sh

is_right()
{
	ended "$1.busy" 0
	windows_are_logged "$1.busy" window "bytes matched"
	windows_are_logged "$1.even" window "bytes matched"
	windows_are_logged "$1.latency" window "tracked matched max_wait total_wait credit_wait"
	same "$(total "$1.busy" '"\(.matched) \(.share_seen)"')" "4000 1"
	# Windows with equal counts are told apart by time alone.
	same "$(total "$1.even" '"\(.bytes) \(.share_seen)"')" "512000 1"
}
check "registers that hold the last window: every window, once" is_right plain
thoroughly check "the same if a window lasts N + 1 cycles" is_right longer
thoroughly check "the same if a read clears them" is_right clearing
thoroughly check "the same if they need TRACE_EN" is_right untraced

cannot_tell()
{
	ended "$1.busy" 1 'EMIF0_INITIATOR: .* cannot tell .* --traced'
	ended "$1.even" 1 'cannot tell'
	ended "$1.latency" 1 'cannot tell'
	exits 1 'cannot tell' "$cst" bus report "$1.busy.cst" --json
	same "$(jq -r '"\(.probes[0].windows) \(.losses[].cause)"' out)" "0 unlatched"
}
check "registers that count along: cst says that it cannot tell" cannot_tell running
thoroughly check "the same if a read also clears them" cannot_tell both
thoroughly check "the same if the clock is slower than described" cannot_tell slow

thorough || exit 0

check "polling causes no violation" bus_boot --set log-windows=1 j721e <<'END'
everywhere=
for probe in EMIF0_INITIATOR CSI0_TARGET L1D_L2 NAV_DDR_0 AC_CBASS_SLV_0 PCIE_LSLV_3 MCU_SRAM_SLV_1; do
	everywhere="$everywhere vboardctl random $probe count=3000 every=20000 dir=read;"
done
measure all "${everywhere%;}" --probe all
measure short 'vboardctl random EMIF0_INITIATOR count=20000 every=1000' --window 0xffff --strict
measure tight 'vboardctl random EMIF0_INITIATOR count=3000 every=131072 dir=read bytecount=64' --window 0x1ffff
measure sparse 'vboardctl random EMIF0_INITIATOR count=300 every=1400000 dir=read bytecount=64' --window 0xfffff
measure clockless 'vboardctl burst MCU_FSS_S0_2 count=100' --probe MCU_FSS_S0_2
measure mixed 'vboardctl set stats-running=1
	vboardctl random NAV_DDR_0 count=4000 every=5000 dir=read' --probe EMIF0_INITIATOR,NAV_DDR_0 --window 1ms
vboardctl set stats-running=0
measure late 'sleep 0.5; vboardctl burst EMIF0_INITIATOR count=100' --window 400us
vboardctl set log-windows=0
measure idle 'sleep 0.5; vboardctl burst EMIF0_INITIATOR count=100' --window 50us --traced
for seconds in 0.5 5; do
	measure memory$seconds "sleep $seconds; grep -E 'RssAnon|VmData' /proc/\$PPID/status" --window 100us
done
try timed cst bus record -o timed.cst --duration 50ms
command cst bus record -o signalled.cst 2>waiting &
until [ -s waiting ]; do sleep 0.01; done
kill -TERM $!
reap
(trap '' HUP CHLD; cst bus record -o nohup.cst -- sh -c 'kill -HUP $PPID; sleep 0.3')
try failing cst bus record -- sh -c 'sleep 0.1; exit 3'
try killed cst bus record -o killed.cst -- sh -c 'sleep 0.7; kill -KILL $PPID'

vboardctl steady EMIF0_INITIATOR every=1000 bytecount=100 routeid=0xa20
vboardctl steady EMIF0_INITIATOR every=2000 bytecount=60 routeid=0x555 dir=write
vboardctl steady NAV_DDR_0 every=4000 bytecount=100 dir=write
try top cst bus top --probe EMIF0_INITIATOR,nav_ddr_0 --count 2 --interval 0.2 --json
try table cst bus top --count 1 --interval 50ms
try initiators cst bus top --by-initiator --count 2 --interval 50ms --json
try reads cst bus top --count 1 --interval 50ms --filter opcode=ReadNoSnoop --probe EMIF0_INITIATOR
try rateless cst bus top --by-initiator --probe MCU_FSS_S0_2
try hasty cst bus top --window 50us
vboardctl stop

vboardctl set cpu-traffic=1 log-windows=1
vboardctl mark cpu
try cpu cst bus record -o cpu.cst --probe EMIF0_INITIATOR --access write -- dd if=/dev/zero of=/dev/null bs=1M count=20
vboardctl mark example
try example ddr-bandwidth
END

all_at_once()
{
	ended all 0
	same "$(json '.probes | length' bus report all.cst)" 48
	same "$(json '[.probes[] | select(.matched == 3000)] | length' bus report all.cst)" 7
	rows all.cst "probe window bytes matched" | grep -v '^L1D_L2' | sort >got
	same "$(comm -23 got <(truth all S 1 "window bytes matched" | sort))" ""
	has rows.err 'L1D_L2: its clock is unknown'
}
check "all aggregators at once" all_at_once

short_windows()
{
	local elapsed

	rows short.cst "bytes matched" | grep -v '^0 ' | sort >got
	same "$(comm -23 got <(truth short S 1 "bytes matched" | cut -d ' ' -f 2- | sort))" ""
	has rows.err 'polled too seldom'
	elapsed=$(grep -c '^S.*complete=1' short.log)
	same "$(total short ".share_seen - .windows / $elapsed | fabs < 0.02") $(bus_losses short)" "true missed"
	same "$(total short '.share_seen < 0.7')" true
	ended short 1 'allows no loss.* missed: 1'
}
check "windows shorter than a poll: none twice, and their true share" short_windows

equal_windows()
{
	local elapsed

	elapsed=$(grep -c '^S.*complete=1' tight.log)
	same "$(total tight ".share_seen - .windows / $elapsed | fabs < 0.002")" true
	windows_are_logged sparse window "bytes matched"
	same "$(total sparse '"\(.bytes) \(.share_seen)"')" "19200 1"
}
check "equal windows between changes are counted, or else shown as missed" equal_windows

without_a_clock()
{
	same "$(total clockless '"\(.matched) \(.share_seen) \(.mb_per_s)"' --clock 1GHz)" "100 null null"
	ended rateless 1 'MCU_FSS_S0_2: its clock is unknown'
	ended hasty 1 'too short'
}
check "an unknown clock gives the last window, and no rate" without_a_clock

others_are_kept()
{
	ended mixed 1 'NAV_DDR_0: .*cannot tell'
	exits 0 'NAV_DDR_0: .*cannot tell' "$cst" export mixed.cst --format csv -o mixed.csv
	has mixed.csv EMIF0_INITIATOR
}
check "a probe that cannot be trusted does not cost the others" others_are_kept

polling_sees_past_idle_windows()
{
	same "$(bus_losses idle)" full
	same "$(total idle .matched --layout layout.ini) $(total late .matched)" "0 100"
	windows_are_logged late window "bytes matched"
}
check "idle windows fill a buffer, and polling sees past them" polling_sees_past_idle_windows

memory_is_flat()
{
	(($(total memory5 .windows) > 9 * $(total memory0.5 .windows)))
	paste memory0.5.out memory5.out | awk '{ n++; if ($5 > $2 + 128) exit 1 } END { exit n != 2 }'
}
check "a recording ten times as long takes no more memory" memory_is_flat

ways_to_end()
{
	ended timed 0
	same "$(total timed '.windows >= 5 and .windows <= 8')" true
	ended killed 137
	same "$(bus_losses signalled) $(bus_losses killed) $(total killed '.windows > 30')" " truncated true"
	same "$(total nohup '.windows > 25')" true
}
check "a duration or a signal ends it, and a killed recorder's file opens" ways_to_end
check "the program's status is passed on" ended failing 3 "in trace.cst"

top_shows_rates()
{
	ended top 0
	ended reads 0
	tail -n 1 top.out | jq -r '.probes[] | "\(.name) \(.read_mb_per_s | round) \(.write_mb_per_s | round)"' >got
	same "$(xargs <got)" "EMIF0_INITIATOR 100 30 NAV_DDR_0 0 25"
	has table.out '^EMIF0_INITIATOR +(100\.0|99\.9) +30\.0'
	tail -n 1 initiators.out | jq -r '.probes[] | "\(.initiator) \(.read_mb_per_s + .write_mb_per_s | round)"' >got
	same "$(xargs <got)" "DSS-DMA 100 0x555 30"
}
check "bus top, by probe and by initiator, named or not" top_shows_rates

real_stores()
{
	windows_are_logged cpu window "bytes matched"
	(($(total cpu .bytes) > 20 << 20))
	ended example 0
	(($(awk '{ sum += $1 } END { print sum }' example.out) > 8 << 20))
	same "$(head -n 1 example.out | cut -d ' ' -f 1)" "$(truth example S 1 bytes | sed -n '1s/.* //p')"
}
check "a program's own stores, by the command and by the example" real_stores
