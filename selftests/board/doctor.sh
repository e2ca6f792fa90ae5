#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# For each fault that a board can inject, the doctor names it and no other.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

# examine_faults "FIRST COMMANDS" OPTION... BOARD, with lines on standard input:
# SETTING|CHECK COMPONENT...|PATTERN. Without a CHECK, tracing works regardless.
# A brief run takes every fifth.
examine_faults()
{
	local -a faults
	local i setting found pattern undo

	rm -f fault*
	mapfile -t faults < <(if thorough; then cat; else sed -n '1~5p'; fi)
	{
		echo "$1"
		for i in "${!faults[@]}"; do
			setting=${faults[i]%%|*}
			case $setting in
			*stuck*) undo=${setting%=*}=none ;;
			*stale*) undo=power-down=1 ;;
			niden*) undo=niden=1 ;;
			*) undo=${setting%=*}=0 ;;
			esac
			echo "vboardctl set $setting; try fault$i cst doctor --json"
			echo "vboardctl set $undo"
		done
		echo "try healthy cst doctor --bundle bundle.json"
	} >faults.sh
	check "${*: -1}: no examination causes a violation" boot "${@:2}" <faults.sh
	for i in "${!faults[@]}"; do
		IFS='|' read -r setting found pattern <<<"${faults[i]}"
		check "${*: -1}: $setting" names_only "fault$i" "$found" "$pattern"
	done
	check "${*: -1}: afterwards it finds no fault" is_healthy
}

