#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Each kernel, or those named, is what its name says and can take a module.
# shellcheck disable=SC2016 # The guest's shell expands these.
# shellcheck source=/dev/null
. "$(dirname "$0")/lib.bash"

# What "uname -rv" must match.
declare -A VERSIONS=(
	[5.10]='^5\.10\.' [rt]='^6\.12\..*PREEMPT_RT' [newest]='^([7-9]|[1-9][0-9])\.'
	[plain]=' PREEMPT ' [debug]=' PREEMPT ' [rt-debug]=PREEMPT_RT
)

# link KERNEL SYMBOL: build a module that needs SYMBOL.
link() {
	local headers target=(ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-)

	[[ $1 != keystone ]] || target=(ARCH=arm CROSS_COMPILE=arm-linux-gnueabihf-)
	headers=$("$TESTS/../setup" headers "$1") || return
	rm -rf module && mkdir module
	echo 'obj-m := needs.o' >module/Kbuild
	cat >module/needs.c <<-END
		#include <linux/module.h>
		extern char symbol[] asm("$2");
		void *needed = symbol;
		MODULE_DESCRIPTION("Needs one symbol");
		MODULE_LICENSE("GPL");
	END
	MAKEFLAGS='' make -s -C "$headers" M="$PWD/module" "${target[@]}" "${3:-modules}"
}

# refuses KERNEL SYMBOL
refuses() {
	! link "$@" 2>refusal && grep "$2.*undefined\|undefined.*$2" refusal
}

boots() {
	board --kernel "$1" --cpus 2 --log log hikey960 -- sh -c '
		insmod module/needs.ko && uname -rv >version &&
		sqlite3 :memory: "select 6 * 7" >answer &&
		cp spin /tmp && vboardctl log on &&
		taskset 2 sh -c "echo \$\$ >thread; exec /tmp/spin 100000"' &&
		grep -E "${VERSIONS[$1]}" version && equal "$(<answer)" 42
}

names_the_thread() {
	between 100000 120000 "$(grep -c "^B 1 $(<thread) 0 " log)"
}

kernels=("$@")
(($#)) || kernels=(5.10 rt newest plain debug rt-debug keystone minimal)
provide spin
for kernel in "${kernels[@]}"; do
	if [[ $kernel == minimal ]]; then
		check "minimal: a module compiles" link minimal jiffies needs.o
		continue
	fi
	check "$kernel: an unexported symbol does not link" refuses "$kernel" kernel_clone
	check "$kernel: an exported one does" link "$kernel" perf_pmu_register
	if [[ $kernel == keystone ]]; then
		check "keystone: the AMBA bus does not" refuses keystone amba_bustype
		continue
	fi
	check "$kernel: it boots, loads the module and runs sqlite3" boots "$kernel"
	check "$kernel: the log names the thread" names_the_thread
done
finish
