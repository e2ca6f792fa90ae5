#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Each export, judged by the program that takes it.
# Tier: check-all
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

# perf and gcov keep files there.
export HOME=$work
cp "$top/selftests/programs/demo.c" queens.c
cat >>queens.c <<'END'
int never(int n)
{
	return n ? 1 : 2;
}
END
aarch64-linux-gnu-gcc -O0 -g -o plain queens.c
aarch64-linux-gnu-gcc -O0 -g --coverage -c queens.c
aarch64-linux-gnu-gcc --coverage -o counted queens.o
# AutoFDO 0.19 reads DWARF up to version 4.
aarch64-linux-gnu-gcc -O2 -gdwarf-4 -Wl,--emit-relocs -o pie queens.c
aarch64-linux-gnu-gcc -O2 -gdwarf-4 -Wl,--emit-relocs -no-pie -o fixed queens.c

check "recordings cause no violation" boot --cpus 2 --dt none hikey960 <<'END'
for program in plain pie fixed; do
	try $program cst record -o $program.cst -- ./$program
done
GCOV_PREFIX=. GCOV_PREFIX_STRIP=99 ./counted
try threads cst record -o threads.cst -- workload
try children cst record -o children.cst -- cases children
try kernel cst record -o kernel.cst --user --kernel --function main -- cases tiny
try wrapped cst record -o wrapped.cst --circular --buffer 8K -- cases functions
END
check "nor does one with a bus" boot --cpus 2 j721e <<'END'
try frames cst record -o frames.cst --function play --markers --probe ddr --access write -- frames
END
check "and nor do those of a PTM" boot --set sink-bytes=1048576 zynq7000 <<'END'
try ptm cst record -o ptm.cst -- cases functions
END
check "the boards were not built again in the new HOME" test ! -e "$HOME/.cache/cst"

totals()
{
	figure '[([.streams[].ranges] | add), ([.streams[].exceptions] | add)] | join(" ")' decode --summary "$1"
}

snapshot_counts()
{
	local buffer wanted

	wanted=$(totals "$1.cst")
	"$cst" export "$1.cst" --format snapshot -o "$1.snapshot"
	for buffer in "$1".snapshot/trace*.bin; do
		trc_pkt_lister -ss_dir "$1.snapshot" -src_name "$(basename "$buffer" .bin)" -decode_only -logstdout
	done >listed
	(($(grep -c INSTR_RANGE listed) > 1000))
	same "$(grep -c INSTR_RANGE listed) $(grep -c 'ELEM_EXCEPTION(' listed)" "$wanted"
	same "$(totals "$1.snapshot")" "$wanted"
}

# perf leaves out a branch whose target takes an exception before it runs.
perf_branches()
{
	"$cst" export "$1.cst" --format perf -o "$1.data"
	perf script -i "$1.data" --itrace=b -F ip,addr,flags 2>/dev/null |
		awk '$1 ~ /^(call|return|jcc|jmp)$/ && $NF != 0 { print $(NF - 2), $NF }' | sort >theirs
	"$plain_cst" decode --branches "$1.cst" |
		awk '/^[0-9]/ { print $2, $3 } /^-- exception/ { print "exception" }' >listing
	grep -v exception listing | sort >ours
	awk '/exception/ && last ~ / / { print last } { last = $0 }' listing | sort >interrupted
	(($(wc -l <theirs) > 1000))
	same "only perf's: $(comm -13 ours theirs)" "only perf's: "
	same "only cst's: $(comm -23 ours theirs | comm -23 - interrupted)" "only cst's: "
	(($(comm -23 ours theirs | wc -l) * 200 < $(wc -l <ours)))
}

for name in threads children kernel wrapped ptm; do
	check "snapshot of $name: trc_pkt_lister gives the same counts" snapshot_counts $name
	check "perf.data of $name: perf gives the same branches" perf_branches $name
done

perf_has_names()
{
	perf script -i threads.data --itrace=b -F comm,ip,sym 2>/dev/null | has /dev/stdin 'workload .* compare$'
	diff <(json '.functions[] | "\(.name) \(.instructions)"' report threads.data | grep -v '^\[' | sort) \
		<(json '.functions[] | "\(.name) \(.instructions)"' report threads.cst | grep -v '^\[' | sort)
}
check "perf has the symbols, and cst reads the file back" perf_has_names

