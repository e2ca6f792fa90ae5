#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The manual builds, and the commands on its pages for tasks work.
#
# A command follows "board# " or "host$ ". The lines under it must be in its output, but
# for their numbers and spaces. ".. Tested with:" gives the options of the virtual board.
# Tier: check-all
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

check "Sphinx has no warning" make -s -C "$top" doc

has_all_names()
{
	local name

	for name in $(grep -ohE '\bCST_IOC_\w+|\bcst_\w+\(' "$top"/{uapi/linux,libcst/include}/*.h |
		tr -d '(' | sort -u); do
		grep -rqw --include='*.h.html' "$name" "$top/build/doc/html" || same "" "$name"
	done
}
check "the reference has each ioctl and function" has_all_names

# What the pages take for granted: an SDK with libcst, and dumps from elsewhere.
prepare()
{
	local name

	cp "$top"/Documentation/examples/* "$top"/libcst/examples/* .
	mkdir bin
	ln -s "$cst" bin/cst
	ln -s /usr/bin/python3 bin
	"$top/selftests/cross" arm64 make -s -C "$top" BUILD="$work/sdk" CFLAGS= \
		"$work"/sdk/lib/libcst-{record,decode}.so.1
	for name in cst-record cst-decode; do
		cat >sdk/lib$name.pc <<-END
			Name: lib$name
			Description: as it is built
			Version: 0
			Cflags: -I$top/libcst/include -I$top/uapi
			Libs: -L$work/sdk/lib -l$name -lcst -Wl,--allow-shlib-undefined,-rpath,/share/sdk/lib
		END
	done
	cp "$samples/coresight/cortexm-itm-raw/trace.bin" swo.bin
	bus_dump
}

# The C6678 has the 66AK2H's tracers, with TI's ETB and STP 1.0.
bus_dump()
{
	boot --cpus 1 --set stp1=1 --set cpu-traffic=0 k2h <<-'END'
		vboardctl layout >layout.ini
		sed '/^.tbr/,/^kind/s/ti-tbr/ti-etb/' /usr/share/cst/boards/k2h.ini >etb.ini
		cst bus record -o etb.cst --board ./etb.ini --layout layout.ini --traced --probe DDR3A \
			--window 65535 -- sh -c 'vboardctl burst DDR3A count=100; vboardctl wait'
	END
	"$cst" export etb.cst --format ti -o c6678.bin
	rm -f c6678*.dcm
}

# Writes N.sh and N.shown for each command, and prints "N PLACE" lines.
split_page()
{
	awk '!/^    / { count += shown; shown = 0 }
		continued { print >(count ".sh"); continued = /\\$/; next }
		/^    (board#|host\$) / {
			count += shown
			shown = 1
			print count + 0, substr($1, 1, length($1) - 1)
			sub(/^ *[a-z]*. /, "")
			print >(count + 0 ".sh")
			printf "" >(count + 0 ".shown")
			continued = /\\$/
			next
		}
		shown && $1 != "..." { print >(count + 0 ".shown") }' "$1"
}

blur()
{
	sed -E 's/0x[0-9a-f]+/N/g; s/\b[0-9a-f]*[0-9][0-9a-f.]*/N/g; s/\s+/ /g; s/^ | $//g' "$@"
}

run_on_board()
{
	local options

	((${#pending[@]})) || return 0
	read -r -a options < <(sed -n 's/^\.\. Tested with: //p' "$1")
	{
		[[ ${options[0]} != --bare ]] || echo coresight-modprobe
		printf 'try %s\n' "${pending[@]}"
	} | boot "${options[@]}"
	pending=()
}

page_works()
{
	local number place signal pending=()

	rm -f [0-9]*.*
	split_page "$1" >commands
	while read -r -u 3 number place; do
		if [[ $place == board ]]; then
			pending+=("$number sh -e $number.sh")
			continue
		fi
		run_on_board "$1"
		PATH=$work/bin:$PATH PKG_CONFIG_PATH=$work/sdk CC=aarch64-linux-gnu-gcc \
			PYTHONPATH=$top/build/python \
			bash -e "$number.sh" >"$number.out" 2>"$number.err" && echo 0 >"$number.status"
	done 3<commands
	run_on_board "$1"
	[[ -s commands ]]
	while read -r number _; do
		signal=$(sed -nE 's/ *cst: .* was killed by signal ([0-9]+).*/\1/p' "$number.shown")
		rm -f "$number.failed"
		if [[ $(cat "$number.status") != $((signal ? 128 + signal : 0)) ]] ||
			blur "$number.shown" | grep -vxFf <(blur "$number".{out,err}); then
			cat "$number".{sh,err,out}
			false
		fi
	done <commands
}

need_samples
check "the pages have what they need" prepare
for page in "$top"/Documentation/task-*.rst; do
	check "${page##*/}" page_works "$page"
done
