#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The HTML page in Chromium, worked with a mouse through WebDriver.
# Tier: check-all
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$work" || exit

# webdriver METHOD PATH [JSON]: prints the reply's value.
webdriver()
{
	curl -sS --fail-with-body --noproxy '*' -X "$1" ${3:+--data-binary "$3"} \
		"http://127.0.0.1:$port/session$2" | jq -r .value
}

close_browser()
{
	local status=$?

	[[ -z ${session:-} ]] || webdriver DELETE "/$session" >/dev/null
	kill "$driver"
	wait "$driver"
	(exit "$status")
	finish
}

touch driver.log
TMPDIR=$work HOME=$work chromedriver --port=0 >driver.log 2>&1 &
driver=$!
trap close_browser EXIT
for _ in {1..300}; do
	port=$(sed -n 's/.*started successfully on port \([0-9]*\).*/\1/p' driver.log)
	[[ -z $port ]] || break
	sleep 0.1
done
# No name resolves, so the page and the browser have nothing but the file.
arguments=(--headless --disable-background-networking --disable-component-update
	--disable-dev-shm-usage '--host-resolver-rules=MAP * ~NOTFOUND' "--window-size=1300,1000")
((EUID)) || arguments+=(--no-sandbox)
session=$(webdriver POST "" "$(jq -n '{ capabilities: { alwaysMatch: {
	timeouts: { script: 600000 }, "goog:loggingPrefs": { browser: "SEVERE" },
	"goog:chromeOptions": { args: $ARGS.positional } } } }' --args -- "${arguments[@]}")" | jq -r .sessionId)

# ask EXPRESSION: its value, once the page has been drawn.
ask()
{
	webdriver POST "/$session/execute/sync" "$(jq -n --arg code "$1" \
		'{ script: "return window.shown.then(model => \($code))", args: [] }')"
}

open_page()
{
	webdriver POST "/$session/url" "{\"url\": \"file://$work/$1\"}"
}

# mouse STEP...: X moves over the first graph, or $over; down and up work the button.
mouse()
{
	local y

	y=$(ask "Math.round(document.querySelector('${over:-.graph}').getBoundingClientRect().top + 60)")
	webdriver POST "/$session/actions" "$(jq -n --argjson y "$y" '{ actions: [{
		type: "pointer", id: "mouse", actions: $ARGS.positional | map(
			if . == "down" then { type: "pointerDown", button: 0 }
			elif . == "up" then { type: "pointerUp", button: 0 }
			else { type: "pointerMove", x: tonumber, y: $y } end) }] }' --args "$@")"
}

# The one span of time that all the graphs show, in milliseconds.
span()
{
	ask '[...new Set(model.graphs.map(({ graph }) =>
		Math.round(1000 * (graph.xAxisRange()[1] - graph.xAxisRange()[0]))))].join()'
}

# pixels RED GREEN BLUE: whether the first graph has about that colour.
has_pixels()
{
	ask "{ const canvas = document.querySelector('.graph canvas');
		const data = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data;
		return data.some((_, i) => i % 4 === 0 && data[i + 3] &&
			[$1, $2, $3].every((part, j) => Math.abs(data[i + j] - part) < 8)); }"
}

# windows COUNT NAME...: a millisecond apart, with one peak and one overflow.
windows()
{
	awk -v count="$1" -v names="${*:2}" 'BEGIN {
		n = split(names, name, " ")
		print "Master Name,Data Message,Global Timestamp,Total Bytes,Matched Transactions"
		for (i = 0; i < count; i++) {
			if (i == count / 2)
				print ",FIFO overflow,,,"
			for (j = 1; j <= n; j++)
				printf "%s,Statistics per 1000000 cycles,%d,%d,%d\n", name[j], i,
					i == 777 ? 9000000 : 1000000 * j + i * 7919 % 100000, 100 * j
		}
	}'
}

windows 1000 EMIF0 '</script><b>x</b>' >small.csv
"$cst" export small.csv --clock 1GHz --timestamp-clock 1kHz --format html -o small.html 2>/dev/null

