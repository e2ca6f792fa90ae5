# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Building the programs in subjects/, which need flags and names of their own.
# shellcheck source=selftests/board/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# subject SOURCE OUTPUT FLAG...: for arm64, or for the triplet in $triplet.
subject()
{
	"${triplet:-aarch64-linux-gnu}-gcc" -Wall -Werror -D_GNU_SOURCE -g -O2 -o "$2" \
		"$top/selftests/board/subjects/$1.c" "${@:3}"
}

# twins PREFIX SUFFIX FLAG...
twins()
{
	subject twin "${1}one$2" -DNAME=one -DDETOUR=0 "${@:3}"
	subject twin "${1}two$2" -DNAME=two -DDETOUR=1 "${@:3}"
}

build_calls()
{
	subject library libsubject.so -shared -fPIC -fno-builtin
	# shellcheck disable=SC2016 # The loader expands it.
	subject calls calls -O3 -fno-builtin -L. -lsubject -Wl,-rpath,'$ORIGIN'
	twins lib .so -shared -fPIC
}

# counts NAME FUNCTION...: the calls of each, with 0 for none, if nothing was lost.
counts()
{
	# shellcheck disable=SC2016 # The variables are jq's.
	"$plain_cst" report --json --strict "$1.cst" | jq -r '. as $all | [$ARGS.positional[] as $name |
		[$all.functions[] | select(.name == $name) | .calls] | add // 0] | join(" ")' --args "${@:2}"
}

# has_counts NAME "CALLS..." FUNCTION...
has_counts()
{
	ended "$1" 0
	same "$(counts "$1" "${@:3}")" "$2"
}
