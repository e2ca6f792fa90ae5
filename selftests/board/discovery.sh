#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# From a ROM table to a board file, and from that to a tree for Linux's drivers.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

scan='cst topology scan --journal journal 0x20000000'
options=(--dt none --set power-down=0 --set rom-hazard=3)

culprit_is_remembered()
{
	exits 125 . "$top/selftests/vboard/run" --share . "${options[@]}" juno -- sh -c "$scan"
	same "$(xargs <journal)" 0x1f000000
	boot "${options[@]}" juno <<-END
		try unscanned cst record -o none.cst -- true
		try draft $scan
		try nothing cst topology scan --journal journal 0x80000000
	END
	ended unscanned 1 'no CoreSight nodes.*cst topology scan'
	ended draft 0 '0x1f000000 is skipped'
	same "$(xargs <journal)" 0x1f000000
	ended nothing 1 '0x0*80000000 is RAM'
}
check "only a scan touches a bad entry, and the next skips it" culprit_is_remembered

# With a node's address, kind and CPU, but for what only one of the two can know.
listing()
{
	jq -r '.components[] | select(.kind != "unsupported" and .kind != "tsgen") |
		"\(.address) \(.kind) \(.cpu)"' | sort
}

draft_has_the_components()
{
	boot juno <<-'END'
		cst topology apply
		cst topology show --json >tree.json
		cst topology show --format dts >fragment.dtsi
	END
	diff <(listing <tree.json) <("$cst" topology show draft.out --json | listing)
	has draft.out '^kind = tsgen'
}
check "the draft has the device tree's components and CPUs" draft_has_the_components

thorough || exit 0

linux_accepts_the_fragment()
{
	boot --dt none --set power-down=0 --dtsi fragment.dtsi juno <<-'END'
		coresight-modprobe
		ls /sys/bus/coresight/devices >devices
		try perf perf record -e cs_etm/@tmc_etr0/u -o perf.data -- cases tiny
		try zipped perf record -z -e cs_etm/@tmc_etr0/u -o zipped.data -- cases tiny
		try piped sh -c 'perf record -e cs_etm/@tmc_etr0/u -o - -- cases tiny >piped.data'
		try kcore perf record --kcore -m ,1M -e cs_etm/@tmc_etr0/k -o kcore.data -- true
		cp /usr/lib/cst/cases .
		try held cst doctor
	END
	ended perf 0
	(($(stat -c %s perf.data) > 10000))
	same "$(grep -c '^etm' devices) $(grep -c '^funnel' devices) $(grep -c '^tmc' devices)" "6 3 2"
	ended held 1
	has held.out "^Fault \(claim\): .*Linux's driver"
	has held.out 'add --take-over'
}
check "Linux's drivers trace with the fragment" linux_accepts_the_fragment

reads_what_perf_wrote()
{
	local name

	for name in zipped piped; do
		ended $name 0
		same "$(json '.functions[] | select(.name == "plain") | .calls' report $name.data --image cases)" 1
	done
	ended kcore 0
	"$plain_cst" report kcore.data --top all | has /dev/stdin ' do_exit '
}
check "cst reads perf's compressed, piped and --kcore recordings" reads_what_perf_wrote
