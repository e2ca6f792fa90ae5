#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Requests that cannot be met, and hardware that is owned, stale or stuck.
# Tier: check-all
# shellcheck source=selftests/board/bus-lib.sh
. "$(dirname "$0")/bus-lib.sh"

# STATUS|OPTIONS|MESSAGE
mapfile -t requests <<'END'
1|--probe EMIF0_INITATOR|no probe "EMIF0_INITATOR"; the nearest are EMIF0_INITIATOR,
1|--probe pcie|the nearest are PCIE_HSLV_0, PCIE_HSLV_1
1|--initiator DSS|no initiator "DSS"; the nearest are DSS-DMA, DSS-FBDC
1|--initiator 4096|IDs go from 0 to 4095
1|--initiator C7x,DSS-DMA|one value and one mask.* --filter routeid=
1|--filter rotueid=1|no filter "rotueid"; the nearest are routeid
1|--filter opcode=WriteBak|the nearest are WriteBack
1|--filter qos=8|qos goes from 0 to 7
1|--filter qos=1 --filter qos=2|only one filter on qos
1|--filter dir=read|bus is VBUSM.C, which has no DIR
1|--probe NAV_DDR_0 --filter opcode=0|which has no OPCODE
1|--access read --filter opcode=WriteBack|no transaction is a read and also
1|--filter cmsideband=1|needs the layout entry "cmsideband"
1|--window 100|window goes from 4096 to 16777215 cycles
1|--window 1s|window goes from 4096 to 16777215 cycles
1|--range 0..0x1000000000000|addresses go from 0 to 0xffffffffffff
2|--range 9..1|LOW..HIGH
1|--origin dma|are CP Tracer 1's
1|--traced --probe EMIF0_INITIATOR,NAV_DDR_0|polling takes any probes together
1|--traced --sink gtc|cannot store trace
1|-o /dev/null --strict|--strict reads the capture back
1|--access both|reads or of writes, never both
1|--access both --measure latency|record twice, with --access read and with --access write
END
# SETTING|MESSAGE
mapfile -t faults <<'END'
EMIF0_INITIATOR.debugger=1|EMIF0_INITIATOR: an external debugger owns it
MSMC1.debugger=1|MSMC1: an external debugger owns it
cc-tbr.debugger=1|cc-tbr: an external debugger
EMIF0_INITIATOR.ignore-writes=1|EMIF0_INITIATOR: it ignores writes
EMIF0_INITIATOR.stuck=EN:0|EMIF0_INITIATOR: timed out .*PROBE_CNTL
EMIF0_INITIATOR.stuck=STATUS:1|EMIF0_INITIATOR: timed out .*PROBE_STATUS
MSMC1.stuck=EN:0|MSMC1: timed out .*AGGREGATOR_CNTL
cc-tbr.stuck=ENBL:0|cc-tbr: timed out .*ENBL
cc-tbr.stuck=FLUSH:1|cc-tbr: timed out .*OPCTRL
cc-tbr.stuck=FLUSHING:1|cc-tbr: timed out .*OPSTAT
cc-tbr.stuck=DONE:0|cc-tbr: timed out .*STAT
EMIF0_INITIATOR.wrong-id=1|described as a CP Tracer 2 probe
MSMC1.wrong-id=1|described as a CP Tracer 2 aggregator
cc-tbr.wrong-id=1|described as a TBR
tisci-refuses=304|firmware refuses to turn on TISCI device 304
END

{
	echo 'echo earlier >kept'
	for i in "${!requests[@]}"; do
		IFS='|' read -r _ options _ <<<"${requests[i]}"
		echo "try request$i cst bus record -o kept $options -- echo ran"
	done
	for i in "${!faults[@]}"; do
		setting=${faults[i]%|*}
		[[ $setting == *stuck* ]] && undo=none || undo=0
		echo "cst topology clear; vboardctl set $setting; measure fault$i true --traced"
		echo "vboardctl set ${setting%=*}=$undo; measure again$i true --traced"
	done
	cat <<-'END'
		measure second 'cst bus record -o other.cst -- true' --probe EMIF0_INITIATOR
		measure beside 'cst bus record -o other.cst --probe NAV_DDR_0 -- true
			vboardctl get tisci-requests' --probe EMIF0_INITIATOR
		vboardctl get tisci-requests >requests.after
		cst topology apply --layout layout.ini
		measure kept 'vboardctl burst EMIF0_INITIATOR count=3' --filter cmsideband=0
		vboardctl set debug-power=1 EMIF0_INITIATOR.stale=1 MSMC1.stale=1 cc-tbr.stale=1
		measure stale 'vboardctl burst EMIF0_INITIATOR count=7' --traced --layout layout.ini
		vboardctl set debug-power=0
		measure seized 'vboardctl set EMIF0_INITIATOR.debugger=1'
		vboardctl set EMIF0_INITIATOR.debugger=0
	END
} >refusals.sh
# The stale two were the application's before, and so they stay.
left_busy=$'MSMC1\nEMIF0_INITIATOR' check "no refusal causes a violation, or leaves anything owned" bus_boot j721e <refusals.sh

is_refused()
{
	ended "$1" "$2" "$3"
	same "$(cat "$1.out" kept)" earlier
}
for i in "${!requests[@]}"; do
	IFS='|' read -r status options message <<<"${requests[i]}"
	check "$options is explained" is_refused "request$i" "$status" "$message"
done

is_named()
{
	ended "fault$1" 1 "$2"
	ended "again$1" 0
}
for i in "${!faults[@]}"; do
	check "${faults[i]%|*} is named, and the next try works" is_named "$i" "${faults[i]#*|}"
done

sessions_share_power()
{
	has second.err 'EMIF0_INITIATOR: another cst session'
	lacks beside.err 'another|exited'
	# Device 20 was on for another host, and could go off with Linux's request.
	same "$(tail -n 2 beside.out | xargs), $(cat requests.after)" "304 20, 20"
}
check "sessions on two aggregators run side by side, and the last turns the power off" sessions_share_power
check "what other software left running is recovered" test "$(total stale .matched)" = 7
check "the layout in force stays unless another is named" ended kept 0
check "a probe that a debugger takes meanwhile is left alone" \
	ended seized 1 'EMIF0_INITIATOR: an external debugger owns it'
