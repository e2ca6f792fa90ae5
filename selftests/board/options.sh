#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The trace units' options, the timestamp generator, markers and triggers.
# Tier: check-all
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

cat >timed.ini <<'END'
[board]
base = device-tree

[timestamps]
kind = tsgen
address = 0x200f0000
END

cat >options <<'END'
for option in cycles return-stack branch-broadcast context-id timestamps; do
	record $option --$option -- cases long 300
done
record usual -- cases long 300
for pair in cycles:cycle-counts return-stack:return-stack branch-broadcast:broadcast \
	context-id:context-id timestamps:timestamps; do
	vboardctl set lacks=${pair#*:}
	try no-${pair%:*} cst record -o none.cst --${pair%:*} -- echo ran
done
record timeless -- cases tiny
vboardctl set lacks=none
END

option_works()
{
	ended "$1" 0
	diff <(logged "$1" "$(first_tid "$1")") <(decoded "$1")
	(($(decoded "$1" | wc -l) > 30000))
}

options_show()
{
	(($(trace_bytes branch-broadcast) > 2 * $(trace_bytes usual)))
	(($(trace_bytes cycles) > $(trace_bytes usual)))
	(($(json '[.streams[].timestamps] | add' decode --summary timestamps.cst) > 200))
	ended timeless 0
}

check_options()
{
	local pair

	for pair in cycles:'cycle counts' return-stack:'a return stack' timestamps:timestamps \
		branch-broadcast:'branch broadcast' context-id:'context IDs'; do
		check "$1: --${pair%:*} gives the logged branches" option_works "${pair%:*}"
		check "$1: and is refused by name if it is not offered" \
			ended "no-${pair%:*}" 1 "does not offer ${pair#*:}"
	done
	check "$1: the options show in the trace" options_show
}

check "a PTM's options cause no violation" boot --set sink-bytes=1048576 zynq7000 <options
execve=11 check_options PTM

cat - options >juno-script <<'END'
record frozen -- cases tiny
cst topology apply timed.ini
vboardctl set log-stimuli=1
record markers --markers -- markers
try unheard markers
record banded --trigger escaping --buffer 8K -- cases functions
record hypervisor --hypervisor -- true
record untriggered --trigger escaping -- cases tiny
END
cat >>juno-script <<'END'
vboardctl set core=minimal
cst topology apply timed.ini
record crossed --trigger escaping --buffer 8K -- cases functions
END
check "Juno's components cause no violation" boot --cpus 3 juno <juno-script
check_options ETMv4

generator_is_started()
{
	same "$("$cst" decode frozen.cst | sed -n 's/^-- timestamp \([0-9]*\).*/\1/p' | sort -u)" 0
	(($("$cst" decode usual.cst | sed -n 's/^-- timestamp \([0-9]*\).*/\1/p' | sort -u | wc -l) > 10))
}
check "time runs once the generator is described" generator_is_started

# markers_arrive INSTRUCTIONS: each is within so many of its place.
markers_arrive()
{
	ended markers 0
	same "$(awk '$1 == "M" { on = $2 == "markers" } on && $1 == "D" { print $7 }' log | xargs)" "4 4 4"
	"$cst" decode markers.cst | awk -v most="$1" '
		$2 == "marker" { marked[++markers] = count }
		/^ / { if ($NF == "work") entered[++calls] = count; count += $2 }
		END { for (i = 1; i <= markers; i++) print (marked[i] - entered[i]) ^ 2 < most ^ 2 }' >got
	same "$(xargs <got)" "1 1 1"
}
# Between two timestamps, a place is good to some hundred instructions.
check "a marker is one store, and lies between the right instructions" markers_arrive 1000
check "without a recording, a marker does nothing" ended unheard 0

stops_at_the_trigger()
{
	ended "$1" 0 'the trigger has stopped'
	"$cst" decode --branches "$1.cst" >listing
	lacks listing '^0 '
	has listing ' -> escaping$'
	# The next noise() has 100,000 branches.
	(($(sed -n '/ -> escaping$/,$p' listing | wc -l) < 5000))
	(($(sed '/ -> escaping$/q' listing | wc -l) > 10000))
}
check "an instruction stops the sink, by a trigger in the trace" stops_at_the_trigger banded
check "or through the CTIs, if the trace unit can send none" stops_at_the_trigger crossed

trigger_never_comes()
{
	ended untriggered 0
	lacks untriggered.err 'has stopped'
	same "$(calls untriggered plain)" 1
}
check "a trigger that never comes costs nothing" trigger_never_comes
check "exception level 2 can be asked for" ended hypervisor 0

markers_meet_the_cpu_clock()
{
	boot --cpus 2 --set trfcr=1 --set log-stimuli=1 juno <<-'END'
		cst topology apply timed.ini
		record markers --markers -- markers
	END
	# That clock is tied to the STM's only through the thread switches.
	markers_arrive 10000
}
check "markers are in place too where the trace unit has the CPU's clock" markers_meet_the_cpu_clock

# The trigger is then 2 bytes, in a memory word of 32 that nothing pads.
wide_sink_stops_when_full()
{
	cp "$top/selftests/board/testchip.ini" .
	boot --dt none --set lazy-sync=1 testchip <<-'END'
		cst topology apply testchip.ini
		record full --stop-when-full --sink etb -- cases long 3000
	END
	same "$(losses full)" full
	decoded full >got
	(($(wc -l <got) > 500))
	logged full "$(first_tid full)" | sed -n "1,$(wc -l <got)p" | diff - got
}
check "a 256-bit TMC stops when full, behind a trace unit that sends no sync" wide_sink_stops_when_full

system_registers_are_refused()
{
	boot --cpus 2 --set etm-sysreg=1 juno <<-'END'
		try sysreg cst record -o none.cst -- echo ran
		try listed cst topology show
	END
	ended sysreg 1 'system-register trace unit, which cst cannot drive'
	has listed.out 'sysreg-etm .*cannot drive arm,coresight-etm4x-sysreg|sysreg-etm .*cannot drive it'
}
check "system-register ETMs are refused by name" system_registers_are_refused
