#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What run promises to its callers.
# shellcheck disable=SC2016 # The guest's shell expands these.
# shellcheck source=/dev/null
. "$(dirname "$0")/lib.bash"

ARGUMENTS=("it's" '' 'a  b' '$HOME "*" \n' $'two\nlines' --)

small() {
	board --cpus 1 "$@"
}

passes_through() {
	head -c 300000 /dev/urandom >random
	exits 7 small testchip -- sh -c \
		'printf "[%s]" "$@" >&2; cat random; pwd >written; exit 7' \
		sh "${ARGUMENTS[@]}" >stdout 2>stderr
}

wrong_usage() {
	exits 2 board &&
		exits 2 board nonesuch -- true &&
		exits 2 board --cpus 9 hikey960 -- true &&
		exits 2 board --cpus 3 testchip -- true &&
		exits 2 board --set nonesuch=1 testchip -- true &&
		exits 2 board --set etr.stuck=IDLE testchip -- true &&
		exits 2 board testchip true
}

# fails_with TEXT ARGUMENT...
fails_with() {
	exits 125 small "${@:2}" 2>failure && grep "$1" failure
}

old_kernel_without_nodes() {
	equal "$(small --kernel 6.1 --dt none hikey960 -- sh -c '
		uname -r | cut -d. -f1,2
		ls /sys/bus/amba/devices
		vboardctl get etr.powered cluster1-etf.powered' | xargs)" \
		'6.1 fff32000.serial 1 0'
}

gated_access() {
	fails_with 'etr: unpowered: read of 0xfe0 with the clock off' \
		testchip -- devmem 0x80004fe0
}

# The fragment takes the place of a node that --dt none has removed.
fragment() {
	cat >fragment.dtsi <<-END
		&{/soc} {
			etm@80040000 {
				compatible = "arm,coresight-etm4x", "arm,primecell";
				reg = <0 0x80040000 0 0x1000>;
				clocks = <&{/clock-pclk}>;
				clock-names = "apb_pclk";
				cpu = <&{/cpus/cpu@0}>;
			};
		};
	END
	equal "$(small --dt none --dtsi fragment.dtsi testchip -- sh -c \
		'coresight-modprobe; ls /sys/bus/coresight/devices')" etm0 &&
		echo '&nonesuch { };' >fragment.dtsi &&
		exits 2 small --dtsi fragment.dtsi testchip -- true
}

compat_libraries() {
	"$TESTS/../setup" sysroot arm >/dev/null &&
		echo 'int main(void) { return sizeof(long); }' |
		arm-linux-gnueabihf-gcc -x c -o dynamic - &&
		exits 4 small --compat testchip -- ./dynamic
}

# The share is the same, but nothing else may be.
two_at_once() {
	small testchip -- echo one >first &
	small testchip -- echo two >second
	wait $! && equal "$(cat first second | xargs)" 'one two'
}

"$TESTS/../setup" all >/dev/null || exit
check "the command's status is returned" passes_through
check "standard output is the command's, byte for byte" cmp random stdout
check "arguments and standard error arrive intact" \
	equal "$(<stderr)" "$(printf '[%s]' "${ARGUMENTS[@]}")"
check "the share is the working directory" equal "$(<written)" /share
check "wrong usage" wrong_usage
check "a kernel panic fails the run" fails_with 'Kernel panic' \
	testchip -- sh -c 'echo c >/proc/sysrq-trigger'
check "a hang fails the run" fails_with 'no end after 1 s' \
	--timeout 1 testchip -- sleep 100
check "and shows where the tasks are" fails_with 'task:sleep ' \
	--timeout 15 testchip -- sleep 100
check "Linux 6.1, without device-tree nodes" old_kernel_without_nodes
check "an access without a runtime-PM reference" gated_access
check "Linux takes a fragment of device tree" fragment
check "a dynamically linked 32-bit program" compat_libraries
check "two runs at once" two_at_once
finish
