#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The samples as users have them: perf.data, and raw dumps with nothing beside them.
# Tier: check
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
need_samples
cd "$work" || exit
samples=$samples/coresight

lists_packets()
{
	"$cst" decode --packets "$1" >listing
	has listing '^0x[0-9a-f]{2} '
}
for input in "$samples"/*/snapshot.ini "$samples"/perf-{fvp-ete-small,pixel5-user}/perf.data \
	"$samples"/a55-test-tpiu/{tpiu,DSTREAM_0}.bin; do
	input=${input%/snapshot.ini}
	check "${input#"$samples"/} opens" lists_packets "$input"
done
check "a perf.data without its trace says so" exits 1 'its recorder did not write it' \
	"$cst" decode "$samples/perf-pixel7pro-no-aux/perf.data"

# gives_stream SAMPLE ID FILE OPTION...
gives_stream()
{
	same "$("$cst" extract "$3" --id "$2" "${@:4}" | sha256sum | cut -c -64)" \
		"$(awk -F '\t' -v name="$1" -v id="$2" '$1 == name && $4 == id { print $7; exit }' "$samples/EXPECTED.tsv")"
}

# Each is given only its protocol, and only where the manual says that it needs it.
while IFS=$'\t' read -r sample _ file id protocol _; do
	[[ $id == 0x* && $protocol != - && $sample != "${last:-}" ]] || continue
	last=$sample options=()
	[[ $protocol == @(ETMv4|STM) ]] || options=(--protocol "$protocol")
	cp -f "$samples/$sample/$file" dump.bin
	check "$sample/$file alone ${options[*]}" gives_stream "$sample" "$id" dump.bin "${options[@]}"
done <"$samples/EXPECTED.tsv"

while read -r sample file id options; do
	cp -f "$samples/$sample/$file" dump.bin
	# shellcheck disable=SC2086 # The options are words.
	check "$sample/$file alone $options" gives_stream "$sample" "$id" dump.bin $options
done <<-'END'
	a55-test-tpiu DSTREAM_0.bin 0x01
	perf-pixel5-user perf.data 0x1e
	perf-fvp-ete-small perf.data 0x10
	stm32f105-swo trace.bin 0x02 --protocol ETMv3 --core Cortex-M3
END

# reads_as_described SAMPLE FILE ID OPTION...: the packets are those that the true registers give.
reads_as_described()
{
	cp -f "$samples/$1/$2" dump.bin
	cmp <("$cst" decode --packets dump.bin --id "$3" "${@:4}" | grep "^$3") \
		<("$cst" decode --packets "$samples/$1" | grep "^$3")
}
check "an ETMv3's cycle counts are recognised" reads_as_described TC2 cstrace.bin 0x10 --protocol etm3
check "and a PTM's" reads_as_described TC2 cstrace.bin 0x13 --protocol ptm
check "with the wrong registers, a PTM's invalid packets are a loss" \
	same "$(json '[.losses[].cause] | unique[]' decode --summary dump.bin --protocol ptm --id 0x13 --reg ETMCR=0)" bad_trace
check "and no cycle counts are imagined" reads_as_described am243x-freertos trace.bin 0x10 --protocol etm3 --core Cortex-R5

starts_anywhere()
{
	local skipped

	"$cst" extract "$samples/$1" --id "$3" | tail -c 2000 >wanted
	for skipped in 1 2 7 12; do
		tail -c +$((skipped + 1)) "$samples/$1/$2" >cut.bin
		"$cst" extract cut.bin --id "$3" "${@:4}" | tail -c 2000 | cmp - wanted
	done
}
check "ETMv4 frames that begin in the middle of one" starts_anywhere juno-uname-002 trace.bin 0x16
check "the same of ETMv3" starts_anywhere TC2 cstrace.bin 0x10 --protocol etm3
check "and of a TPIU" starts_anywhere a55-test-tpiu tpiu.bin 0x01

alike_are_asked_about()
{
	cp "$samples/TC2/cstrace.bin" dump.bin
	exits 1 'say which with --protocol' "$cst" decode dump.bin
}
check "a protocol that cannot be told is asked for" alike_are_asked_about

stale_end()
{
	cp "$samples"/am243x-zephyr/*.bin dump.bin
	same "$(json '[.losses[].cause] | join(" ")' decode --summary dump.bin --protocol etm3 --core Cortex-R5)" stale
	same "$(json '.decoded | .damaged > 0 and .no_source > 20000' decode --summary "$samples/am243x-zephyr")" true
	same "$(json '[.streams[] | select(.decoded).buffer] | unique | join(" ")' decode --summary "$samples/juno_r1_1")" "ETB_0 ETB_1"
}
check "stale RAM ends one stream, and the others go on" stale_end

# A sync, two writes, a local timestamp, a PC sample, an exception, an overflow, a write.
itm_is_decoded()
{
	printf '\0\0\0\0\0\200\001A\013\170\126\064\022\060\027\004\002\000\010\016\017\020\160\001B' >itm.bin
	same "$("$cst" decode itm.bin --protocol itm --json | jq -r 'select(.value) | "\(.text // .channel):\(.value)"' | xargs -d '\n')" \
		"0:0x41 1:0x12345678 PC sample:0x8000204 exception entered:0xf 0:0x42"
	same "$(json '[.losses[].cause] | join(" ")' decode itm.bin --protocol itm --summary)" overflow
	"$cst" decode "$samples/cortexm-itm-raw" | has /dev/stdin 'PC sample, unit 0: 0x8000204'
	same "$(json '.losses | map(select(.cause == "bad_trace")) | length < 3' decode "$samples/cortexm-itm-raw" --summary)" true
}
check "ITM and DWT packets" itm_is_decoded

unknown_core()
{
	cp -r "$samples/juno_r1_1" odd
	chmod -R u+w odd
	sed -i 's/Cortex-A5[37]/Dragon-9/' odd/*.ini
	exits 0 'the core "Dragon-9" is unknown' "$cst" decode odd --summary
	same "$(grep -c Dragon err)" 1
}
check "an unknown core is reported once, and costs nothing" unknown_core
