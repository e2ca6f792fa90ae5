#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A kernel at EL2, where a thread's ID is the VMID, and one with page-table isolation.
# Tier: check-all
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

# kernel_is_decoded NAME: all of it, and the program's part equals the log.
kernel_is_decoded()
{
	ended "$1" 0
	"$cst" report "$1.cst" >out 2>err
	lacks err 'no image'
	same "$(figure .decoded.share report "$1.cst") $(calls "$1" plain)" "1 1"
	has out '\[kernel\]'
}

check "KPTI causes no violation" boot --cpus 2 --set kpti=1 zynqmp <<'END'
dmesg >messages
record whole -- workload
record both --user --kernel --circular --function main -- cases tiny
END
check "the kernel does isolate its page tables" has messages 'detected: Kernel page table isolation'
check "with KPTI the branches equal the log" branches_match whole
check "and every entry to the kernel has its code" kernel_is_decoded both
check "which is the trampoline's" test "$(calls both '[trampoline]')" != ""

check "EL2 causes no violation" boot --cpus 2 --set el2=1 zynqmp <<'END'
dmesg >messages
record whole --context-id -- workload
record both --user --kernel --circular --function main -- cases tiny
cst topology clear
coresight-modprobe
try perf taskset 1 perf record -C 0 -e cs_etm/@tmc_etr0/u -o perf.data -- sh -c 'cases tiny; cases tiny'
cp /usr/lib/cst/cases .
END
check "the kernel does run at EL2" has messages 'started at EL2'
check "at EL2 the branches equal the log" branches_match whole
check "the kernel is traced there" kernel_is_decoded both

# context_ids ENGINE
context_ids()
{
	"$plain_cst" decode --engine "$1" --json whole.cst |
		jq -r '.. | .context_id? // empty' | sort -nu
}

threads_are_in_the_vmid()
{
	diff <(tids whole | sort -n) <(context_ids cst)
	diff <(tids whole | sort -n) <(context_ids opencsd)
}
check "--context-id gives the threads' IDs, to either engine" threads_are_in_the_vmid

perf_has_both_processes()
{
	ended perf 0
	same "$(json '.functions[] | select(.name == "plain") | .calls' report perf.data \
		--image cases --sysroot "$("$top/selftests/vboard/setup" sysroot)")" 2
}
check "in Linux's own perf.data, the VMID tells two processes apart" perf_has_both_processes
