#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# --function means every call, wherever and whenever the function is loaded.
# Tier: check
# shellcheck source=selftests/board/subjects-lib.sh
. "$(dirname "$0")/subjects-lib.sh"

cat >calls.script <<'END'
take() { name=$1; shift; try $name cst record -o $name.cst "$@"; }
take clones --function blend -- ./calls clones
take exec --function chore -- ./calls exec
take fork --function chore -- ./calls fork
take ranged --range chore -- ./calls fork
take excluded --exclude chore -- ./calls fork
take early --function enrol -- ./calls enrol
take replaced --function malloc -- ./calls allocate
take nested --function nested -- ./calls interrupt 200 20000
take tight --function nested --stream -- ./calls interrupt 200 20000
take plugin --function one -- ./calls plugins 3 0
take wrapped --function chore -- sh -c 'env taskset 1 ./calls chores; taskset 2 ./calls chores'
take copy --function memmove -- ./calls copy
take shapes --function 'Box<int>::area' --function 'shapes::Box<long>::area(long) const, chore' -- \
	sh -c './calls shapes; ./calls chores'
take library --range libsubject.so -- env ./calls enrol
take without --exclude libc --exclude libsubject -- ./calls enrol
take small --function chore --stop-when-full --buffer 8K -- sh -c 'cases long 3000; ./calls fork'
take misspelt --function chroe -- ./calls chores
END

raw_instructions()
{
	figure '[.streams[].instructions] | add' decode --summary "$1.cst"
}

# The program prints how often the function and its callee ran.
is_reentered()
{
	has_counts "$1" "$(cat "$1.out")" nested leaf
	(($(cut -d ' ' -f 1 "$1.out") > 5))
}

ifunc_is_followed()
{
	local count

	ended copy 0
	count=$(counts copy "$1")
	((count >= 1000 && count < 1010))
}

library_alone()
{
	has_counts library "7 0" enrol main
	same "$(figure '[.functions[].image | split("/")[-1]] | unique[]' report library.cst)" libsubject.so
	has_counts without "1 0 0" main enrol __libc_start_main
}

check_calls()
{
	check "$1: a compiler's clone" has_counts clones "1 99 0" blend blend.constprop.0 main
	check "$1: after an exec" has_counts exec "10 0" chore main
	check "$1: after an exec in a child" has_counts fork "10 0" chore main
	check "$1: --range outlasts an exec" has_counts ranged "10 0" chore main
	check "$1: so does --exclude" has_counts excluded "0 2" chore main
	check "$1: in a library's constructor" has_counts early 7 enrol
	check "$1: where a library replaces it" has_counts replaced "$(tail -n 1 replaced.out)" malloc
	check "$1: entered again by a signal handler" is_reentered nested
	check "$1: the same with little room" is_reentered tight
	check "$1: in a library that is opened later" has_counts plugin "3 300 0" one step two
	check "$1: behind sh, env and taskset" has_counts wrapped "14 0" chore main
	check "$1: several names, as C++ is written" has_counts shapes "4 2 7" \
		'shapes::Box<int>::area(int) const' 'shapes::Box<long>::area(long) const' chore
	check "$1: a library as a range" library_alone
	check "$1: the hardware keeps a small buffer for the function" has_counts small 10 chore
	check "$1: a name that never came is an error that lists the nearest" \
		ended misspelt 1 'no function "chroe"; the nearest are .*chore'
}

build_calls
cat calls.script - >all.script <<'END'
take cpus --kernel --cpu all --function __arm64_sys_sched_yield -- cases neighbours
take module --kernel --range cst -- ./calls chores
END
check "recordings cause no violation" boot --cpus 2 hikey960 <all.script
check_calls ETMv4
check "through an ifunc" ifunc_is_followed memmove
check "behind a shell, nothing but the function reaches the sink" \
	test "$(raw_instructions wrapped)" -lt 200

kernel_by_cpu()
{
	ended cpus 0
	(($(calls cpus __arm64_sys_sched_yield) >= 20))
	same "$(calls cpus __arm64_sys_clone)$(calls cpus do_page_fault)" ""
}
check "a function of the kernel, on whole CPUs" kernel_by_cpu

module_alone()
{
	ended module 0
	(($(calls module cst_slice_end) > 0))
	same "$(calls module schedule)" ""
}
check "a module as a range" module_alone

thorough || exit 0

triplet=arm-linux-gnueabihf build_calls
sed 's/--stream/--lossless/; s/--stop-when-full --buffer 8K/--circular/; s/--function memmove/--function memchr/' \
	calls.script >all.script
cat >>all.script <<'END'
for us in 165 167 169 170 171 173 175 190; do
	take storm$us --function nested -- ./calls interrupt $us 5000
done
END
check "recordings through a PTM and 4 KiB cause no violation" boot zynq7000 <all.script
check_calls PTM

# At such periods the program's timer, the tick and a grant meet in one interrupt.
timers_stay_prompt()
{
	local file

	for file in storm*.cst; do
		is_reentered "${file%.cst}"
	done
}
check "the program's own timer does not delay the watch on a small sink" timers_stay_prompt
