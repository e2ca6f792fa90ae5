#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Instruction trace into K3's only sink: streaming, a full buffer, triggers, markers and recovery.
# Tier: check-all
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

cat >recordings.sh <<'END'
record streamed -- workload
for wraps in 0 1; do
	vboardctl set full-wraps=$wraps
	record full$wraps --stop-when-full -- cases long 3000
done
record wrapped --circular -- cases long 3000
record banded --trigger escaping -- cases functions
record markers --markers -- markers
try larger cst record --circular --buffer 1M -- true
END

stream_is_whole()
{
	branches_match streamed
	same "$(losses streamed)" ""
	(($(trace_bytes streamed) > 65536))
}

# keeps NAME head|tail LOSS
keeps()
{
	ended "$1" 0
	# What is left of the oldest slice may be too short to have a sync point.
	same "$(losses "$1" | sed 's/^wrap no_sync$/wrap/')" "$3"
	lacks "$1.err" --buffer
	decoded "$1" >got
	(($(wc -l <got) > 10000))
	logged "$1" "$(first_tid "$1")" >wanted
	"$2" -n "$(wc -l <got)" wanted | diff - got
}

stops_at_the_trigger()
{
	ended banded 0 'the trigger has stopped'
	"$cst" decode --branches banded.cst >listing
	has listing ' -> escaping$'
	# The next noise() has 100,000 branches.
	(($(sed -n '/ -> escaping$/,$p' listing | wc -l) < 50000))
}

markers_arrive()
{
	ended markers 0
	same "$("$cst" decode markers.cst | awk '$2 == "marker"' | wc -l)" 3
}

survives_a_panic()
{
	boot --reboots 1 --cpus 2 "$1" <<-'END'
		[ $VBOARD_BOOT = 1 ] ||
			cst record -o armed.cst --recoverable --kernel -- sh -c 'echo c >/proc/sysrq-trigger'
		try recovered cst recover armed.cst --last 200
		try later cst record -o later.cst -- cases tiny
	END
	ended recovered 0 'bytes of trace from .*-tbr'
	has recovered.out ' bl .* sysrq_handle_crash'
	rm armed.cst
}

for board in j721e am65x j722s; do
	check "$board: recordings cause no violation" boot --cpus 2 $board <recordings.sh
	check "$board: a stream longer than the TBR has every branch" stream_is_whole
	check "$board: a full TBR has the beginning" keeps full0 head full
	check "$board: also if its pointer wraps then" keeps full1 head full
	check "$board: a wrapped one has the end" keeps wrapped tail wrap
	check "$board: a trigger stops it" stops_at_the_trigger
	check "$board: markers arrive" markers_arrive
	check "$board: it cannot be made larger" ended larger 1 'tbr'
	check "$board: it keeps the trace through a panic" survives_a_panic $board
done
