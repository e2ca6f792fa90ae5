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
record crossed --trigger escaping --buffer 8K -- cases functions
record hypervisor --hypervisor -- true
cst topology show --format board | grep -v '^event\|^flush' >unwired.ini
record banded --board unwired.ini --trigger escaping --buffer 8K -- cases functions
record untriggered --trigger escaping -- cases tiny
END
check "Juno's components cause no violation" boot --cpus 3 juno <juno-script
check_options ETMv4

generator_is_started()
{
	same "$("$cst" decode frozen.cst | sed -n 's/^-- timestamp \([0-9]*\).*/\1/p' | sort -u)" 0
	(($("$cst" decode usual.cst | sed -n 's/^-- timestamp \([0-9]*\).*/\1/p' | sort -u | wc -l) > 10))
}
check "time runs once the generator is described" generator_is_started

markers_arrive()
{
	ended markers 0
	ended unheard 0
	same "$(awk '$1 == "M" { on = $2 == "markers" } on && $1 == "D" { print $7 }' log | xargs)" "4 4 4"
	# Between two timestamps, a place is good to some hundred instructions.
	"$cst" decode markers.cst | awk '
		$2 == "marker" { marked[++markers] = count }
		/^ / { if ($NF == "work") entered[++calls] = count; count += $2 }
		END { for (i = 1; i <= markers; i++) print (marked[i] - entered[i]) ^ 2 < 1000 ^ 2 }' >got
	same "$(xargs <got)" "1 1 1"
}
check "a marker is one store, and lies between the right instructions" markers_arrive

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
check "an instruction stops the sink through the CTIs" stops_at_the_trigger crossed
check "and without CTIs, by a trigger in the trace" stops_at_the_trigger banded

trigger_never_comes()
{
	ended untriggered 0
	lacks untriggered.err 'has stopped'
	same "$(calls untriggered plain)" 1
}
check "a trigger that never comes costs nothing" trigger_never_comes
check "exception level 2 can be asked for" ended hypervisor 0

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
