#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# CP Tracer 2's messages: buffers, the port, overflow, raw words and TI's files.
# Tier: check
# shellcheck source=selftests/board/bus-lib.sh
. "$(dirname "$0")/bus-lib.sh"

cat >recordings.sh <<'END'
traffic='vboardctl random $probe count=300 every=1000'
flood='vboardctl random $probe count=9000 every=300'
export probe=EMIF0_INITIATOR
measure raw "$traffic" --traced --window 20us --range 0x800000000..0x8ffffffff --filter qos=1/1
measure two "$traffic; vboardctl random CSI0_TARGET count=300" --probe $probe,CSI0_TARGET,CSI0_INITIATOR \
	--traced --window 20us
sed '/^kind = tpiu/a receiver = yes' /usr/share/cst/boards/$board.ini >receiver.ini
measure port "$traffic" --board ./receiver.ini --sink tpiu --window 20us
measure full "$flood" --measure transactions --strict
measure wrap "$flood" --measure transactions --circular
vboardctl set $probe.overflow=100
measure overflow "$traffic" --measure transactions
probe=MCU_SRAM_SLV_1
measure small "$flood" --probe $probe --measure transactions --circular
END

same_windows()
{
	rows "$2" "probe timestamp bytes matched" --layout layout.ini "${@:3}" | sort >got
	truth "$1" S 'f["complete"]' "timestamp bytes matched" | sort | diff - got
	[[ -s got ]]
}

shown_raw()
{
	ended raw 0 'shown raw; naming their fields needs the layout.s \[throughput\]'
	rows raw.cst "probe timestamp" >got
	truth raw S 'f["complete"]' timestamp | diff - got
	same "$(total raw .bytes)" null
	same "$(rows raw.cst words | grep -c '^0x')" "$(wc -l <got)"
	# The layout can come later.
	same_windows raw raw.cst
}

times_are_seconds()
{
	paste <(rows raw.cst time) <(truth raw S 'f["complete"]' end) | awk '
		NR == 1 { offset = $3 / 1e9 - $1 }
		{ error = $3 / 1e9 - $1 - offset; if (error * error > 1e-11) exit 1 }
		END { exit NR < 10 }'
}

sent()
{
	truth "$1" T 'text["fate"] == "sent"' "address routeid bytecount"
}

# keeps NAME head|tail LOSS
keeps()
{
	rows "$1.cst" "probe address routeid bytecount" --layout layout.ini >got
	same "$(bus_losses "$1" --layout layout.ini)" "$3"
	(($(wc -l <got) > 50 && $(wc -l <got) < 9000))
	"$2" -n "$(wc -l <got)" <(sent "$1") | diff - got
}

overflow_has_its_span()
{
	local first last

	rows overflow.cst "probe address routeid bytecount" --layout layout.ini | diff <(sent overflow) -
	json '.losses[] | "\(.cause) \(.probe) \(.messages) \((.to - .from) * 1e9 | floor)"' \
		bus report overflow.cst --layout layout.ini >got
	has got '^overflow EMIF0_INITIATOR unknown [0-9]+$'
	read -r _ first last < <(truth overflow O 1 "first last")
	(($(cut -d ' ' -f 4 got) >= last - first && $(cut -d ' ' -f 4 got) < last - first + 5000))
	"$cst" export overflow.cst --layout layout.ini --format csv -o - >out.csv
	has out.csv '"loss".*count unknown, after [0-9.]+ s, before [0-9.]+ s'
	same "$(rows overflow.cst after_gap --layout layout.ini | grep -c 1)" 1
}

ti_export()
{
	local window=$((20000 | 0x3ff))

	"$cst" export raw.cst --format ti -o dump.bin
	printf '%s\n' "CPT2_$master=MASTERNAME;1;$window;8;0;8;4294967295;0;0;256;0;0;0;917760;0;3" \
		STM_ATB_Id=65 STM_Buffer_Wrapped=0 STM_STP_Version=2 TWP_Protocol=1 | diff - dump.dcm
	same_windows raw dump.bin --board "$board"
	"$cst" export two.cst --format ti -o two.bin
	same "$(grep -c ^CPT2 two-64.dcm two-65.dcm | xargs)" "two-64.dcm:2 two-65.dcm:1"
}

cut_dumps()
{
	local options=(--board "$board" --measure transactions --layout layout.ini)

	"$cst" export full.cst --format ti -o whole.bin
	rows whole.bin "address routeid" "${options[@]}" >wanted
	tail -c +5004 whole.bin >cut.bin
	rows cut.bin "address routeid" "${options[@]}" >got
	same "$(($(wc -l <got) > 300))" 1
	tail -n "$(wc -l <got)" wanted | diff - got
	# As it would lie in RAM.
	cat <(tail -c 8192 whole.bin) <(head -c -8192 whole.bin) >ram.bin
	json '[.losses[].cause] | join(" ")' bus report ram.bin "${options[@]}" | has /dev/stdin seam
}

while read -r -u 3 board master seed settings; do
	name="$board, seed $seed"
	read -r -a options <<<"$settings"
	check "$name: recordings cause no violation" bus_boot --tpiu port.bin \
		--set layout-seed="$seed" --set log-transactions=1 "${options[@]}" "$board" \
		<<<"board=$board; . ./recordings.sh"
	check "$name: with the shipped layout, messages are shown raw" shown_raw
	check "$name: timestamps become seconds" times_are_seconds
	check "$name: two aggregators share a buffer" same_windows two two.cst
	check "$name: out of the TPIU" same_windows port port.bin --like port.cst
	check "$name: a full buffer keeps the beginning" keeps full head full
	check "$name: which --strict does not allow" ended full 1 'allows no loss.* full: 1'
	check "$name: a wrapped one the end" keeps wrap tail wrap
	check "$name: and so does the smallest" keeps small tail wrap
	check "$name: an overflow has its span, and no count" overflow_has_its_span
	check "$name: the dump and the .dcm for TI's decoder" ti_export
	check "$name: a cut or wrapped dump decodes from its first sync" cut_dumps
	thorough || break
done 3<<-'END'
	j721e 32 1
	am65x 192 2 --set window-plus-one=1
	j721e 32 6 --set sync-requests=0
END
