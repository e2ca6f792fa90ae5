#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Files beyond the limits are refused within 256 MiB, by the build without sanitizers.
# Tier: check
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$work" || exit

refused()
{
	ulimit -v 262144
	exits 1 "$1" "$plain_cst" "${@:2}"
}

# capture PERL: a .cst with a session, and then what PERL prints with chunk(TYPE, PAYLOAD).
capture()
{
	perl -MCompress::Zlib -e 'sub chunk {
			my $head = pack "a4VV", "CHNK", $_[0], length $_[1];
			$head . pack("V", crc32($head . $_[1])) . $_[1] }
		print pack "a8VV", "CSTTRACE", 1, 1;' \
		-e 'print chunk(1, q({"sources": []}));' -e "$1" >large.cst
}

capture 'print chunk(1, "[" . "{}," x 300000 . "{}]")'
check "a description with too many objects" refused 'a description beyond' report large.cst
capture 'print chunk(1, q({"sources": [], "a": ") . "a" x 2e6 . q("}))'
check "or too many bytes" refused 'a description beyond' report large.cst
capture 'print pack("a4VVV", "CHNK", 3, 4e6, 0) x 5e5'
check "headers that would each have megabytes summed" refused 'false chunks' report large.cst
# A zstd frame that announces 512 MiB.
capture 'print chunk(4, pack("VCV", 0xfd2fb528, 0xa0, 1 << 29))'
check "code that unpacks beyond all proportion" refused 'code that unpacks' report large.cst

# Each block of zstd repeats one byte 128 Ki times, and 8 of those bytes are a record's header.
perl -e 'my $blocks = pack("VCC", 0xfd2fb528, 0, 0x38) . pack("vCC", 2, 0x10, 8) x 16000;
	print pack("a8Q", "PERFILE2", 16), pack("Vvv", 81, 0, 8 + length $blocks), $blocks' >large.data
check "a perf.data that unpacks beyond all proportion" refused 'unpacks to more than the limit' report large.data

seq -f '[part%.0f]' 30000 >large.ini
check "a board file with too many lines" \
	refused 'large.ini:20001: the limit' topology show ./large.ini
head -c 64 /dev/zero >dump.bin
head -n 1000 <(yes "; $(seq -s '' 1000)") >large.ini
check "a layout file with too many bytes" \
	refused 'large.ini:[0-9]+: the limit' bus report dump.bin --board j721e --layout large.ini

mkdir snapshot && : >snapshot/empty.ini
printf '%s\n' '[trace_buffers]' 'buffers=' '[trace]' 'metadata=snapshot.ini' '[device_list]' \
	"$(seq -f 'd%.0f=empty.ini' 2000)" >snapshot/snapshot.ini
check "a snapshot with too many devices" refused 'the limit is 1024 devices' report snapshot

{ echo 'Master,Master Name,Data Message,Global Timestamp,Total Bytes' && echo '"' && seq 100000; } >large.csv
check "a row of CSV that does not end" refused 'large.csv:[0-9]+: the limit for a row' bus report large.csv
