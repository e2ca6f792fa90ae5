#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Buffers that fill and wrap, gaps, and captures that are cut or damaged.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

check "recordings cause no violation" boot --cpus 4 hikey960 <<'END'
taskset -p 2 $$ >/dev/null
record roomy --function main -- cases long 6000
record full --function main --stop-when-full --buffer 16K -- cases long 6000
record wrap --circular --buffer 2K -- cases long 1000
record tiny -- cases tiny
record last --function plain -- cases tiny
vboardctl set etm1.overflow=50000
record overflow -- cases long 1000
thorough || return 0

record full_etf --function main --stop-when-full --sink cluster0-etf -- cases long 6000
record wrap_etf --circular --sink TOP-ETF -- cases long 1000
record big --stop-when-full -- cases long 25000
for mode in circular stream; do
	try $mode cst record -o huge.cst --$mode --buffer 2G -- cases tiny
	most=$(sed -n 's/.*the most is \([0-9]*\) KiB.*/\1/p' $mode.err)
	record most_$mode --$mode --buffer "$most"K -- cases tiny
done
try fixed cst record -o fixed.cst --sink top-etf --buffer 2K -- cases tiny

try interrupted cst record -o interrupted.cst -- sh -c 'cases tiny; kill -INT $PPID; sleep 9'
try killed cst record -o killed.cst -- sh -c 'kill -KILL $PPID'
END

truth()
{
	logged "$1" "$(first_tid "$1")"
}

keeps_the_beginning()
{
	ended "$1" 0 'loss \(full\)'
	(($(trace_bytes roomy) > 10 * 16384))
	same "$(losses "$1") $(calls "$1" main)" "full 1"
	same "$(json '.losses[0].bytes' report "$1.cst")" unknown
	"$cst" decode "$1.cst" | grep -v '^[-=]' | sed -n 1p | has /dev/stdin ' main$'
	decoded "$1" >got
	(($(wc -l <got) > 10000))
	truth "$1" >wanted
	grep -A $(($(wc -l <got) - 1)) -m 1 -xF "$(head -n 1 got)" wanted | diff - got
}
check "ten times the buffer: from the entry of main, with its loss" \
	keeps_the_beginning full
thoroughly check "the same in an ETF" keeps_the_beginning full_etf

keeps_the_end()
{
	same "$(losses "$1")" wrap
	decoded "$1" >got
	(($(wc -l <got) > 200))
	truth "$1" | tail -n "$(wc -l <got)" | diff - got
}
check "a 2 KiB buffer that wrapped many times decodes" keeps_the_end wrap
thoroughly check "the same in an ETF" keeps_the_end wrap_etf

# one_gap NAME TRUTH LOSS: the log's beginning, one gap, and the log's end.
one_gap()
{
	same "$(losses "$1")" "$3"
	"$plain_cst" decode --branches "$1.cst" >listing
	same "$(grep -c '^-- gap' listing)" 1
	sed '/^-- gap/,$d' listing | grep '^[0-9]' | cut -d ' ' -f 1-3 >before
	sed '1,/^-- gap/d' listing | grep '^[0-9]' | cut -d ' ' -f 1-3 >after
	truth "$2" >wanted
	[[ -s before && -s after ]]
	head -n "$(wc -l <before)" wanted | diff - before
	tail -n "$(wc -l <after)" wanted | diff - after
	(($(cat before after | wc -l) < $(wc -l <wanted)))
}
check "an overflow is one gap, with no branch across it" \
	one_gap overflow overflow overflow

flipped_bit()
{
	local size

	size=$(stat -c %s big.cst)
	cp big.cst flipped.cst
	# The trace comes last, in chunks of 256 KiB: this is in a middle one.
	(($(trace_bytes big) > 3 * 256 * 1024))
	printf 'damage' | dd of=flipped.cst bs=1 conv=notrunc status=none \
		seek=$((size - 400 * 1024))
	one_gap flipped big damaged_file
}
thoroughly check "a damaged chunk is one gap too" flipped_bit

last_branch_arrives()
{
	diff <(truth tiny) <(decoded tiny)
	"$cst" decode last.cst | grep -v '^[-=]' | tail -n 1 |
		has /dev/stdin 'return +plain\+'
}
check "a tiny workload's last branch leaves the FIFOs" last_branch_arrives

thorough || exit 0

truncated()
{
	local size bytes

	size=$(stat -c %s big.cst)
	head -c $((size - 300 * 1024)) big.cst >cut.cst
	same "$(losses cut)" truncated
	decoded cut >got
	[[ -s got ]]
	truth big | sed -n "1,$(wc -l <got)p" | diff - got
	for bytes in 5 16 100 20000 100000; do
		head -c $bytes big.cst >cut.cst
		exits 1 truncated "$cst" report cut.cst
	done
}
check "a truncated capture gives its whole chunks, and says so" truncated

impossible_buffers()
{
	ended circular 1 'etr: no 2097152 KiB of contiguous memory.* the most is 6[0-9]{4} KiB'
	ended stream 1 'etr: no 2097152 KiB of memory.* the most is [0-9]{6} KiB'
	same "$(calls most_circular plain) $(calls most_stream plain)" "1 1"
	ended fixed 1 'top-etf: .* 4096 bytes'
	[[ ! -e huge.cst && ! -e fixed.cst ]]
}
check "a buffer that cannot be had is refused, with the largest that can" impossible_buffers

recorder_ends_early()
{
	ended interrupted 130
	same "$(calls interrupted plain)" 1
	ended killed 137
	exits 1 'recorder was killed' "$cst" report killed.cst
}
check "an interrupted recorder saves its trace; a killed one's file opens" \
	recorder_ends_early

check "recording into an ETB causes no violation" boot testchip <<'END'
record etb --circular --sink etb -- cases long 1000
END
check "a 2 KiB ETB, behind a programmable replicator" keeps_the_end etb
