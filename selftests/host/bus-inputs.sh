#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The bus commands on files as people save them, and on wrong ones.
# Tier: check
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$work" || exit

cat >guide.csv <<'END'
Master,Master Name,Data Message,Global Timestamp,Total Bytes
0x20,EMIF0_INITIATOR,Throughput statistics per 0xffff clock cycles,0x000000018AC13A40,0x00009900
END
cat >tracer.csv <<'END'
Time:long,Master ID:ubyte,Domain:string,Class:string,Data:ulong,Trace Status:string,
"100","","","","","Start of trace",
"101","230","","","2231370528","",
"102","230","","","2768242240","",
"500","128","DDR","Bus Contention(%) = Accumulated wait time / Sliding Time Window","9","",
"500","128","DDR","Throughput Counter0","1200","",
"500","128","DDR","Throughput Counter1","2400","",
"500","128","DDR","Total Wait Time Counter","300","",
"500","128","DDR","Total Granted Counter","100","",
END

rate_of_the_guide()
{
	"$cst" bus report guide.csv --clock 1GHz >out
	has out ' 597\.7  MB/s'
	exits 0 'rates need --clock' "$cst" bus report guide.csv
}
check "0x9900 bytes in 0xffff cycles at 1 GHz are 597.7 MB/s" rate_of_the_guide

# same_result COMMAND...: of tracer.csv after it has passed through COMMAND.
same_result()
{
	"$@" <tracer.csv >saved.csv
	same "$(json '.probes[] | "\(.name) \(.windows) \(.bytes) \(.throughput_percent | floor)"' \
		bus report saved.csv)" "DDR 2 2000 50"
}
check "TI's CSV" same_result cat
check "with CRLF and a byte-order mark" same_result sed '1s/^/\xef\xbb\xbf/; s/$/\r/'
check "with semicolons and no quotes" same_result sed 's/,/;/g; s/"//g'
check "with tabs, in upper case" same_result tr 'a-z,' 'A-Z\t'
check "with a title and empty rows" same_result sed '1s/^/My run,,\n\n/; 6s/$/\n,,,\n/'
check "with formatted numbers" same_result \
	sed 's/2231370528/2,231,370,528/; s/2768242240/2.76824224000E+09/; s/"1200/&.0/; s/"2400/"2.400/'

metrics_without_counts()
{
	local what='Bus Throughput(MBytes/s) = ThroughPutCounter1 / Sliding Time Window'
	local list='[.probes[] | "\(.name) \(.windows) \(.bytes) \(.versus_mb_per_s | round)"] | sort | join(", ")'

	printf '"%s","128","L2_0","%s","%s","",\n' 1000 "$what" 60 131000 "$what" 80 >metrics
	cat <(head -n 1 tracer.csv) metrics >metrics.csv
	same "$(json "$list" bus report metrics.csv)" "L2_0 2 null 70"
	cat tracer.csv metrics >mixed.csv
	same "$(json "$list" bus report mixed.csv)" "DDR 2 2000 15, L2_0 2 null 70"
}
check "a tracer that has metrics and no counts is kept, beside others too" metrics_without_counts

sed 's/"1200"/"1.000"/' tracer.csv >ambiguous.csv
check "a number that may be one or a thousand is refused" \
	exits 1 'ambiguous.csv:6: "1.000"' "$cst" bus report ambiguous.csv
sed 's/2231370528/2.23137E+09/' tracer.csv >rounded.csv
check "a number that a spreadsheet has rounded is refused" \
	exits 1 'rounded.csv:3: "2.23137E\+09" .* spreadsheet' "$cst" bus report rounded.csv
sed '/"1200"/ { s/"1200".*/"12/; q }' tracer.csv >unclosed.csv
check "so is a file that is cut inside a cell" \
	exits 1 'unclosed.csv:6: a quotation mark is never closed' "$cst" bus report unclosed.csv
sed 1d tracer.csv >headless.csv
check "so is a file without headings" exits 1 'no row has the headings' "$cst" bus report headless.csv

head -c 4096 /dev/zero >dump.bin
check "a dump needs a description" exits 1 '--board, --dcm or --like' "$cst" bus report dump.bin
check "an empty dump is no success" exits 1 'no message' "$cst" bus report dump.bin --board j721e
printf '\x81%014d\x00' 0 >unsynced.bin
check "a stream with no sync point says so" \
	exits 1 'no message' "$cst" bus report unsynced.bin --board j721e
