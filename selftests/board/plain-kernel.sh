#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A kernel with defconfig's choices, so without tracepoints, and a program from Debian.
# Tier: check-all
# shellcheck source=selftests/board/abi-lib.sh
. "$(dirname "$0")/abi-lib.sh"

cat >query.sql <<'END'
create table squares(n integer primary key, square);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 200)
	insert into squares select i, i * i from n;
select sum(square) from squares;
END
sed -n 's/^    board# cst /cst /p' "$top/README.md" >readme.sh
aarch64-linux-gnu-gcc -g -o lookups "$top/Documentation/examples/lookups.c"

afterwards='record whole -- workload
	record sqlite -- sqlite3 :memory: ".read query.sql"
	cst topology clear
	try readme sh -e readme.sh' kselftests --kernel plain hikey960
check "the branches equal the log" branches_match whole
check "the calls equal the program's counters" counts_match whole

sqlite_is_whole()
{
	ended sqlite 0
	same "$(cat sqlite.out)" 2686700
	logged sqlite "$(first_tid sqlite)" >wanted
	(($(wc -l <wanted) > 100000))
	decoded sqlite | diff wanted -
}
check "sqlite3: the branches equal the log" sqlite_is_whole

sqlite_is_reported()
{
	same "$(calls sqlite sqlite3_open_v2) $(losses sqlite)" "1 "
	"$cst" report sqlite.cst --strict | has /dev/stdin sqlite3VdbeExec
}
check "sqlite3: the report has its functions" sqlite_is_reported

readme_works()
{
	same "$(grep -c '^cst ' readme.sh)" 3
	ended readme 0
	has readme.out '^Call 731 ran the most instructions'
	has readme.out '^ +\+1 .* rehash'
	same "$(calls run handle) $(losses run)" "1000 "
}
check "the README's example works" readme_works