lines_agree_with_gcov()
{
	"$cst" export plain.cst --format lcov --image plain -o plain.info
	sed -n 's/^DA:\(.*\),/\1 /p' plain.info | sort >ours
	aarch64-linux-gnu-gcov -t queens.c | awk -F : '$1 !~ /-/ { print $2 + 0, $1 + 0 }' | sort >theirs
	(($(wc -l <theirs) > 15))
	has theirs ' 0$'
	# gcov gives a function's first line to its name, and the line table to its brace.
	same "$(comm -13 ours theirs | cut -d ' ' -f 1 | while read -r line; do
		sed -n "${line}p" queens.c | grep -v '^[a-z].*)$' || :
	done)" ""
	same "$(comm -23 ours theirs | cut -d ' ' -f 1 | while read -r line; do
		sed -n "${line}p" queens.c | grep -vx '[{}]' || :
	done)" ""
	# Of a condition over two lines, the two name different ones.
	diff <(sed -n 's/^BRDA:.*,//p' plain.info | sed 's/-/0/' | sort) \
		<(aarch64-linux-gnu-gcov -t -j queens.c -b | jq -r '.files[].lines[].branches[].count' | sort)
	genhtml --branch-coverage -o coverage plain.info | has /dev/stdin 'functions.*3 of 4'
}
check "lcov: lines and branches agree with gcov's, and genhtml takes them" lines_agree_with_gcov
check "without source lines it says what to do" exits 1 'build with -g' \
	"$cst" export threads.cst --format lcov -o none.info

profiles_are_taken()
{
	local calls

	calls=$(calls "$1" is_safe)
	"$cst" export "$1.cst" --format autofdo -o "$1.txt"
	create_llvm_prof --profiler text --profile "$1.txt" --binary "$1" --format text --out "$1.prof"
	has "$1.prof" "^is_safe:[0-9]+:$calls$"
	"$cst" export "$1.cst" --format bolt --binary "$1" -o "$1.bolt"
	/usr/lib/llvm-16/bin/perf2bolt --pa -p "$1.bolt" -o "$1.fdata" "$1"
	has "$1.fdata" "^1 place_queens/1 [0-9a-f]+ 1 is_safe/1 0 0 $calls$"
}
check "AutoFDO and BOLT count the same calls" profiles_are_taken pie
check "and without PIE" profiles_are_taken fixed

events()
{
	"$cst" export "$1.cst" --format perfetto -o "$1.fxt"
	node "$top/selftests/board/read-fxt.js" "$1.fxt" >"$1.events"
}

perfetto_has_the_calls()
{
	events threads
	jq -r 'select(.kind == "begin") | "\(.tid) \(.name)"' threads.events >begun
	same "$(grep -c ' compare$' begun)" "$(calls threads compare)"
	same "$(cut -d ' ' -f 1 begun | sort -nu)" "$(tids threads | sort -n)"
	events wrapped
	has wrapped.events '"instant".*the buffer wrapped'
}
check "perfetto: calls nest, thread by thread, and losses show" perfetto_has_the_calls

# Only fill_frame() writes much. A window's time is that of the poll after its end.
# The program waits whenever the TBR is drained, so a burst has dips. The recorder's own
# writes, as it saves the trace, reach 70% of a burst's rate.
# shellcheck disable=SC2016 # The variables are jq's.
burst_lines_up()
{
	ended frames 0
	events frames
	jq -se 'def edges(kind): map(select(.kind == kind and .name == "fill_frame").ns);
		([edges("begin"), edges("end")] | transpose) as $fills |
		(map(select(.kind == "begin" and .name == "play"))[0].ns) as $start |
		map(select(.kind == "counter" and .ns > $start + 600000 and .ns < $fills[-1][1]) |
			{ ns, rate: .args["Bandwidth (MB/s)"] } | select(.rate)) as $windows |
		($windows | map(.rate) | max * 0.85) as $high |
		($windows | map(select(.rate > $high).ns)) as $bursts |
		($fills | length) == 3 and ($windows | length) > 4 * ($bursts | length) / 3 and
		all($bursts[]; . as $ns | any($fills[]; $ns > .[0] and $ns < .[1] + 600000)) and
		all($fills[]; . as [$from, $to] | any($bursts[]; . > $from and . < $to))' frames.events
	same "$(jq -r 'select((.kind == "begin" and .name == "fill_frame") or (.name | startswith("marker"))).name' \
		frames.events | cut -d ' ' -f 1,2 | xargs)" \
		"marker 0x1 fill_frame marker 0x2 fill_frame marker 0x3 fill_frame"
	(($(json '.probes[0].bytes' bus report frames.cst) > 3 * 4194304))
}
check "one clock: each burst of DDR writes lies under the function that made it" burst_lines_up

functions_as_csv()
{
	"$cst" export plain.cst --format csv -o - | has /dev/stdin "^\"is_safe\",\"/share/plain\",$(calls plain is_safe),"
	"$cst" export frames.cst --format functions -o - | has /dev/stdin '^"fill_frame",'
	"$cst" export frames.cst --format csv -o - | has /dev/stdin '"EMIF0_INITIATOR"'
	"$cst" export wrapped.cst --format csv -o - | has /dev/stdin ',".*the buffer wrapped'
}
check "CSV has the functions or the bus, and the losses" functions_as_csv

failure_keeps_the_old_file()
{
	local format

	for format in autofdo bolt csv html lcov perf perfetto; do
		echo earlier >kept
		exits 1 . "$cst" export plain.cst --format $format --pid 1 -o kept
		same "$(cat kept*)" earlier
	done
	exits 1 'only --cpu, --pid and --call' "$cst" export plain.cst --format snapshot --function main -o none
}
check "an export that fails leaves the earlier file" failure_keeps_the_old_file
