#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# "cst recover" after a panic, and after a watchdog's reset.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

# survive HOW BOARD...: HOW is the rest of a "cst record" that takes the board down.
survive()
{
	rm -f ./*.cst
	boot --reboots 1 "${@:2}" <<-END
		[ \$VBOARD_BOOT = 1 ] || cst record -o armed.cst --recoverable $1
		cp armed.cst copy.cst
		try recovered cst recover armed.cst --last 200
		[ -z "${further:-}" ] || try second cst recover copy.cst --last 200
		# This also takes over the links that the reset left claimed.
		try later cst record -o later.cst -- cases tiny
		[ -z "${further:-}" ] && return
		try again cst recover armed.cst
		try wrong cst recover later.cst
		try memory cst record -o memory.cst --recoverable --sink etr -- cases tiny
	END
}

# Nothing tells the next kernel that it was cst that started the counter.
further=1 left_busy=timestamps check "a panic causes no violation" \
	survive "--kernel -- sh -c 'echo c >/proc/sysrq-trigger'" --cpus 2 hikey960

shows_the_panic()
{
	ended recovered 0 '4096 bytes of trace from top-etf'
	has recovered.out ' bl .* sysrq_handle_crash'
	lacks recovered.out ' v?panic(\+|$)'
	diff recovered.out second.out
	same "$(losses armed)" wrap
	[[ $(calls armed sysrq_handle_crash) == 1 ]]
	json '"\(.triggered) \([.backtrace[].function])"' crash armed.cst | has /dev/stdin '^true .*"sysrq_handle_crash"'
}
check "the last instructions lead to the panic, and the sink can be read twice" shows_the_panic

refusals()
{
	ended again 1 'is complete'
	ended wrong 1 'was not made by "cst record --recoverable"'
	ended memory 1 'needs a buffer on the chip'
	same "$(calls later plain)" 1
}
check "what cannot be recovered is refused, and recording works again" refusals

thorough || exit 0

shows_the_end()
{
	ended recovered 0
	has recovered.out "$1"
}

check "a watchdog's reset causes no violation" \
	survive "-- vboardctl reset" testchip
check "it shows where the program was" shows_the_end 'vboardctl|main'

check "nor does one with a PTM and an ETB10" survive "--kernel --cpu all -- vboardctl reset" zynq7000
check "they show where the kernel was" shows_the_end 'mmap|fault|page'

check "nor one that clears the sink's registers" \
	survive "--kernel -- vboardctl reset" --set debug-reset=1 testchip

unordered()
{
	ended recovered 0 'not known where in its RAM the trace ends'
	[[ ! -s recovered.out ]]
	(($(json '[.functions[].instructions] | add' report armed.cst) > 500))
}
check "then the RAM is saved, and no instruction is called the last" unordered
