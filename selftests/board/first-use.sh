#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# How a board file is chosen, fitted to the machine, and checked before anything is written.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

# names FILE: those of a topology's components, but for the CPUs' CTIs.
names()
{
	jq -r '[.components[].name | select(test("^cti") | not)] | join(" ")' "$1"
}

check "a file with wrong IDs causes no violation" boot --dt none --cpus 2 --set log-registers=1 zynqmp <<'END'
sed 's/0xfe970000/0xfe98000x/; s/0xfe980000/0xfe970000/; s/0xfe98000x/0xfe980000/' \
	/usr/share/cst/boards/zynqmp.ini >swapped.ini
sed 's/mpidr = 0x0/mpidr = 0x1x/; s/mpidr = 0x1$/mpidr = 0x0/; s/0x1x/0x1/' \
	/usr/share/cst/boards/zynqmp.ini >crossed.ini
sed 's/:12$//' /usr/share/cst/boards/zynqmp.ini >unindexed.ini
try swapped cst topology apply swapped.ini
try crossed cst topology apply crossed.ini
try unindexed cst topology apply unindexed.ini
vboardctl mark applied
cst topology apply
cst topology show --json >fitted.json
cp /var/lib/cst/answered /var/lib/cst/scan .
try doctor cst doctor

cst topology clear
echo 0xfe990000 >/var/lib/cst/scan
try spared cst record -o spared.cst -- cases tiny
cst topology show --json >spared.json
END

nothing_is_written()
{
	ended swapped 1 'swapped.ini:[0-9]+: etr: described as kind etr, .* kind tpiu'
	ended crossed 1 "etm0: described as the trace unit of CPU 1, but .* CPU 0's"
	sed '/^M applied/q' log >early
	has early '^R .* etm0 '
	lacks early '^W '
}
check "a wrong ID or CPU is found before any register is written" nothing_is_written
check "a provider of several clocks needs an index" ended unindexed 1 'clock-controller .* needs an index'
check "absent CPUs are left out, with their CTIs" same \
	"$(jq -r '[.components[].name | select(test("^(etm|cti)"))] | join(" ")' fitted.json)" "etm0 etm1 cti0 cti1"

answers_are_noted()
{
	same "$(xargs <scan)" ""
	same "$(grep -c . answered)" 12
}
check "each address that answered is noted once" answers_are_noted
check "the doctor finds no fault" ended doctor 0

goes_on_without()
{
	ended spared 0 'went down when cst read soc-cti'
	names spared.json | lacks /dev/stdin soc-cti
	same "$(calls spared plain)" 1
}
check "what has hung the board is left out, if a recording can do without it" goes_on_without

thorough || exit 0

hang_is_explained()
{
	mkdir state
	cat >hang.ini <<-'END'
		[etm0]
		kind = etm4
		address = 0x22040000
		cpu = 0
		out = etb
		[etb]
		kind = tmc
		address = 0x1f000000
	END
	boot --dt none --cpus 1 --reboots 1 --set rom-hazard=3 juno <<-'END'
		ln -s /share/state /var/lib/cst
		try hung cst record -o hung.cst --board hang.ini -- cases tiny
		echo $VBOARD_BOOT >boot
	END
	same "$(cat boot)" 1
	ended hung 1 'hang.ini:6: the board went down when cst read etb, at 0x1f000000'
}
check "an address that resets the board is named by the next run" hang_is_explained

tree_wins()
{
	boot --cpus 1 zynqmp <<-'END'
		cst topology apply
		cst topology show --json >tree.json
		try doctor cst doctor --json
	END
	same "$(names tree.json)" "etm0 funnel1 etf1 funnel2 etf2 replicator etr tpiu timestamps"
	same "$(jq '[.components[] | select(.kind == "cti")] | length' tree.json)" 0
	ended doctor 0
}
check "a tree with trace units wins, and gets the file's names and its counter" tree_wins

cluster_is_left_out()
{
	boot --cpus 4 orin <<-'END'
		cst topology apply
		cst topology show --json >orin.json
		try doctor cst doctor
	END
	same "$(names orin.json)" \
		"etm0 etm1 etm2 etm3 cluster0-funnel cpu-funnel stm major-funnel etf replicator etr"
	ended doctor 0
}
check "absent clusters are left out, with their funnels" cluster_is_left_out

cores_are_found_by_mpidr()
{
	boot --cpus 3 tx2 <<-'END'
		try denver cst record -o denver.cst -- cases tiny
		cst topology show --json >tx2.json
	END
	same "$(jq -r '.components[] | select(.cpu) | "\(.name) \(.cpu)"' tx2.json)" "etm0 2"
	ended denver 0 'CPU 1 has no trace unit'
	same "$(calls denver plain)/$(losses denver)" 1/
}
check "an MPIDR gives the CPU, and the program is kept off cores without trace" cores_are_found_by_mpidr

inferred_file_needs_its_name()
{
	echo '/ { compatible = "fsl,imx8mm-evk", "fsl,imx8mm"; };' >8mm.dtsi
	boot --cpus 1 --dtsi 8mm.dtsi imx8mq <<-'END'
		try unnamed cst record -o unnamed.cst -- cases tiny
		try named cst record -o named.cst --board imx8mm -- cases tiny
		sed 's/^\[etr\]/&\nout = etf2/; s/^kind = etr/kind = tmc/' /usr/share/cst/boards/imx8mm.ini >onward.ini
		printf '[etf2]\nkind = static-funnel\n' >>onward.ini
		try onward cst topology apply onward.ini
	END
	ended unnamed 1 'no shipped board file fits'
	same "$(calls named plain)" 1
	ended onward 1 'etr: a link leads from it, but it is built as a TMC-ETR'
}
check "the i.MX8MM's file is used only by name; only an ETF has an output" inferred_file_needs_its_name

right_clock_is_turned_on()
{
	build_module clocks 6.12
	echo '/ { many@1 { compatible = "cst,test-clocks"; #clock-cells = <1>; }; };' >clocks.dtsi
	boot --dt none --cpus 1 --dtsi clocks.dtsi hikey960 <<-'END'
		insmod clocks.ko
		for index in 0 213 256; do
			sed "s/^version.*/&\npower = node:many:$index/" /usr/share/cst/boards/hikey960.ini >clocked.ini
			try "clock$index" cst topology apply clocked.ini
			cat /sys/module/clocks/parameters/prepared
		done >prepared
	END
	same "$(xargs <prepared)" "0 213 213"
	ended clock256 1 'many has no such clock'
}
check "power = node:NAME:INDEX turns on that very clock" right_clock_is_turned_on
