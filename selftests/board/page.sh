#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The HTML page in Chromium and in Firefox. The scenarios are in ../browser.
# Tier: check-all
# shellcheck source=selftests/board/subjects-lib.sh
. "$(dirname "$0")/subjects-lib.sh"

subject requests requests -pthread -fno-ipa-icf -fno-ipa-cp -fno-ipa-sra
subject crashes crashes -pthread -fno-ipa-icf -fno-ipa-cp -fno-ipa-sra -fno-stack-protector
subject limits limits -pthread -fno-ipa-icf -fno-ipa-cp -fno-ipa-sra

check "recordings cause no violation" boot --cpus 2 hikey960 <<'END'
cst topology apply
take() { name=$1; shift; try $name cst record -o $name.cst "$@"; }
take requests --function main -- ./requests rehash 3000 2001
take sleep --function main -- ./requests sleep 100 50
take crash --function main -- ./crashes store
take wrap --circular --buffer 16K -- cases long 3000
take full --stop-when-full --buffer 16K --function main -- cases long 3000
take equal -- ./limits calls 400000
take excess -- ./limits calls 700000
take deep --function main -- ./limits depth 600
take threads -- ./limits threads 1010
vboardctl set link-rate=108
take overflow --no-stall --function main -- cases stalling 30000
END
check "the program crashes" ended crash 139

check "nor do those of a bus" boot --cpus 2 j721e <<'END'
try frames cst record -o frames.cst --function play --markers --probe ddr --access write -- frames
vboardctl layout >layout.ini
vboardctl set cpu-traffic=0
try transactions cst bus record -o transactions.cst --layout layout.ini --probe EMIF0_INITIATOR --measure transactions -- \
	sh -c 'vboardctl random EMIF0_INITIATOR count=1500 every=1000; vboardctl wait'
END

# windows COUNT NAME...: a millisecond apart, with one peak, and twenty lost halfway.
windows()
{
	awk -v count="$1" -v names="${*:2}" 'BEGIN {
		n = split(names, name, " ")
		print "Master Name,Data Message,Global Timestamp,Total Bytes,Matched Transactions"
		for (i = 0; i < count; i++) {
			if (i == count / 2) {
				print ",FIFO overflow,,,"
				i += 20
			}
			for (j = 1; j <= n; j++)
				printf "%s,Statistics per 1000000 cycles,%d,%d,%d\n", name[j], i,
					i == 777 && j == 1 ? 9000000 : 100000 * (j * 17 % 49 + 1) + i * 7919 % 10000, 100 * j
		}
	}'
}
windows 1000 P{0..8} >nine.csv
windows 400 P{0..47} >many.csv
windows 1000000 P0 >million.csv
windows 100 P0 '</script><b>x</b>' >hostile-bus.csv

# Unframed ETMv4 of a main() that calls its hostile neighbour eight times.
cat >calls.s <<'END'
	.global main
	.type main, %function
main:	bl "=<b>f</b>"
	b main
	.size main, . - main
	.type "=<b>f</b>", %function
"=<b>f</b>":
	.rept 98
	nop
	.endr
	ret
	.size "=<b>f</b>", . - "=<b>f</b>"
END
aarch64-linux-gnu-gcc -nostdlib -static -e main -Wl,-Ttext=0x10000 -o calls calls.s
{
	printf '\0\0\0\0\0\0\0\0\0\0\0\200\001\0\004\205\0\0\001\0\0\0\0\0\020'
	for _ in {1..8}; do
		printf '\367\367\225\001\367'
	done
} >calls.bin

export_pages()
{
	local file

	for file in *.cst; do
		"$cst" export "$file" --format html -o "${file%.*}.html"
	done
	for file in *.csv; do
		"$plain_cst" export "$file" --clock 1GHz --timestamp-clock 1kHz --format html -o "${file%.*}.html"
	done
	"$cst" export calls.bin --image calls --format html -o hostile.html
	"$cst" export calls.bin --image calls --format csv -o - | has /dev/stdin "^\"'=<b>f</b>\""
	lacks frames.html '(src|href)="?http'
	"$cst" bus report --rows --json transactions.cst >transactions.rows
	"$plain_cst" decode --calls --json overflow.cst | jq -s 'map(select(.type == "gap")) | .[length / 2 | floor]' >overflow.gap
}
check "the pages are exported, and need no other file" export_pages

# browse BROWSER SCENARIO...
browse()
{
	NODE_PATH=/usr/share/nodejs PAGE_CST=$plain_cst node "$top/selftests/browser/run.js" "$@"
}

while read -r -u 3 scenario what; do
	check "$what" browse chromium "$scenario"
done 3<<'END'
table the functions are the report's, and sort, filter and fit the window
outlier a function leads to its one slow call among thousands, and to its callers
span a span restricts the table and the flame graph
navigation keys, wheel and mouse zoom and pan, go back and reset
keyboard a table is reached, sorted and used without a mouse
search matches light up, and Enter goes to the next
waits time off the CPU, and inlined functions
gaps what a trace lacks is marked with its cause: at its beginning, its end and its middle
crash the crash
equalCalls the limit on calls
depth the limit on depth; far down, the tooltip and the axis stay in view
threads the limit on threads
hostileCalls the names of functions stay text
dark the system's dark mode
peak a window lies where it was measured, and leads to its row
busGap a gap in the middle of a bus recording
probes the busiest of 48 probes, in one click
hostileProbes the names of probes stay text
millionWindows a million windows
transactions one address among transactions
together calls and graphs move together, and functions have their bytes
END
check "Firefox" browse firefox table outlier span navigation search gaps peak busGap probes together
