#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Programs and files of earlier releases still work. Documentation/contributing/releases.rst says
# how to add to the descriptions.
# Tier: check
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$top/selftests/compat" || exit

uapi_is_kept()
{
	./describe uapi "$@" >"$work/uapi.txt"
	diff uapi.txt "$work/uapi.txt"
}
check "the uapi's sizes, offsets and constants, with 64 bits" uapi_is_kept aarch64-linux-gnu-gcc
check "and with 32" uapi_is_kept "$top/selftests/cross" arm arm-linux-gnueabihf-gcc

library_is_kept()
{
	./describe library "$1" >"$work/$1.abi"
	abidiff "$1.abi" "$work/$1.abi"
}
check "libcst's ABI" library_is_kept libcst
thoroughly check "libcst-record's" library_is_kept libcst-record
thoroughly check "libcst-decode's" library_is_kept libcst-decode

a_break_is_seen()
{
	sed "s/\(name='CST_STP_FLAG' value=\)'1'/\1'99'/" libcst.abi >"$work/other.abi"
	if abidiff "$work/other.abi" "$work/libcst.abi" >"$work/out"; then
		false
	fi
	has "$work/out" CST_STP_FLAG
}
check "of which abidiff sees a change" a_break_is_seen

exports_match()
{
	diff <(grep -ohE '^[^ #/].*\bcst_\w+\(|^cst_\w+\(' "$top"/libcst/include/*.h | grep -v ^typedef |
		grep -oE 'cst_\w+\($' | tr -d '(' | sort) \
		<(nm -D --defined-only "$top"/build/lib/libcst*.so | sed -n 's/.* T \(\w*\)@@LIBCST_.*/\1/p' | sort)
}
check "each function of the headers is exported, with a version, and no other" exports_match

files_open()
{
	./describe files "$1" >"$work/files.txt"
	diff "$1/expected.txt" "$work/files.txt"
}
for version in [0-9]*; do
	check "the files of format $version" files_open "$version"
done
