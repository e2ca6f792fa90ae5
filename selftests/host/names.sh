#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A name inside a capture does not choose where an export is written.
# Tier: check
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$work" || exit

# The sink, the sources and the program all get a name that leads up.
perl -MCompress::Zlib -0777 -ne 'print substr $_, 0, 16, "";
	while (length) {
		my ($magic, $type, $bytes) = unpack "a4VV", substr $_, 0, 16, "";
		my $payload = substr $_, 0, $bytes, "";
		$payload =~ s,("(sink|name)": *"),$1../../,g if $type == 1;
		if ($type == 4) {
			open my $file, ">", "image.zst"; print $file $payload; close $file;
			$payload = `zstd -qdc image.zst | sed s,/share/,../../_, >image; zstd -c image`;
		}
		my $head = pack "a4VV", $magic, $type, length $payload;
		print $head, pack("V", crc32($head . $payload)), $payload;
	}' "$top/selftests/compat/1/trace.cst" >names.cst

stays_inside()
{
	local format

	rm -rf a && mkdir -p a/b/c/d
	for format in snapshot perf; do
		"$cst" export "$1" --format $format -o a/b/c/d/$format
	done
	same "$(find a -type f | grep -Ev '^a/b/c/d/(snapshot/[^/]*|perf|perf.images/[^/]*)$')" ""
	compgen -G 'a/b/c/d/perf.images/*program'
}

has_the_names()
{
	"$cst" decode --summary names.cst | has /dev/stdin '\.\./\.\./'
	has image '\.\./\.\./_program'
}
check "the capture has such names" has_the_names
check "those of a .cst lead nowhere" stays_inside names.cst

from_perf()
{
	"$cst" export names.cst --format perf -o names.data
	# The same file, by a way that leads up.
	perl -0777 -pi -e 's,/names\.data\.images/,/../../././a/../up/,g' names.data
	mkdir up && cp names.data.images/* up
	has names.data '/\.\./up/'
	cp up/* .
	stays_inside names.data
}
check "nor do those of a perf.data" from_perf

json_is_utf8()
{
	local name

	for name in $'\xff\xfe' $'caf\xe9' $'\xed\xa0\x80' $'\xf4\x90\x80\x80' $'\xf8\x88\x80\x80\x80' $'é"\\'; do
		"$cst" export "$top/selftests/compat/2/trace.cst" --format perf -o "$name.data"
		"$cst" report "$name.data" --json >report.json
		node -e 'JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(fs.readFileSync(0)))' <report.json
	done
	has report.json 'é'
}
check "JSON is valid whatever bytes a name has" json_is_utf8
