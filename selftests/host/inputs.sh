#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Board files, snapshots and command lines, good and bad.
# Tier: check
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$work" || exit

hikey960=$top/libcst/boards/hikey960.ini

shipped_board()
{
	same "$(json '"\(.components | length) \(.links | length)"' topology show hikey960)" "32 18"
	same "$(json '.components[7] | "\(.name) \(.kind) \(.address) \(.cpu)"' \
		topology show hikey960)" "etm7 etm4 0xed740000 7"
	same "$(json '.links[-2] | "\(.from) \(.from_port) \(.to) \(.to_port)"' \
		topology show hikey960)" "replicator 1 tpiu 0"
}
check "the shipped board is found by name" shipped_board

# reads_alike SED-SCRIPT
reads_alike()
{
	sed "$1" "$hikey960" >variant.ini
	cmp -s variant.ini "$hikey960" && return 1
	diff <("$cst" topology show --json "$hikey960") \
		<("$cst" topology show --json variant.ini)
}
check "a board file with CRLF" reads_alike 's/$/\r/'
check "one with a byte-order mark" reads_alike '1,3d; s/^\[board/\xef\xbb\xbf&/'
check "one in capitals" reads_alike '/=/ s/.*/\U&/'
check "one with indentation and spaces" \
	reads_alike 's/^/\t /; s/$/  /; s/:/ : /; s/\[\(.*\)\]/[ \1 ]/'
check "one with tabs for spaces" reads_alike '/=/ s/:/ : /; s/ /\t/g'
check "one with comments and blank lines" reads_alike 's/.*=.*/& ; why\n\n# more/'
check "one with colons for equals signs" reads_alike 's/ = /: /'
check "one with comments after #, also behind a heading" reads_alike 's/^;/#/; s/^[[a-z].*/& # why/'
check "one with quoted values" reads_alike 's/= \(.*\)/= "\1"/'

# rejected SED-SCRIPT PATTERN
rejected()
{
	sed "$1" "$hikey960" >bad.ini
	exits 1 "bad.ini$2" "$cst" topology show bad.ini
}
check "an unknown kind" rejected '9s/etm4/etm5/' ':9: unknown kind "etm5".* etm4'
check "an unknown key" rejected '10s/address/adress/' ':10: unknown key "adress"'
check "a missing key" rejected '11d' ':8: \[etm0\] has no "cpu"'
check "a key twice" rejected '11p' ':12: \[etm0\] has "cpu" twice'
check "a name twice" rejected 's/^\[etm1/[ETM0/' ':14: .* line 8 already'
check "an address without 0x" rejected '10s/0x//' ':10: address: "ecc40000" is not'
check "a dangling link" rejected '12s/funnel/fanel/' ':12: etm0 leads to "cluster0-fanel"'
check "a bad port" rejected '12s/:0/:x/' ':12: expected NAME or NAME:PORT'
check "a line that is no entry" rejected '10s/=//' ':10: expected'
check "a heading that is not closed" rejected '8s/]/ ; ]/' ':8: expected'
check "a semicolon within a word, which begins no comment" rejected '9s/$/;x/' ':9: unknown kind "etm4;x"'
check "a newer format" rejected 's/version = 1/version = 2/' ':5: .*newer cst'
check "a file that is not text" rejected '1s/^/\x00/' ':1: not a line of UTF-8'
check "an empty file" rejected d ' describes no component'

# One ETMv4 source whose unframed trace comes from standard input.
make_snapshot()
{
	mkdir -p snapshot
	cat >snapshot/trace.bin
	printf '%s\n' '[device_list]' device0=etm.ini device1=cpu.ini \
		'[trace]' metadata=trace.ini >snapshot/snapshot.ini
	printf '%s\n' '[trace_buffers]' buffers=b '[b]' name=ETB file=trace.bin \
		format=source_data '[source_buffers]' etm=ETB \
		'[core_trace_sources]' cpu=etm >snapshot/trace.ini
	printf '%s\n' '[device]' name=etm type=ETM4 '[regs]' TRCCONFIGR=1 \
		'TRCTRACEIDR(size:32)=0x10' 'TRCIDR0(0x078)=0x28000ea1' \
		TRCIDR2=0x488 >snapshot/etm.ini
	printf '%s\n' '[device]' name=cpu type=Cortex-A53 '[dump]' file=code.bin \
		address=0x1000 >snapshot/cpu.ini
	# nop; nop; b .-8
	printf '\x1f\x20\x03\xd5\x1f\x20\x03\xd5\xfe\xff\xff\x17' >snapshot/code.bin
}

# A-sync, Trace Info, Trace On, address 0x1000 in A64 at EL0, two taken atoms.
two_loops()
{
	printf '\0\0\0\0\0\0\0\0\0\0\0\x80\x01\x00\x04'
	printf '\x85\x00\x08\0\0\0\0\0\0\x30\xf7\xf7'
}

snapshot_with_code()
{
	two_loops | make_snapshot
	same "$(json '.streams[0] | "\(.ranges) \(.instructions)"' decode --summary snapshot)" "2 6"
	same "$(json '.functions[0].instructions' report snapshot)" 6
	"$cst" extract snapshot --id 16 | cmp - snapshot/trace.bin
}
check "a snapshot's dump is followed" snapshot_with_code

