#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# libcst-decode and its Python binding against the command, and without memory.
# Tier: check
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$work" || exit

stored=$top/selftests/compat
trace=$stored/2/trace.cst
rows=$(watched "$build/clients/rows")

# totals_match INPUT [KEY=VALUE OPTION VALUE]
totals_match()
{
	json '.functions[] | "\(.name) \(.calls) \(.instructions) \(.total_instructions) \(.time) \(.total_time) \(.elapsed)"' \
		report "$1" "${@:3}" >wanted
	"$rows" totals "$1" together=1 "${@:2:1}" | diff wanted -
}
check "totals equal the report, twice and on several threads" totals_match "$trace"
check "of format 1 too" totals_match "$stored/1/trace.cst"
check "and those of a part" totals_match "$trace" within=leaf --function leaf

calls_match()
{
	"$cst" decode --calls --json "$trace" |
		jq -r 'select(.type == "enter" and .function == "leaf").time' | cat -n | xargs -n 2 >wanted
	"$rows" calls "$trace" function=leaf >got
	cut -d ' ' -f 1,2 got | diff wanted -
	lacks got 'wrong|leaf$'
}
check "a function's calls have their order, start and callers" calls_match

branches_match()
{
	"$cst" decode --branches "$trace" | awk '/^[0-9]/ { print $1, $2, $3 }' >wanted
	"$rows" branches "$trace" | diff wanted -
	same "$("$rows" ranges "$trace" | awk '{ sum += $2 } END { print sum }')" \
		"$(json '[.functions[].instructions] | add' report "$trace")"
}
check "branches and ranges equal the listing" branches_match

bus_matches()
{
	same "$("$rows" bus "$1" | awk '{ sum += $3 } END { print sum }')" \
		"$(json '[.probes[].bytes] | add' bus report "$1")"
}
check "polled windows equal the report" bus_matches "$stored/1/polled.cst"
check "transactions come too" same "$("$rows" bus "$stored/1/bus.cst" | wc -l)" \
	"$("$cst" bus report --rows "$stored/1/bus.cst" | grep -c EMIF0)"

refusals()
{
	exits 1 'nonesuch: No such file' "$rows" calls nonesuch
	exits 1 'no function "laef"; the nearest are leaf' "$rows" calls "$trace" function=laef
	exits 1 '"noon" must be a whole number' "$rows" calls "$trace" from=noon
	exits 1 'not "ETMv9"' "$rows" calls "$trace" protocol=ETMv9
	exits 1 'NAME=VALUE' "$rows" calls "$trace" register=ETMCR
	exits 1 'recording of a bus' "$rows" calls "$stored/1/bus.cst"
}
check "a failure has its cause in the error" refusals

# The helper resets its handlers and ends with _exit(), which are not the host's.
keep_quiet()
{
	local library

	for library in "$top"/build/lib/libcst-{record,decode}.so; do
		nm -D --undefined-only "$library" >symbols
		lacks symbols ' (stdout|stderr|_*f?printf(_chk)?|f?puts|exit|abort|sigaction|atexit)@'
		objdump -t "$library" | grep -E ' O \.(bss|data)\s' >variables
		lacks <(grep -vE ' (completed\.0|__dso_handle|__TMC_END__)$' variables) .
		nm -D --defined-only "$library" | grep -v ' A ' >symbols
		lacks <(grep -vE ' cst_(capture|recorder)_' symbols) .
	done
	lacks <(readelf -d "$top/build/lib/libcst-record.so") 'opencsd|capstone|libdw'
}
check "the libraries print nothing, have no variables, and export only their functions" keep_quiet

check "the Python binding" env PYTHONPATH="$top/build/python" PYTHONDONTWRITEBYTECODE=1 \
	python3 "$top/selftests/clients/binding.py" "$top/build/bin/cst" "$stored"

most=1
thoroughly eval most=0
for input in 2/trace.cst 1/bus.cst; do
	check "$input: each allocation fails in turn" "$top/build/clients/starve" $most decode "$stored/$input"
done

need_samples

# OpenCSD decodes many of these, in the helper.
losses_match()
{
	local sample

	for sample in "$samples"/coresight/{TC2,a55-test-tpiu,am243x-zephyr,juno_r1_1}; do
		json '.losses[].cause' decode --summary "$sample" 2>/dev/null >wanted
		"$rows" losses "$sample" together=1 | cut -d : -f 1 | diff wanted -
	done
}
check "losses of captures from silicon equal the summary's" losses_match
