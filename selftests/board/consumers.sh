#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Exports and inline chains of a large optimised program, judged by the programs that users
# give them to. That program is cst itself.
# Tier: check-all
# shellcheck source=selftests/board/subjects-lib.sh
. "$(dirname "$0")/subjects-lib.sh"

lcov=$("$top/selftests/vboard/setup" lcov)
perfetto=$("$top/selftests/vboard/setup" perfetto)
"$top/selftests/cross" arm64 make -s -C "$top" -j"$(nproc)" BUILD=build/optimised CFLAGS="-O2 -g" build/optimised/bin/cst
cp "$top/build/optimised/bin/cst" program
cp "$top/selftests/compat/2/trace.cst" input.cst
subject requests requests -pthread -fno-ipa-icf -fno-ipa-cp -fno-ipa-sra
subject hoisted hoisted

check "recordings cause no violation" boot --cpus 2 hikey960 <<'END'
cst record -o report.cst -- ./program report input.cst --threads 1 >/dev/null 2>&1
cst record -o help.cst -- ./program help report >/dev/null 2>&1
cst record -o hoisted.cst -- ./hoisted 30 >/dev/null
cst record -o one.cst -- ./requests rehash 100 1000 2>/dev/null
cst record -o two.cst -- ./requests sleep 200 150 2>/dev/null
cst record -o many.cst -- ./requests rehash 60000 60000 2>/dev/null
END

# For each address, a line with each function, file and line from the innermost outwards.
chains_equal_addr2line()
{
	local names

	names=$(figure '[.functions[] | select(.image | test("program$")) | .symbol | select(test("^[a-z_0-9.]+$"))] | join(",")' report report.cst)
	figure '.functions[] | select(.image | test("program$")) | .instructions[] | select(.file) |
		[.address, (., .inlined_at[] | "\(.function) \(.file | sub(".*/"; "")):\(.line)")] | join(" ")' \
		annotate report.cst --function "$names" | sed -E 's/\.(constprop|isra|part|cold)[.0-9]*//g' | sort -u >ours
	cut -d ' ' -f 1 ours | aarch64-linux-gnu-addr2line -a -f -i -s -e program |
		sed -E 's/ \(discriminator.*//; s/^0x0*/@0x/; s/\.(constprop|isra|part|cold)[.0-9]*//g' | paste -s -d ' ' | tr @ '\n' | sed '1d; s/ $//' >theirs
	echo "# $(wc -l <ours) instructions, of which $(awk 'NF > 3' ours | wc -l) are inlined" >figures
	(($(awk 'NF > 5' ours | wc -l) > 1000))
	diff theirs ours
}
check "inline chains equal addr2line -i" chains_equal_addr2line
cat figures

# count_of FILE NAME: of a function.
count_of()
{
	sed -n "s/^FNDA:\([0-9]*\),$2$/\1/p" "$1"
}

lcov_takes_it()
{
	"$cst" export report.cst help.cst --format lcov --binary program -o all.info
	mkdir -p bin
	sed "s|/usr/lib/lcov|$lcov/lib/lcov|; s|/usr/share/lcov|$lcov/share/lcov|" "$lcov/bin/genhtml" >bin/genhtml
	perl bin/genhtml --version | has /dev/stdin 'version 2'
	perl bin/genhtml -q --branch-coverage -o new all.info
	genhtml -q --branch-coverage -o old all.info
}
check "lcov 2 and lcov 1 take the coverage of optimised code" lcov_takes_it

coverage_adds_up()
{
	local source=$top/selftests/board/subjects/requests.c

	"$cst" export one.cst two.cst --format lcov -o both.info
	same "$(count_of both.info handle) $(count_of both.info mix) $(count_of both.info wait_for_disk) $(count_of both.info rehash)" "300 6000 1 0"
	has both.info "^FN:$(grep -n 'void parse(' "$source" | cut -d : -f 1),parse$"
	has both.info "^DA:$(grep -n '2654435761U' "$source" | cut -d : -f 1),6000$"
	exits 2 'take several inputs' "$cst" export one.cst two.cst --format html
}
check "coverage adds up captures and inlined copies" coverage_adds_up

