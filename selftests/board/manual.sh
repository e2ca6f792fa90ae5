#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The manual builds, and the commands on its pages work.
# Tier: check-all
# shellcheck source=selftests/board/manual-lib.sh
. "$(dirname "$0")/manual-lib.sh"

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

# Only a command with a prompt is run.
all_have_prompts()
{
	same "$(grep -E '^    +(cst|make|apt|insmod|selftests/\S+) [-a-z]+( -|$| \S+\.\w)' \
		"$top"/README.md "$top"/Documentation/*.rst)" ""
}
check "each command has a prompt" all_have_prompts

# What the pages take for granted: an SDK with libcst, the examples, and dumps from elsewhere.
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
	bus_dump
	for name in primes lookups server; do
		aarch64-linux-gnu-gcc -g -o $name $name.c
	done
	cp "$top/build/guest/root/usr/lib/cst/markers" .
	mkdir -p selftests/vboard
	printf '#!/bin/sh\nexec env -u CC "%s" "$@"\n' "$top/selftests/vboard/run" >selftests/vboard/run
	chmod +x selftests/vboard/run
	cp "$samples/coresight/cortexm-itm-raw/trace.bin" swo.bin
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

need_samples
check "the pages have what they need" prepare
for page in "$top"/Documentation/*.rst; do
	grep -qE '^    (board#|host\$|[#$]) ' "$page" || continue
	left_busy=
	# shellcheck disable=SC2016 # The guest expands it.
	case ${page##*/} in
	install.rst | kselftests.rst) continue ;; # They build cst, so install.sh runs them.
	task-dump.rst) before=coresight-modprobe ;;
	security.rst) before='cp /usr/bin/cst /tmp; PATH=/tmp:$PATH:/sysroot/usr/sbin' ;;
	# Nothing tells the next kernel that cst had started these.
	long-recordings.rst) before='' left_busy=$'top-funnel\ntimestamps' ;;
	*) before= ;;
	esac
	check "${page##*/}" page_works "$page"
done
