#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Registers get back the values that they were found with, by the board's log.
# Tier: check-all
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

# Prints each register whose last write is not what was first read from it.
changed()
{
	awk '$1 == "R" && !(($4, $5) in first) { first[$4, $5] = $6 }
		$1 == "W" && !(($4, $5) in first) { first[$4, $5] = "unread" }
		$1 == "W" { last[$4, $5] = $6 }
		END {
			for (key in last) {
				split(key, part, SUBSEP)
				if (last[key] "" != first[key] "")
					print part[1], part[2]
			}
		}' log | sort
}

# restored EXCEPTIONS BOARD...: the recordings on standard input all succeed.
restored()
{
	boot --set power-down=0 "${@:2}" < <(echo 'set -e; vboardctl set log-registers=1' && cat)
	(($(grep -c '^W' log) > 100))
	changed >registers
	# The lock and the claim tags are commands, which "busy" checks.
	same "$(grep -Ev " (fa0|fa4|fb0)$|$1" registers)" ""
}

# The exceptions are enables, locks, commands, and what says where a sink's trace lies.
check "ETMv4, TMC, STM and CTI" \
	restored '^(etm. (4|300)|et[fr] (20|28)|.*cti. (10|18|1c)|tpiu 304)$' --cpus 2 juno <<'END'
cst record -o a.cst --function main --cycles --markers --branch-broadcast -- cases tiny
cst record -o a.cst --strobe 1000/4000 -- cases tiny
cst record -o a.cst --trigger plain -- cases tiny
cst record -o a.cst --range plain --stop-when-full -- cases tiny
END

check "PTM and ETB10" restored '^(ptm. (10|300)|etb (14|18|20)|tpiu 304)$' zynq7000 <<'END'
cst record -o a.cst --function main --timestamps -- cases tiny
END

check "CP Tracer 2 and TBR" \
	restored '^(MSMC1 4|etm. 300|cc-tbr (14|18|20|128)|proxy-data .*)$' --cpus 1 j721e <<'END'
cst bus record -o a.cst --probe EMIF0_INITIATOR --traced --access write -- true
END