# Of the numbers up to 30, so many reach each line of say().
hoisted_lines_count()
{
	"$cst" export hoisted.cst --format lcov --binary hoisted -o hoisted.info
	same "$(sed -nE '/^SF:.*hoisted.c/,/^end/s/^DA:([89]|1[0-4]),//p' hoisted.info | xargs)" "30 2 28 4 24 8 16"
}
check "a statement that is marked ahead of its condition counts only when it runs" hoisted_lines_count

own_instructions()
{
	echo $(($(figure ".functions[] | select(.name == \"$1\").instructions" report one.cst) +
		$(figure ".functions[] | select(.name == \"$1\").instructions" report two.cst)))
}

pprof_takes_it()
{
	"$cst" export one.cst two.cst --format pprof -o both.pb.gz
	HOME=$work go tool pprof -top -cum -nodefraction=0 both.pb.gz >top
	same "$(awk '$NF == "parse" { print $4 }' top)" "$(own_instructions parse)"
	HOME=$work go tool pprof -top -sample_index=elapsed both.pb.gz | has /dev/stdin '^ *5(\.[0-9]+ms|[0-9]{3}\.[0-9]+us) .*nanosleep'
}
check "pprof takes a profile of two captures" pprof_takes_it

flamegraph_takes_it()
{
	"$cst" export one.cst two.cst --format folded -o both.folded
	perl "$(dpkg -L libdevel-nytprof-perl | grep -m 1 '/flamegraph.pl$')" both.folded | tr -d , >flame.svg
	has flame.svg "<title>parse \($(own_instructions parse) samples"
	has flame.svg '<title>mix(_\[i\])? '
	"$cst" export two.cst --format folded --weight elapsed -o - | has /dev/stdin 'wait_for_disk;.*nanosleep 5[0-9]{6}$'
}
check "flamegraph.pl takes folded stacks" flamegraph_takes_it

profgen_takes_it()
{
	"$cst" export one.cst two.cst --format profgen -o both.profgen
	llvm-profgen-19 --binary requests --unsymbolized-profile both.profgen --format text --output both.prof
	has both.prof '^handle:[0-9]+:300$'
	has both.prof ' parse:300'
}
check "llvm-profgen takes its profile" profgen_takes_it

# asked TRACE QUERY
asked()
{
	node "$top/selftests/board/query-perfetto.js" "$perfetto" "$1" "$2"
}

perfetto_takes_it()
{
	local errors="select name from stats where severity != 'info' and value > 0"

	"$cst" export two.cst --format perfetto -o two.fxt
	same "$(asked two.fxt "$errors")" ""
	same "$(asked two.fxt "select count(*) || ' ' || sum(dur) from slice where name = 'handle'")" \
		"$(figure '.functions[] | select(.name == "handle") | "\(.calls) \(.elapsed)"' report two.cst)"
	same "$(asked two.fxt "select distinct p.name from slice s join slice p on s.parent_id = p.id where s.name = 'mix (inlined)'")" parse
	exits 0 'of under 1000000 ns are left out' "$cst" export two.cst --format perfetto --min-duration 1ms -o long.fxt
	same "$(asked long.fxt "select name from slice where name in ('handle', 'parse', 'wait_for_disk') order by depth" | xargs)" \
		"handle wait_for_disk"
	exits 0 'calls and waits of under [0-9]+ ns are left out' "$plain_cst" export many.cst --format perfetto -o many.fxt
	same "$(asked many.fxt "$errors")" ""
	same "$(asked many.fxt "select (count(*) <= 1000100) || ' ' || sum(name = 'rehash') from slice")" "1 1"
}
check "Perfetto's trace processor takes a trace, whose size is bounded" perfetto_takes_it
