#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# --function and the other filters.
# Tier: check-all
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

cases=$top/build/guest${CST_COVERAGE:+-coverage}/root/usr/lib/cst/cases
read -r address opcode < <(aarch64-linux-gnu-objdump -d "$cases" |
	awk '/<plain>:/ { getline; print "0x" substr($1, 1, length($1) - 1), "0x" $2 }')

check "recordings cause no violation" boot --cpus 2 hikey960 <<END
for function in plain recursive indirect tail_calling escaping; do
	record \$function --function \$function -- cases functions
done
taskset -p 1 \$\$ >/dev/null
record neighbours --function yielding -- cases neighbours
record reach --function plain --stream -- cases functions
record library --function printf -- cases tiny
record uncalled --function noise -- cases tiny
record range --range plain -- cases tiny
record exclude --exclude step --function plain -- cases tiny
record between --start recursive --stop indirect -- cases functions

cat /proc/sys/kernel/randomize_va_space >aslr
record first --function main -- demo
record second --function main -- demo
record address --function $address -- cases tiny
echo earlier >kept.cst
try opcode cst record -o kept.cst --function $opcode -- cases tiny
try header cst record -o kept.cst --function 0x40 -- cases tiny
try inside cst record -o kept.cst --function plain+4 -- cases tiny

record both --user --kernel --function yielding -- cases neighbours
record kernel --kernel -- cases tiny
record syscall --kernel --function __arm64_sys_sched_yield -- cases neighbours
END

# traced NAME FUNCTION CALLS STEPS
traced()
{
	ended "$1" 0
	same "$(calls "$1" "$2") $(calls "$1" step)" "$3 $4"
	same "$(calls "$1" noise)$(calls "$1" main)$(losses "$1")" ""
}
check "a plain function" traced plain plain 3 6
check "a recursive function" traced recursive recursive 15 15
check "one that recurs through a pointer" traced indirect indirect 15 15
check "one that ends in a tail call" traced tail_calling tail_calling 3 3
check "one that is left by longjmp" traced escaping escaping 3 3
check "the state follows the thread, not the CPU" traced neighbours yielding 1 20
check "a function in a library" traced library printf 1 ""
check "a function by its address" traced address plain 1 2

raw_instructions()
{
	json '[.streams[].instructions] | add' decode --summary "$1.cst"
}

# Nothing is trimmed: all that reached the sink is the function's.
filtered_in_hardware()
{
	same "$(raw_instructions neighbours)" \
		"$(json '[.functions[].instructions] | add' report neighbours.cst)"
	traced reach plain 3 6
	(($(raw_instructions escaping) > 100 * $(raw_instructions reach)))
}
check "the hardware traces from entry to return, or only the code that can run" filtered_in_hardware

check "a function that never ran is named" \
	exits 1 'never called noise' "$cst" report uncalled.cst

ranges_filter()
{
	same "$(json '[.functions[].name] | join(" ")' report range.cst)" plain
	same "$(calls exclude plain) $(calls exclude step)" "1 "
	"$cst" decode range.cst >listing
	same "$(grep -c '^-- filtered' listing)" 2
	lacks listing 'gap|Loss'
	same "$(calls between recursive) $(calls between noise)" "15 3"
	same "$(calls between plain)" ""
}
check "ranges, and start and stop addresses" ranges_filter

by_name_under_aslr()
{
	same "$(cat aslr)" 2
	[[ $(cat first.out) != "$(cat second.out)" ]]
	same "$(calls first main) $(calls first place_queens)" "1 153"
	same "$(calls second main) $(calls second place_queens)" "1 153"
	ended opcode 1 "$opcode is not in the executable code"
	ended header 1 "0x40 is not in the executable code"
	ended inside 1 "is inside plain"
}
check "main under ASLR by name; an opcode is refused" by_name_under_aslr

check "a wrong address runs nothing and keeps the earlier file" same "$(cat opcode.out kept.cst)" earlier

kernel_is_decoded()
{
	same "$(calls both step) $(calls both __arm64_sys_sched_yield)" "20 20"
	same "$(calls kernel __arm64_sys_exit_group) $(calls kernel main)" "1 "
	(($(calls syscall __arm64_sys_sched_yield) >= 20))
	same "$(calls syscall __arm64_sys_clone)" ""
	"$cst" report both.cst 2>errors >/dev/null
	lacks errors 'no image'
}
check "kernel mode, alone and with user mode" kernel_is_decoded
