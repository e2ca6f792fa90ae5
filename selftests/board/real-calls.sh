#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Stacks and times of programs that we did not write, and on each kind of clock.
# Tier: check-all
# shellcheck source=selftests/board/calls-lib.sh
. "$(dirname "$0")/calls-lib.sh"

cat >query.sql <<'END'
create table t(n, square, text);
with recursive c(n) as (select 1 union all select n + 1 from c where n < 1500)
	insert into t select n, n * n, hex(randomblob(8)) from c;
create index by_text on t(text);
select count(*), sum(square) from t where n % 7 = 0;
select n % 3, max(square) from t group by 1;
END
cat >script.lua <<'END'
local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
local function nest(n) if n == 0 then error("deep") end; assert(not pcall(nest, n - 1)); error("again") end
local squares = coroutine.wrap(function() for i = 1, 300 do coroutine.yield(i * i) end end)
local words = {}
for i = 1, 300 do words[i] = string.format("%x", squares()) end
table.sort(words, function(a, b) return a > b end)
print(fib(16), pcall(nest, 6), table.concat(words):gsub("%d", ""):len())
END
cat >script.py <<'END'
import time
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
time.sleep(0.002)
print(fib(14), len(repr(sorted({str(n): n for n in range(300)}.items()))))
END

cat >real.script <<'END'
cst topology apply
timed sqlite -- sqlite3 :memory: ".read query.sql"
timed step --function sqlite3_step -- sqlite3 :memory: ".read query.sql"
timed lua -- lua5.4 script.lua
timed pcall --function lua_pcallk -- lua5.4 script.lua
# With a relative path it would call rawmemchr(), whose call of strlen() the log gets wrong.
timed python -- python3 -S /share/script.py
timed eval --function PyEval_EvalCode -- python3 -S script.py
END
check "recordings cause no violation" boot_timed --timeout 900 hikey960 <real.script
check "sqlite3" true_calls sqlite 100000 20
check "sqlite3, with --function" true_calls step 100000 5 part
check "lua" true_calls lua 10000 10
check "lua, with --function" true_calls pcall 10000 10 part
check "python3" true_calls python 100000 100
check "python3, with --function" true_calls eval 10000 10 part

is_split()
{
	(($(figure '[.functions[] | select(.name | test("^.python3.*\\+0x"))] | length' report python.cst) > 500))
	same "$(figure '[.functions[] | select(.name | test("^.python3[.0-9]*.$")) | .instructions] | add // 0 | . < 1000' \
		report python.cst)" true
}
check "python3's stripped code is split into functions" is_split
cat figures

# is_timed "BOARD OPTION..." TOPOLOGY-OPTION...
is_timed()
{
	local -a board

	read -ra board <<<"$1"
	boot_timed "${board[@]:1}" "${board[0]}" <<-END
		cst topology apply ${*:2}
		timed mix --function touch_pages -- ./times mix
		timed read -- ./times read
	END
	true_calls mix 2 1 part
	true_calls read 100 20
}
subject times times -fno-ipa-icf
check "a counter that the driver reads" is_timed "zynqmp --dt none"
check "the CPU's own counter" is_timed "juno --set trfcr=1"
check "a slow core" is_timed "hikey960 --set instruction-ns=8"

has_no_times()
{
	boot --cpus 1 "$@" hikey960 <<<"cst topology apply; try none cst record -o none.cst -- ./times read"
	"$cst" report none.cst >report.txt
	has report.txt '^The trace has no timestamps that advance, so there are no times'
	lacks report.txt 'own-time|elapsed'
}
check "timestamps that stay at zero are said to be none" has_no_times --set zero-timestamps=1
check "so are those that a trace unit lacks" has_no_times --set lacks=timestamps

triplet=arm-linux-gnueabihf
"$top/selftests/vboard/setup" sysroot arm >/dev/null
subject times times -fno-ipa-icf
check "a PTM, with no counter to read" is_timed zynq7000
check "an ETMv3" is_timed "zynq7000 --set etm3=1"
