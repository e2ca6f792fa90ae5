#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Juno, the Zynq and the 66AK2H's PTMs. Linux's drivers capture, and OpenCSD
# decodes the result to the logged branches; guest/*-registers has the rest.
# shellcheck disable=SC2016 # Perl expands these.
# shellcheck source=/dev/null
. "$(dirname "$0")/lib.bash"

# What the stores of guest/juno-registers give.
PACKETS=(
	ASYNC VERSION 3 FREQ 125000000Hz M8 0x45 C8 0x0001 D8 0x12 C8 0x0002
	D16M 0x3456 C16 0x1234 D32TS 0x789abcde timed C8 0x1235
	D64MTS 0x0123456789abcdef timed FLAG TRIG 0x07
)

# The libraries of armhf are T32, so with A32 for the rest it has both.
build_workloads() {
	local flags=(-O1 -static -fno-inline -D_GNU_SOURCE -Xlinker -Ttext-segment=0x20000000)

	aarch64-linux-gnu-gcc "${flags[@]}" -o workload "$TESTS/guest/workload.c" &&
		arm-linux-gnueabihf-gcc "${flags[@]}" -marm -o workload32 \
			"$TESTS/guest/workload.c"
}

# describe_unit PROTOCOL TRACE-ID CONFIGURATION
describe_unit() {
	printf '%s\n' '[device]' name=unit class=trace_source "type=$1" '[regs]'
	case $1 in
	ETM4)
		printf '%s\n' "TRCTRACEIDR=$2" "TRCCONFIGR=$3" TRCIDR0=0x28000ea1 \
			TRCIDR1=0x4100f403 TRCIDR2=0x488 TRCIDR{8..13}=0
		;;
	PFT1.1) printf '%s\n' "ETMTRACEIDR=$2" "ETMCR=$3" ETMIDR=0x411cf312 ETMCCER=0x34c01ac2 ;;
	ETM3.5) printf '%s\n' "ETMTRACEIDR=$2" "ETMCR=$3" ETMIDR=0x410cf250 ETMCCER=0x344008f2 ;;
	esac
}

# decodes NAME PROTOCOL PROGRAM: leaves OpenCSD's listing in NAME.txt.
decodes() {
	local tid id config core=Cortex-A15

	read -r -d '' tid id config <"$1.id"
	[[ $2 != ETM4 ]] || core=Cortex-A53
	mkdir -p snapshot
	# Linux hands over the whole of an ETB, and has cleared it first.
	perl -0777 -pe '$_ = join "", grep { /[^\0]/ } /.{16}/gs' "$1.bin" >snapshot/trace.bin
	printf '%s\n' '[snapshot]' version=1.0 '[trace]' metadata=trace.ini \
		'[device_list]' cpu=cpu.ini unit=unit.ini >snapshot/snapshot.ini
	printf '%s\n' '[trace_buffers]' buffers=sink '[sink]' name=sink file=trace.bin \
		format=coresight '[source_buffers]' unit=sink \
		'[core_trace_sources]' cpu=unit >snapshot/trace.ini
	printf '%s\n' '[device]' name=cpu class=core "type=$core" '[dump]' \
		"file=../$3" address=0x20000000 >snapshot/cpu.ini
	describe_unit "$2" "$id" "$config" >snapshot/unit.ini
	trc_pkt_lister -ss_dir snapshot -decode -logstdout >"$1.txt"
	"$TESTS/branches" log "$tid" <"$1.txt"
}

# shows NAME PATTERN...
shows() {
	local pattern

	for pattern in "${@:2}"; do
		grep -Eq "$pattern" "$1.txt" || equal "no $pattern" '' || return
	done
}

# The stack saves most of the addresses.
returns_match() {
	decodes returns "$1" "$2" &&
		equal $((2 * $(grep -Ec "$3" returns.txt) < $(grep -Ec "$3" plain.txt))) 1
}

capture() {
	board --timeout 100 --log log "$@"
}

# Linux's driver has set TRFCR_EL1, so the timestamps are the CPU's counter.
newer_cpu() {
	capture --cpus 2 --set trfcr=1 --set etm-sysreg=1 --set hide-context-ids=1 \
		juno -- ./juno-linux plain && decodes plain ETM4 workload &&
		shows plain 'TS=0x0*[1-9a-f]' && ! grep 'CID=0x0*[1-9a-f]' plain.txt
}

stimuli() {
	list_stp stimuli.bin 20 | sed -n 's/^Idx.*\t\([A-Z0-9]*\):[^;]*/\1/p' |
		sed '/^NULL/d; s/; TS=0x00000005.*/ timed/; s/; [A-Za-z]*=/ /; s/ *$//' | xargs
}

