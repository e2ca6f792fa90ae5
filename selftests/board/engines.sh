#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# cst's own decoders against OpenCSD and their plain forms, on the host and on Arm.
# Tier: check-all
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

check "recordings cause no violation" boot --cpus 2 hikey960 <<'END'
try threads cst record -o threads.cst -- workload
try options cst record -o options.cst --cycles --timestamps --return-stack --context-id -- cases long 3000
try broadcast cst record -o broadcast.cst --branch-broadcast --function main -- cases long 1000
try kernel cst record -o kernel.cst --cpu all --user --kernel --circular --buffer 256K -- cases children
vboardctl set link-rate=108
try overflow cst record -o overflow.cst --no-stall -- cases stalling 100000
vboardctl set link-rate=1600
try arm cst decode options.cst --calls --engine cst --threads 2
try wordwise wordwise
END

# elements NAME OPTION...
elements()
{
	"$plain_cst" decode "$1.cst" --json "${@:2}"
}

engines_agree()
{
	local view words

	ended "$1" 0
	elements "$1" --engine opencsd >wanted
	(($(wc -l <wanted) > 50000))
	elements "$1" --engine cst --threads 1 | cmp wanted -
	elements "$1" --engine cst --threads 5 | cmp wanted -
	# Only cst's own engine joins ranges, and takes plain calls by a short way.
	for view in report "report --by thread" "decode --summary"; do
		read -ra words <<<"$view"
		cmp <("$plain_cst" "${words[@]}" "$1.cst" --json --engine opencsd) \
			<("$plain_cst" "${words[@]}" "$1.cst" --json --engine cst)
	done
	# The sanitizers watch a view that prints little.
	"$cst" decode "$1.cst" --summary --engine cst --threads 5
}
for name in threads options broadcast kernel overflow; do
	check "$name: one thread and five give OpenCSD's elements" engines_agree "$name"
done

same_on_arm()
{
	ended arm 0
	has arm.out plain
	"$cst" decode options.cst --calls --engine opencsd | cmp arm.out -
}
check "so does the engine on Arm" same_on_arm

words_agree()
{
	has wordwise.out '^frames [0-9]{7}'
	has wordwise.out '^stp [0-9]{7}'
}

words_on_host()
{
	"$build/programs/wordwise" >wordwise.out
	words_agree
}
check "frames and STP by the word equal those by the byte: arm64" words_agree
check "the same on the host" words_on_host

rm wordwise.out
check "a 32-bit board causes no violation" boot zynq7000 <<'END'
try wordwise wordwise
try ptm cst record -o ptm.cst -- cases tiny
END
check "the same on 32-bit Arm" words_agree
check "the engine says what it cannot decode" \
	exits 1 'any protocol but ETMv4 and ETE' "$cst" report ptm.cst --engine cst
