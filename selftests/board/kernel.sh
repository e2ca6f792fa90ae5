#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Kernel trace against the log, which needs the text as patched at run time.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

check "the recording causes no violation" boot --cpus 2 hikey960 <<'END'
cst topology apply
# The recorder's own work, and the rest of the kernel's, would flood the log.
sh -c 'vboardctl set log-kernel=1 log-from-thread=$(($$ + 1)) log=1
	exec cst record -o run.cst --user --kernel --function main -- cases tiny'
END

# Each stretch must stand in the log as it is. The driver's own switching of
# the trace unit lies between the stretches.
stretches_are_logged()
{
	"$cst" decode --branches run.cst 2>errors >listing
	lacks errors 'no image'
	has listing ' -> __arm64_sys_brk$'
	awk -v tid="$(first_tid run)" '
		NR == FNR { if ($1 == "B" && $3 == tid) truth[n++] = $5 " " $6; next }
		!/^[0-9]/ { skip = 1; next }
		{
			# The log also has each return from an exception.
			limit = skip || !total++ ? n : at + 3
			while (at < limit && truth[at] != $2 " " $3)
				at++
			if (at++ >= limit) {
				print "not next in the log:", $0
				exit 1
			}
			skip = 0
		}
		END { exit total < 1000 }' log listing
}
check "kernel branches follow the log" stretches_are_logged