# As editors and people leave ini files.
snapshot_reads_alike()
{
	two_loops | make_snapshot
	sed -i "$1" snapshot/*.ini
	same "$(json '.functions[0].instructions' report snapshot)" 6
}

layout_reads_alike()
{
	local layout=$top/selftests/compat/1/layout.ini bus=$top/selftests/compat/1/bus.cst

	sed "$1" "$layout" >variant.ini
	diff <("$cst" bus report "$bus" --rows --layout "$layout") \
		<("$cst" bus report "$bus" --rows --layout variant.ini)
}

while IFS='|' read -r name script; do
	check "a snapshot with $name" snapshot_reads_alike "$script"
	check "a layout file with $name" layout_reads_alike "$script"
done <<-'END'
	CRLF and a byte-order mark|1s/^/\xef\xbb\xbf/; s/$/\r/
	capitals|s/^[^=]*/\U&/
	spaces|s/^/\t /; s/$/  /; s/=/ = /; s/,/ , /g
	comments and blank lines|s/.*=.*/& ; why\n\n# more/
END

resumes_after_damage()
{
	{ two_loops && printf '\0\0\x55\x55' && two_loops; } | make_snapshot
	same "$(json '"\(.streams[0].ranges) \([.losses[].cause])"' decode --summary snapshot)" \
		'4 ["bad_trace"]'
	same "$("$cst" decode snapshot | grep -c '^-- gap')" 1
}
check "decoding resumes at the sync point after damage" resumes_after_damage

no_sync_point_fails()
{
	local command

	head -c 300 /dev/zero | tr '\0' '\367' | make_snapshot
	for command in decode report "decode --summary --json"; do
		# shellcheck disable=SC2086 # the command has options
		exits 1 '300 bytes for ID 0x10, no sync point' "$cst" $command snapshot
	done
	make_snapshot </dev/null
	exits 1 'holds no trace' "$cst" decode snapshot
}
check "bytes without a sync point are named, and fail" no_sync_point_fails

broken_snapshots()
{
	two_loops | make_snapshot
	sed -i /TRCIDR2/d snapshot/etm.ini
	exits 1 'etm: decoding needs its register TRCIDR2' "$cst" decode snapshot
	rm snapshot/trace.bin
	exits 1 'trace.ini:5: trace.bin: No such file' "$cst" decode snapshot
	rm snapshot/snapshot.ini
	exits 1 'snapshot.ini: No such file' "$cst" decode snapshot
}
check "what a snapshot lacks is named" broken_snapshots

not_captures()
{
	exits 1 'No such file' "$cst" report absent.cst
	: >empty.cst
	exits 1 'is empty' "$cst" report empty.cst
	exits 1 'is no .cst capture' "$cst" report "$hikey960"
	printf 'CSTTRACE\x63\0\0\0\x63\0\0\0' >future.cst
	exits 1 'format version 99' "$cst" report future.cst
}
check "a file that is no capture is named" not_captures

wrong_usage()
{
	exits 2 'no command "frobnicate"' "$cst" frobnicate
	exits 2 'INPUT is missing' "$cst" report
	exits 2 '^cst report: unrecognized option' "$cst" report --frob x
	exits 2 'unexpected argument "y"' "$cst" report x y
	exits 2 'id goes from' "$cst" extract x --id 200
	exits 2 'PROGRAM is missing' "$cst" record -o x
	exits 2 'multiple of 1K' "$cst" record -o x --buffer 12Q -- true
	exits 2 'list like' "$cst" record -o x --cpu 3-1 -- true
	exits 2 'does not go with --start' "$cst" record -o x --start g --function f -- true
}
check "wrong usage exits with 2" wrong_usage

help_by_name()
{
	cmp <("$cst" help bus top) <("$cst" bus top --help)
	cmp <("$cst" help) <("$cst" --help)
}
check "cst help takes a command's name" help_by_name

piped_input()
{
	echo | exits 1 'a pipe or a device; save' "$cst" report /dev/stdin
	echo | exits 1 'a pipe or a device; save' "$cst" bus report /dev/stdin
	echo | exits 1 'a pipe or a device; save' "$cst" report "$top/selftests/compat/1/trace.cst" --image /dev/stdin
}
check "a pipe as input is explained" piped_input

full_output()
{
	local status=0

	CST_WANTED_STATUS=1 "$cst" topology show hikey960 >/dev/full 2>err || status=$?
	same $status 1
	has err 'cannot write'
}
check "output that cannot be written is a failure" full_output

installs()
{
	make -s -C "$top" install DESTDIR="$work/root" PREFIX=/opt/cst
	root/opt/cst/bin/cst topology show hikey960 | has /dev/stdin ' etm0 '
	gcc -Iroot/opt/cst/include "$top/libcst/examples/read-sink.c" \
		-Lroot/opt/cst/lib -lcst -o read-sink
	diff <(cd "$top/build/lib" && ls libcst*.so*) <(cd root/opt/cst/lib && ls libcst*.so*)
}
check "make install gives a command that finds its boards, and a library" installs