page_is_drawn()
{
	open_page small.html
	same "$(ask '[...document.querySelectorAll("#graphs h2")].map(h => h.textContent).join()')" \
		"Bandwidth (MB/s),Matched transactions in a window,Average access size (bytes)"
	same "$(span)" 999
	same "$(ask 'document.querySelectorAll("#rows tr").length')" 51
	same "$(webdriver POST "/$session/se/log" '{"type": "browser"}')" "[]"
	lacks small.html '(src|href)="?http'
}
check "a graph for each metric, on one time axis, and the rows" page_is_drawn

names_stay_text()
{
	same "$(ask 'document.getElementById("legend").textContent')" 'EMIF0</script><b>x</b>'
	same "$(ask 'document.querySelectorAll("b").length')" 0
}
check "the legend has the probes' names, as text" names_stay_text

gaps_are_marked()
{
	same "$(has_pixels 214 39 40)" true
	ask 'document.getElementById("notes").textContent' | has /dev/stdin 'overflow.*EMIF0: count unknown, after 0.499'
}
check "a gap is marked, and its loss listed" gaps_are_marked

zooming()
{
	mouse 200 down 250 400 up
	(($(span) > 100 && $(span) < 250))
	same "$(has_pixels 214 39 40)" false
	ask 'document.getElementById("position").textContent' | lacks /dev/stdin '^1 to'
	mouse 300 down up down up
	same "$(span)" 999
}
check "a drag zooms every graph and the rows, and a double click resets" zooming

legend_hides()
{
	same "$(has_pixels 230 112 11)" true
	ask 'document.querySelectorAll("#legend input")[1].click()'
	same "$(has_pixels 230 112 11)" false
}
check "the legend hides a probe" legend_hides

# What keeps it usable is that its work is bounded by the pixels, not the data.
million_windows()
{
	local drawn='model.graphs[0].graph.numRows()' peak='model.graphs[0].graph.yAxisRange()[1] >= 9000'

	windows 1000000 EMIF0 >large.csv
	"$top/build/bin/cst" export large.csv --clock 1GHz --timestamp-clock 1kHz --format html -o large.html
	open_page large.html
	same "$(ask 'document.getElementById("position").textContent')" "1 to 50 of 1,000,000"
	(($(ask "$drawn") <= 2100 && $(ask 'document.querySelectorAll("*").length') < 2000))
	same "$(ask "$peak")" true
	mouse 500 down 505 520 up
	mouse 500 down 505 520 up
	(($(span) < 500 && $(ask "$drawn") > 100))
	same "$(ask "$peak")" false
	mouse 300 down up down up
	same "$(span)" 999999
}
check "a million windows: bounded work, no peak lost, and zooming to single ones" million_windows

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

trace_is_drawn()
{
	"$cst" export calls.bin --image calls --format html -o calls.html
	open_page calls.html
	same "$(webdriver POST "/$session/se/log" '{"type": "browser"}')" "[]"
	same "$(ask '[...document.querySelectorAll("#functions tr")].slice(1).map(row => row.innerText).join()' | tr '\t' ' ')" \
		"=<b>f</b> calls 8 792 792,main calls 1 16 808"
	same "$(ask 'document.getElementById("flame").boxes.map(box => box.text()).join()')" \
		"main: 808 instructions (100%),=<b>f</b>: 792 instructions (98%)"
	same "$(ask 'document.getElementById("timeline").boxes.length') $(ask 'document.querySelectorAll("b").length')" "9 0"
	"$cst" export calls.bin --image calls --format csv -o - | has /dev/stdin "^\"'=<b>f</b>\""
}
check "a timeline, a flame graph and the functions, whose names stay text" trace_is_drawn

timeline_zooms()
{
	over='#timeline' mouse 200 down 250 400 up
	(($(ask 'document.getElementById("timeline").boxes.length') <= 4))
	same "$(ask 'document.getElementById("call").textContent')" '=<b>f</b>: 99 instructions'
	over='#timeline' mouse 300 down up down up
	same "$(ask 'document.getElementById("timeline").boxes.length')" 9
}
check "a drag zooms the timeline, and a double click resets it" timeline_zooms
