#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The oldest, the newest and the real-time kernels, and some that are only built against.
# Tier: check-all
# shellcheck source=selftests/board/abi-lib.sh
. "$(dirname "$0")/abi-lib.sh"

# An old kernel's perf keeps a pointer to a task's first PMU, so the task outlives the module.
afterwards='record whole -- workload
	record small --buffer 32K -- workload
	record cpus --cpu all -- workload
	try doctor cst doctor
	cases serve &
	try attached cst record -o attached.cst --pid $! --duration 100ms
	try unloaded rmmod cst
	sleep 0.1
	touch quit
	reap
	rm quit'

for kernel in 5.10 rt rt-debug newest; do
	rm -f ./*.cst
	kselftests --kernel $kernel --timeout 2400 --cpus 4 hikey960
	for name in whole small; do
		check "$kernel, $name: the branches equal the log" branches_match $name
		check "$kernel, $name: the calls equal the program's counters" counts_match $name
	done
	check "$kernel, by CPU: the calls equal the program's counters" counts_match cpus
done

# build KERNEL ARCH [VARIABLE=VALUE]...
build()
{
	local headers

	headers=$("$top/selftests/vboard/setup" headers "$1")
	"$top/selftests/cross" "$2" make -s -C "$top" modules KERNEL_SRC="$headers" \
		KMOD_DIR="$work/$1" "${@:3}"
}

links_without_amba()
{
	build keystone arm KCFLAGS=-Werror
	arm-linux-gnueabihf-nm --undefined-only keystone/cst.ko >symbols
	has symbols perf_pmu_register
	lacks symbols amba
}
check "the module links against keystone_defconfig" links_without_amba

builds_without_perf()
{
	build minimal arm64 KCFLAGS=-Werror KBUILD_MODPOST_WARN=1
	aarch64-linux-gnu-nm --undefined-only minimal/cst.ko >symbols
	lacks symbols 'perf_|cst_'
}
check "and builds for a kernel without perf" builds_without_perf

old_kernel_is_refused()
{
	exits 2 '#error.*5\.10' build 6.12 arm64 VERSION=5 PATCHLEVEL=4
	same "$(grep -c 'error:' err)" 1
}
check "a kernel before 5.10 gets one error" old_kernel_is_refused