check "with its size and ID" has "$work/out" '14 bytes for ID 0x40, no sync point'
printf 'CPT2_32=MASTERNAME;1;x\nSTM_ATB_Id=48\n' >dump.dcm
check "a malformed .dcm has its line named" exits 1 'dump.dcm:1: expected' "$cst" bus report dump.bin

text_stays_text()
{
	sed 's/EMIF0_INITIATOR/"=HYPERLINK(""x"")"/' guide.csv >formula.csv
	"$cst" export formula.csv --format csv -o out.csv
	has out.csv ",\"'=HYPERLINK\\(\"\"x\"\"\\)\","
}
check "a name stays text in a spreadsheet" text_stays_text

sed '2 { p; s/0x000000018/0x7fffffff8/ }' guide.csv >ages.csv
check "a time beyond 64 bits of nanoseconds is exported" \
	"$cst" export ages.csv --timestamp-clock 1Hz --format perfetto -o ages.fxt

exports_lose_nothing()
{
	cp guide.csv kept.csv
	exits 1 'is the input' "$cst" export kept.csv --format csv -o ./kept.csv
	exits 1 'no row has' "$cst" export headless.csv --format html -o kept.csv
	exits 1 'only a recording with --traced' "$cst" export guide.csv --format ti -o kept.csv
	cmp guide.csv kept.csv
	exits 1 'No space' "$cst" export guide.csv --format html -o /dev/full
	exits 2 'takes autofdo, .* or ti' "$cst" export guide.csv --format tdf -o kept.csv
}
check "an export that fails leaves the earlier file" exports_lose_nothing

# layout_refused PATTERN LINE...
layout_refused()
{
	printf '%s\n' '[layout]' 'device = cptracer2' "${@:2}" >layout.ini
	exits 1 "$1" "$cst" bus report guide.csv --layout layout.ini
}
check "a layout's value may be quoted, and have a comment" \
	layout_refused 'bytes lies outside' '[throughput]' 'words = "8" # bits' 'bytes = 0:8:0'
check "a layout's unknown entry gets the nearest" \
	layout_refused 'layout.ini:4.*"max_wiat"; the nearest are max_wait' '[latency]' 'max_wiat = 0:1:0'
check "and its unknown section" layout_refused '"througput"; the nearest are throughput' '[througput]' 'words = 8'
check "a malformed position" layout_refused 'layout.ini:4: bytes: the higher bit' '[throughput]' 'bytes = 0:0:7'
check "a field outside its message" \
	layout_refused 'bytes lies outside' '[throughput]' 'words = 8' 'bytes = 1:7:0'
check "an entry that is there twice" layout_refused 'twice' '[latency]' 'words = 8' 'WORDS = 16'
check "a later version" layout_refused 'needs a newer cst' 'version = 2'
sed -i '$d' layout.ini
check "the other generation's layout" \
	exits 1 'the probes are cptracer1' "$cst" bus report tracer.csv --layout layout.ini

# listed BOARD COUNT NAME ID
listed()
{
	same "$(json '.probes | length' bus list --board "$1")" "$2"
	same "$(json ".probes[] | select(.name == \"$3\") | .id" bus list --board "$1")" "$4"
	"$cst" bus list --board "$1" >out
	has out "^  $3 "
	has out 'mb_per_s +bandwidth'
}
check "bus list: AM65x" listed am65x 19 EMIF0_INITIATOR 192
check "bus list: J721E" listed j721e 49 NAV_DDR_0 105
check "bus list: J784S4" listed j784s4 103 EMIF2_INITIATOR 63
check "bus list: J722S" listed j722s 22 DDR_NRT 228
check "bus list: 66AK2H" listed k2h 32 QM 23
check "bus list: C6678" listed c6678 17 DDR 5

other_k3_chips()
{
	local board

	for board in j7200 j721s2 am62x am62a am62p am64x; do
		same "$(json '[.components[].kind] | unique | contains(["etm4", "ti-ddr", "ti-tbr"])' \
			topology show $board)" true
		"$cst" bus list --board $board | has /dev/stdin '^  DDRSS0 '
	done
}
check "the other K3 chips have trace units, a TBR and a DDR controller" other_k3_chips
check "a board without probes says so" exits 1 'no bus probes' "$cst" bus list --board hikey960
check "a probe's address follows from its port" test "$(json \
	'.components[] | select(.name == "CSI9_TARGET") | .address' topology show j721e)" = 0x4c301aa000

printf '[a]\nkind = ti-tbr\naddress = 0x1000\npower = tisci\n' >board.ini
check "a malformed property has its line named" \
	exits 1 'board.ini:4: power: expected tisci:DEVICE' "$cst" topology show board.ini
