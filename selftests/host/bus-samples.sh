#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Bus decoding against a KeyStone capture as TI decoded it, and against OpenCSD.
# Tier: check
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
need_samples
cd "$work" || exit
sample=$samples/cptracer1/k1_nine_tracers.csv

"$cst" bus report --rows --json --board c6678 --window 65535 --clock 1GHz "$sample" >rows

# These two print "TIME TRACER METRIC VALUE". TI cuts its values to integers.
theirs()
{
	tr -d '"' <"$sample" | awk -F , '
		$8 ~ /^Average Access Size/ { name = "average_bytes" }
		$8 ~ /Counter0 \/ Sliding/ { name = "mb_per_s" }
		$8 ~ /Counter1 \/ Sliding/ { name = "versus_mb_per_s" }
		$8 ~ /^Bus Utilization/ { name = "utilization" }
		$8 ~ /^Bus Contention/ { name = "contention_percent" }
		$8 ~ /Average Latency/ { name = "average_wait" }
		$8 ~ / = / { print $1, $7, name, $11 }' | sort
}

ours()
{
	jq -r '. as $row | to_entries[] | select(.value | type == "number") |
		"\($row.timestamp) \($row.probe) \(.key) \(.value | floor)"' rows | sort
}

metrics_equal()
{
	same "$(theirs | wc -l)" 2247
	same "$(comm -23 <(theirs) <(ours))" ""
}
check "all 2247 of TI's metrics follow from its counts" metrics_equal

raw_words_decode()
{
	head -n 10 rows | jq -r '[.probe, .bytes, .versus_bytes, .wait, .grants] | join(" ")' >got
	same "$(head -n 10 rows | jq -s '[.[] | .bytes, .versus_bytes, .wait, .grants | numbers] | length')" 36
	has got '^MSMC_2 9600 9600 600 300$'
	has got '^DDR 800 800 200 200$'
	has got '^L2_3 1252 1252 0 313$'
	same "$(wc -l <rows)" 420
}
check "the 36 words that TI left raw decode" raw_words_decode

zeros_are_suppressed()
{
	local idle

	idle=$(jq -s 'map(select([.bytes, .versus_bytes, .wait, .grants] | add == 0)) | length' rows)
	((idle > 0))
	"$cst" bus report --rows --json --suppress-zeros "$sample" >busy
	same "$(wc -l <busy)" $((420 - idle))
}
check "--suppress-zeros leaves out the idle windows" zeros_are_suppressed

wrong_clock_is_noticed()
{
	"$cst" bus report --window 65535 "$sample" 2>errors
	lacks errors spacing
	exits 0 'the spacing of its windows means a clock of 25. MHz, not 500.* and 5 more' \
		"$cst" bus report --window 32768 "$sample"
}
check "a window or clock that the timestamps contradict is pointed out" wrong_clock_is_noticed

stp_agrees()
{
	"$cst" extract "$samples/coresight/$1" --id 0x20 >stream
	"$build/unit/stp" stream >agreed
	has agreed '^[1-9][0-9]+ packets agree'
}
for name in stm_only stm_only-juno juno_r1_1; do
	check "$name: the STP decoder agrees with OpenCSD, packet for packet" stp_agrees $name
done