names_only()
{
	cat "$1.out"
	same "$(jq -r '.faults[] | "\(.check) \(.components | join(" "))"' "$1.out")" "$2"
	ended "$1" $((${#2} > 0))
	jq -e 'all(.faults[]; .advice)' "$1.out"
	has "$1.out" "$3"
}

is_healthy()
{
	ended healthy 0
	has healthy.out 'works: [1-9][0-9]* (instructions|bytes) came through'
	lacks healthy.out 'cannot be traced|^Fault'
}

cat >timed.ini <<'END'
[board]
base = device-tree
[timestamps]
kind = tsgen
address = 0x200f0000
END
etm0=etm@22040000 etm1=etm@22140000 funnel=funnel@20040000 etf=etf@20010000
etr=etr@20070000 stm=stm@20100000 tpiu=tpiu@20030000 cti=cti@20020000

examine_faults 'cst topology apply timed.ini' --cpus 2 juno <<END
etm1.dead=1|power $etm1|no CoreSight component answers
etm1.ignore-writes=1|lock $etm1|ignores writes
etm1.wrong-id=1|identity $etm1|described as a trace unit
etm1.debugger=1|claim $etm1|external debugger
power-down=0 etm1.stale=1||earlier software had left it claimed
etm1.stuck=IDLE:0|capture $etm1|TRCSTATR.IDLE
etm1.stuck=IDLE:1|capture $etm1|TRCSTATR.IDLE
etm1.stuck=PMSTABLE|capture $etm1|PMSTABLE
etm1.stuck=OSLK|capture $etm1|OS lock
etm1.overflow=50|capture $etm1|overflowed
link-rate=5|capture $etm0 $etm1|overflowed
niden=0|authentication $etm0 $etm1 $stm|non-invasive debug
zero-timestamps=1||timestamps do not advance
zero-context-ids=1||"works": true
lazy-sync=1||"works": true
main-funnel.dead=1|power $funnel|answers
main-funnel.ignore-writes=1|lock $funnel|ignores writes
main-funnel.debugger=1|claim $funnel|external debugger
replicator.wrong-id=1|identity replicator@20120000|described as a replicator
etf.stuck=TMCReady|capture $etf|TMCReady
etf.stuck=FlushMan|capture $etf|FlushMan
etr.dead=1|power $etr|"sink": "$etf"
etr.stale=1||earlier software
etr.stuck=MemErr|capture $etr|IOMMU
etr.stuck=FtEmpty||"works": true
tpiu.debugger=1|claim $tpiu|external debugger
stm.dead=1|power $stm|answers
stm.stuck=BUSY|capture $stm|BUSY
sys-cti0.debugger=1|claim $cti|external debugger
timestamps.dead=1|power timestamps|answers
timestamps.ignore-writes=1|lock timestamps|ignores writes
END

bundle_is_whole()
{
	jq -r .capture bundle.json | base64 -d >doctor.cst
	(($(json '[.streams[].instructions] | add' decode --summary doctor.cst) >= 4000))
	jq -e ".registers[\"$etm0\"].TRCIDR1 > 0 and (.topology.links | length) > 5" bundle.json
	jq -e '.versions | .cst == .module and (.kernel | startswith("6.12")) and .compatible' bundle.json
}
check "the bundle has registers, topology, versions and a capture" bundle_is_whole

thorough || exit 0

examine_faults '' zynq7000 <<'END'
ptm0.dead=1|power ptm@f889c000|answers
ptm1.stuck=ProgBit|capture ptm@f889d000|ProgBit
ptm1.debugger=1|claim ptm@f889d000|external debugger
niden=0|authentication ptm@f889c000 ptm@f889d000|non-invasive debug
etb.stuck=FOnMan|capture etb@f8801000|FOnMan
etb.stuck=FtStopped|capture etb@f8801000|FtStopped
etb.wrong-id=1|identity etb@f8801000|described as
etb.stale=1||earlier software
END

examine_faults '' --cpus 1 j721e <<'END'
EMIF0_INITIATOR.debugger=1|claim EMIF0_INITIATOR|external debugger
MSMC1.wrong-id=1|identity MSMC1|described as
MSMC1.stuck=EN:0|capture MSMC1|AGGREGATOR_CNTL
cc-tbr.dead=1|power cc-tbr|answers
cc-tbr.stuck=DONE:0|capture cc-tbr|STAT
END

examine_faults '' --cpus 1 k2h <<'END'
stm.dead=1|power stm|no STM answers
stm.stuck=OWNER:0|capture stm|SWMCTRL0
arm-tbr.ignore-writes=1|lock arm-tbr|ignores writes
END

check "wrong descriptions cause no violation" boot --cpus 2 --dt none hikey960 <<'END'
shipped=/usr/share/cst/boards/hikey960.ini
sed 's/^cpu = 0/cpu = 9/; s/^cpu = 1$/cpu = 0/; s/^cpu = 9/cpu = 1/' $shipped >swapped.ini
vboardctl set power-down=0
try swapped cst doctor --json --board swapped.ini
try empty cst record -o empty.cst --board swapped.ini -- taskset 1 cases tiny
cst topology clear
record uncalled --function escaping -- cases tiny

vboardctl set etm1.dead=1
record survivors -- cases tiny
cst topology clear
record survivors-anew -- cases tiny
vboardctl set etm1.dead=0 etr.stale=1 top-etf.stale=1
record warm -- cases tiny
vboardctl set niden=0
try forbidden cst record -o none.cst -- echo ran
vboardctl set niden=1 etr.ignore-writes=1
try deaf cst record -o none.cst -- echo ran
vboardctl set etr.ignore-writes=0

{
	printf '[etb]\nkind = etb\naddress = 0xe0000000\n[all]\nkind = static-funnel\nout = etb\n'
	for cpu in $(seq 0 127); do
		printf '[etm%d]\nkind = etm4\naddress = 0xe1%03x000\ncpu = %d\nout = all:%d\n' \
			$cpu $cpu $((cpu + 2)) $((cpu % 32))
	done
} >many.ini
try many cst record -o none.cst --board many.ini --kernel --cpu 2-129 -- true
try fewer cst record -o none.cst --board many.ini --kernel --cpu 2-112 -- true
cst topology clear

coresight-modprobe
rmmod cst
try unloaded cst doctor
insmod /cst.ko
END

check "trace units that are given the wrong CPUs" \
	names_only swapped 'capture etm0 etm1' 'the right CPU'

empty_is_diagnosed()
{
	ended empty 1 'trace unit of CPU 1, but it says that it is CPU 0'
	ended uncalled 0 'the hardware works, so the program never ran'
}
check "a recording that would be empty gets the diagnosis by itself" empty_is_diagnosed

others_are_traced()
{
	ended survivors 0 'etm1 is left out, so CPU 1 is not traced'
	ended survivors-anew 0 'etm1 is left out: no CoreSight component answers'
	same "$(calls survivors plain) $(calls survivors-anew plain) $(losses survivors)" "1 1 "
}
check "with one ETM dead, the others are traced" others_are_traced
check "a running sink with a stale claim is recovered" test "$(calls warm plain)" = 1

firmware_is_named()
{
	ended forbidden 1 "firmware or its fuses"
	ended deaf 1 "etr: it ignores writes"
	has deaf.err "firmware or its fuses"
	[[ ! -s forbidden.out && ! -s deaf.out ]]
}
check "firmware is pointed at, before the program runs" firmware_is_named

ids_run_out()
{
	ended many 1 'etb: its trace IDs suffice for 111 sources, not 128'
	ended fewer 1 'CPU 2 is offline'
}
check "128 CPUs are more than the 111 trace IDs" ids_run_out

module_is_missing()
{
	ended unloaded 1
	has unloaded.out '^Fault \(module\): cst.ko is not loaded'
	has unloaded.out 'insmod'
}
check "without the module it says so" module_is_missing
