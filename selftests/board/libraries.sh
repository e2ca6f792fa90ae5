#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# An application records a region of itself and reads it back, with no command involved.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

rows=$(watched "$build/clients/rows")

cat >region.sh <<'END'
cst topology apply
vboardctl mark region
try region env LD_PRELOAD=./log-region.so record-region
END

# boot_with COMPILER OPTION...
boot_with()
{
	"$1" -O2 -Wall -Werror -shared -fPIC -o log-region.so "$top/selftests/board/subjects/log-region.c"
	boot "${@:2}"
}

# Each call is a branch to the entry, and the log has every branch.
counts_equal_the_log()
{
	local entry

	ended region 0
	same "$(losses region)" ""
	decoded region >got
	entry=$("$plain_cst" decode --branches region.cst | awk '/ -> steps$/ { print $3; exit }')
	gaps_cover region >covered
	has region.out "^steps: $(awk -v entry="$entry" '$3 == entry' wanted | wc -l) calls, "
	has region.out '^steps: 100 calls'
	# All that was recorded is one run of the log.
	(($(wc -l <got) > 3000))
	same "$(cut -d ' ' -f 1 covered)" 0
	"$rows" branches region.cst | diff got -
}

check "the example causes no violation" boot_with aarch64-linux-gnu-gcc --cpus 2 hikey960 <region.sh
check "its counts equal the board's log, and the command reads its file" counts_equal_the_log

lines_match()
{
	local program=$top/build/guest${CST_COVERAGE:+-coverage}/root/usr/lib/cst/record-region

	"$rows" ranges region.cst within=steps image="$program" | sort -u >got
	has got 'steps .*record-region.c:'
	diff <(sed 's/.*://' got) <(cut -d ' ' -f 1 got |
		aarch64-linux-gnu-addr2line -e "$program" | sed 's/.*://; s/ .*//')
}
check "source lines agree with addr2line" lines_match

stops_early()
{
	same "$("$rows" branches region.cst stop=7 | wc -l)" 1024
}
check "a callback can stop the decode" stops_early

thorough || exit 0

starved()
{
	boot --cpus 1 --timeout 1200 hikey960 <<<'cst topology apply; try starve starve 1 record'
	ended starve 0
	cat starve.out >&3
}
check "recording survives each failed allocation" starved 3> >(sed 's/^/# /')

check "with 32 bits and a PTM, it causes no violation" \
	boot_with arm-linux-gnueabihf-gcc --set sink-bytes=1048576 zynq7000 <<'END'
. ./region.sh
try tiny cst record -o tiny.cst -- cases tiny
try long cst record -o long.cst -- cases long 3000
END
execve=11 check "and the counts equal the log" counts_equal_the_log

survives_opencsd()
{
	decoded long >wanted
	"$rows" branches long.cst together=1 | diff wanted -
	"$rows" branches long.cst crash=1 >got
	(($(wc -l <got) < $(wc -l <wanted)))
}
check "if OpenCSD's process dies, the application goes on" survives_opencsd
check "and it survives each failed allocation" "$top/build/clients/starve" 1 decode tiny.cst
