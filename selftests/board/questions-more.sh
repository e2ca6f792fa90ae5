#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The same questions of a service, of sqlite3, of the kernel and of a 32-bit board; and
# finding debug information.
# Tier: check-all
# shellcheck source=selftests/board/questions-lib.sh
. "$(dirname "$0")/questions-lib.sh"

flags=(-pthread -fno-ipa-icf -fno-ipa-cp -fno-ipa-sra -fno-stack-protector)
subject requests requests "${flags[@]}"
subject crashes crashes "${flags[@]}"
aarch64-linux-gnu-objcopy --only-keep-debug crashes hidden.debug
aarch64-linux-gnu-strip -o bare crashes
aarch64-linux-gnu-objcopy --add-gnu-debuglink hidden.debug bare
{
	echo 'create table t(n integer primary key, square);'
	echo 'with recursive c(n) as (select 1 union all select n + 1 from c where n < 2000)'
	echo 'insert into t select n, n * n from c;'
	seq 2000 | sed 's/.*/select square from t where n = &;/; 1234s/where n/where +n/'
} >queries.sql

check "recordings cause no violation" boot --cpus 2 --timeout 1200 hikey960 <<'END'
cst topology apply
try sqlite cst record -o sqlite.cst --function sqlite3_step -- sqlite3 :memory: ".read queries.sql"
cp bare /tmp
try bare cst record -o bare.cst -- /tmp/bare pointer
try module cst record -o module.cst --kernel --function cst_ring_push -- sleep 0.01
touch go
try started cst record -o started.cst --function handle --slower-than 3ms --buffer 1M -- ./requests service 30000 5000
rm go
./requests service 30000 5000 &
(sleep 0.5; touch go) &
try attached cst record -o attached.cst --function handle --slower-than 3ms --lossless --pid $(pidof requests)
rm go
./requests service 30000 5000 &
(sleep 0.5; touch go) &
try unheld cst record -o unheld.cst --function handle --slower-than 3ms --pid $(pidof requests)
END

slow_query_is_found()
{
	local number

	# The first two statements make the table, and a query takes a step for its row and one for its end.
	number=$(json '[.slowest[].number | select(. > 100)][0]' calls sqlite.cst --function sqlite3_step)
	(($(json .count calls sqlite.cst --function sqlite3_step) - number == 2 * (2000 - 1234) + 1))
	same "$(json '.functions[0].name' diff sqlite.cst --function sqlite3_step --call "$number")" sqlite3VdbeExec
}
check "the one query of 2000 that scans its table, in Debian's sqlite3" slow_query_is_found

service_is_sifted()
{
	ended "$1" 0 '7 of 30001 calls were slow'
	same "$(counts "$1" handle parse)" "7 7"
	same "$(json '[.slowest[] | .finished and .off_cpu_time > 4900000] | all' calls "$1.cst" --function handle)" true
	(($(trace_bytes "$1") < 100000))
}
check "a service's slow calls, one of which spans every batch" service_is_sifted started
check "the same with --pid" service_is_sifted attached

# It may miss calls, as it does not hold the service; but then it says so.
unheld_is_honest()
{
	ended unheld 0 'calls were slow'
	(($(json '[.slowest[] | select(.finished and .off_cpu_time > 4900000)] | length' calls unheld.cst --function handle) > 0))
	[[ $(losses unheld) ]] || service_is_sifted unheld
}
check "and without --lossless" unheld_is_honest

# has_lines [OPTION]...
has_lines()
{
	same "$(json '.backtrace[0] | "\(.function):\(.line)"' crash bare.cst "$@")" "pump:$(line_of pump)"
}

debug_files_are_found()
{
	local id

	rm bare.failed
	id=$(readelf -n bare | sed -n 's/.*Build ID: //p')
	has_lines
	mkdir -p "root/usr/lib/debug/.build-id/${id:0:2}" root/usr/lib/debug/tmp "server/buildid/$id"
	mv hidden.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	same "$(json '.backtrace[0].line' crash bare.cst)" null
	has_lines --sysroot root
	mv "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" root/usr/lib/debug/tmp/bare.debug
	has_lines --sysroot root
	mv root/usr/lib/debug/tmp/bare.debug "server/buildid/$id/debuginfo"
	DEBUGINFOD_URLS=file://$work/server DEBUGINFOD_CACHE_PATH=$work/cache has_lines
}
check "debug files by link, build ID, path and debuginfod" debug_files_are_found

moved_source_is_found()
{
	mkdir -p elsewhere/subjects
	sed 's/peer->on_data();/moved();/' "$top/selftests/board/subjects/crashes.c" >elsewhere/subjects/crashes.c
	touch -d tomorrow elsewhere/subjects/crashes.c
	exits 0 'is newer than' "$cst" crash bare.cst --image crashes --source elsewhere
	has out 'moved\(\);'
}
check "sources that have moved, or changed" moved_source_is_found

module_has_lines()
{
	local release

	release=$(grep -a -m 1 -oP '"release": "\K[^"]+' module.cst)
	mkdir -p "root/lib/modules/$release/updates"
	cp "$top/build/kmod-6.12-arm64/cst.ko" "root/lib/modules/$release/updates"
	json '.functions[].instructions[0] | "\(.file) \(.text)"' annotate module.cst --function cst_ring_push \
		--sysroot root | has /dev/stdin 'kmod/ring/ring.c'
	"$cst" decode --lines module.cst --image "$top/build/kmod-6.12-arm64/cst.ko" 2>err | has /dev/stdin '^ring.c:[0-9]+ '
	lacks err 'matches nothing'
}
check "a kernel module's lines" module_has_lines

triplet=arm-linux-gnueabihf
"$top/selftests/vboard/setup" sysroot arm >/dev/null
subject crashes crashes "${flags[@]}"
subject requests requests "${flags[@]}"
check "a PTM's recordings cause no violation" boot zynq7000 <<'END'
try pointer cst record -o pointer.cst -- ./crashes pointer
try store cst record -o store.cst -- ./crashes store
try sifted cst record -o sifted.cst --function handle --slower-than 2ms -- ./requests sleep 300 100
rm pointer.failed store.failed
END
check "32 bits: a spoilt pointer" died pointer "11 0x4140" "pump:$(line_of pump)" spoil_pointer main
check "32 bits: gdb goes back to its cause" goes_back_to_the_cause pointer

check "32 bits: a bad store" died store "11 0x4140" "fill:$(line_of fill)" set_name store main
check "32 bits: slow calls" has_counts sifted "3 3" handle parse
check "32 bits: inlined calls" same "$(json '.inlined[] | select(.name == "mix").calls' report sifted.cst)" 60
