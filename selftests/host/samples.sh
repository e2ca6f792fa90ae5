#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Captures from silicon and from Arm's models, against their expected results.
# Tier: check
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
need_samples

row_matches()
{
	local dir=$samples/coresight/$capture field got

	got=$("$cst" extract "$dir" --id "$id" --buffer "$buffer" | sha256sum)
	same "${got%% *}" "$sha256"

	"$cst" decode "$dir" --summary --json >"$work/summary"
	for field in bytes protocol exceptions timestamps stm_data_packets; do
		[[ ${!field} == - ]] && continue
		got=$(jq -r --arg buffer "$buffer" --argjson id $((id)) \
			".streams[] | select(.buffer == \$buffer and .trace_id == \$id) | .$field" \
			"$work/summary")
		same "$field $got" "$field ${!field}"
	done
}

# shellcheck disable=SC2034 # row_matches reads the fields by name
while IFS=$'\t' read -r capture buffer _ id protocol bytes sha256 _ _ \
	exceptions timestamps stm_data_packets _; do
	[[ $id == 0x* ]] && check "$capture $buffer $id" row_matches
done <"$samples/coresight/EXPECTED.tsv"

missing_image_is_named()
{
	exits 1 'kernel_dump.bin' "$cst" report "$samples/coresight/juno_r1_1"
	has "$work/err" 'no image [0-9]+ times, first at 0xffffffc'
}
check "a missing image is named, and an empty report fails" missing_image_is_named

stale_ram_is_not_decoded()
{
	same "$(json '[.losses[].cause] | join(" ")' decode \
		"$samples/coresight/am243x-zephyr" --summary)" stale
}
check "a dump that ends in stale RAM says where" stale_ram_is_not_decoded

overflow_is_a_loss()
{
	same "$(json '[.losses[] | .cause + " " + .bytes] | unique[]' decode \
		"$samples/coresight/juno-uname-002" --summary)" "overflow unknown"
}
check "an overflow on silicon is a loss of unknown size" overflow_is_a_loss

buffer_is_chosen()
{
	local sample=$samples/coresight/a64-linux-fib name

	exits 1 'several buffers have ID 0x10; name one with --buffer' "$cst" extract "$sample" --id 0x10
	for name in $(json '.streams[] | select(.trace_id == 16) | .buffer' decode --summary "$sample"); do
		"$cst" extract "$sample" --id 0x10 --buffer "$name" | sha256sum
	done >"$work/sums"
	(($(sort -u "$work/sums" | wc -l) > 1))
}
check "extract asks which of several buffers, and takes the answer" buffer_is_chosen