# The ETM's timestamp follows the last store's, on the generator's count.
one_clock() {
	local stored traced

	stored=$(awk '$1 == "D" { time = $9 } END { print time }' log)
	printf '%s\n' 1 0x10 0x801 >event.id
	decodes event ETM4 workload 2>/dev/null
	traced=$(grep -m1 -o 'val = 0x[0-9a-f]*' event.txt)
	equal $((${traced#val = } >> 32)) 5 &&
		equal $((stored > ${traced#val = } && stored >> 32 == 5)) 1
}

# Without a counter there would be one or two for each exception.
often_stamped() {
	local stamps exceptions

	stamps=$(grep -c ELEM_TIMESTAMP "$1.txt")
	exceptions=$(grep -c 'ELEM_EXCEPTION(' "$1.txt")
	equal "$((stamps > 2 * exceptions + 50)) $stamps $exceptions" "1 $stamps $exceptions"
}

events() {
	printf '%s\n' 1 0x10 0x801 >events.id
	decodes events ETM4 workload 2>/dev/null
	shows events '\[0x7e \];.*I_EVENT' &&
		often_stamped events
}

# hazard SETTING TEXT SECONDS
hazard() {
	exits 125 board --cpus 1 --timeout "$3" --set rom-hazard="$1" juno -- \
		sh -c 'devmem 0x20000010 >entry; devmem 0x1f000ff0' 2>failure &&
		grep "$2" failure && equal "$(<entry)" 0xFF000003
}

# The ETF gets one frame, with the sync at the start, and nothing after it.
prohibited() {
	equal "$(board --cpus 1 --dt none --set power-down=0 --set trfcr=1 juno -- sh -c '
		./poke 20010000 fb0=c5acce55 304=3 20=1
		./poke 20040000 fb0=c5acce55 0=301
		./poke 220c0000 fb0=c5acce55 0=301
		./poke 22040000 fb0=c5acce55 300=0 10=1 24=0 2c=0 34=8 40=10 80=201 \
			84=0 88=0 4=1
		./poke 20010000 20=0 18')" 10
}

aborts() {
	exits 135 board --cpus 1 --set rom-hazard=1 juno -- devmem 0x1f000ff0
}

"$TESTS/../setup" sysroot arm >/dev/null || exit
build_workloads || exit
provide poke cases sysfs juno-linux juno-registers zynq-linux k2-ptm

check "juno: Linux's drivers run with no violation" capture --cpus 3 juno -- ./juno-linux all
check "a Cortex-A57 decodes to its logged branches" decodes plain ETM4 workload
check "timestamps are zero without their generator" shows plain 'TS=0x0+\]' 'CID=0x0*[1-9a-f]'
check "the return stack matches" returns_match ETM4 workload I_ADDR_
check "A32 and T32, with the return stack and cycle counts" decodes compat ETM4 workload32
check "all three are there" shows compat ISA=A32 ISA=T32 'CC=[1-9]'
check "A32 and T32, with branch broadcast" decodes broadcast ETM4 workload32
list_stp stm.bin "$(printf %02x "$(<stm.id)")" -o_raw_unpacked >stm.txt
check "Linux enables the STM, and pulses TRIGIN" shows stm 'VERSION.*Ver=3' FREQ 'ID_DATA\[0x7d\]'
check "system registers, TRFCR_EL1, and no IDs in CONTEXTIDR_EL1" newer_cpu
check "trace is empty until TRFCR_EL1 allows it" prohibited

check "juno: the registers' cases run" \
	run_cases juno-registers --dt none --set power-down=0 --tpiu tpiu.out juno
check_cases
check "stores become STP" equal "$(stimuli)" "${PACKETS[*]}"
check "the STM and the ETMs share their time" one_clock
list_stp tpiu.out 20 -tpiu >tpiu.txt
check "events 1 to 3 have packets, and counter 1 gives timestamps" events
check "the TPIU's file has the store" shows tpiu 'D32.*0x0000600d'
check "a ROM table's entry that aborts" aborts
check "one that resets the board" hazard 3 'the guest crashed' 100

for protocol in PFT1.1 ETM3.5; do
	options=(--set sink-bytes=131072)
	[[ $protocol == PFT1.1 ]] || options+=(--set etm3=1)
	check "zynq7000, $protocol: Linux's drivers run with no violation" \
		capture "${options[@]}" zynq7000 -- ./zynq-linux
	check "A32 and T32 decode to the logged branches" decodes plain $protocol workload32
	[[ $protocol != PFT1.1 ]] ||
		check "the return stack matches" returns_match $protocol workload32 BRANCH_ADDRESS
	check "with cycle counts, timestamps, context IDs and broadcast" \
		decodes options $protocol workload32
	check "those reach the trace" shows options 'Cycles=[1-9]' 'TS=0x0*[1-9a-f]' 'CTXTID=0x0*[1-9a-f]'
	GAPS=1 check "an overflow loses one stretch" decodes overflow $protocol workload32
	check "and the trace says so" shows overflow 'TRACE_ON.*overflow'
done

CROSS=arm-linux-gnueabihf- provide poke
check "k2h: the PTM's cases run on Linux 6.1" run_cases k2-ptm --cpus 1 --kernel 6.1 \
	--set sink-bytes=65536 k2h
check_cases
check "it decodes to the logged branches" decodes k2h PFT1.1 workload32
check "with one trigger" equal "$(grep -c 'TRIGGER :' k2h.txt)" 1
check "and a counter's timestamps" often_stamped k2h
finish
