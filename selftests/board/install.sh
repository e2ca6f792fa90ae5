#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Installing from a clone and from Debian's packages, and using that without the clone.
# Tier: check-all
# shellcheck source=selftests/board/manual-lib.sh
. "$(dirname "$0")/manual-lib.sh"

setup=$top/selftests/vboard/setup
headers=$("$setup" headers 6.12)
release=$(sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' "$headers/include/generated/utsrelease.h")
cross=("$top/selftests/cross" arm64)
make=(make -s -C clone)
# Debian's kernels ask for debug information, which takes time.
export KCFLAGS=-g0

# Of the files as they are now, committed or not.
clone()
{
	git init -q origin
	git -C "$top" ls-files -z --cached --others --exclude-standard |
		tar -C "$top" --null --ignore-failed-read -T - -c | tar -x -C origin
	git -C origin add -A
	git -C origin -c user.name=cst -c user.email=cst@example.invalid commit -qm cst
	git clone -q "file://$work/origin" clone
}

# No optimising, which would take minutes.
install_from_clone()
{
	clone
	"${make[@]}" install CFLAGS= DESTDIR="$work/make-host" PREFIX=/usr
	"${cross[@]}" "${make[@]}" install BUILD=build/arm CFLAGS= DESTDIR="$work/make-arm" PREFIX=/usr
	# As Yocto calls it.
	"${make[@]}" modules_install ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- \
		KERNEL_SRC="$headers" O="$headers" DEPMOD=true MODLIB="$work/make-arm/lib/modules/$release"
	"${cross[@]}" "${make[@]}" install BUILD=build/small RECORD_ONLY=1 STATIC=1 CFLAGS=-Os LDFLAGS=-s \
		DESTDIR="$work/small" PREFIX=/usr
}
check "make install and modules_install" install_from_clone

# The pages build the command for this machine, and the module for the board.
export DEB_BUILD_OPTIONS='noopt noautodbgsym parallel=1'
tree=clone
# shellcheck disable=SC2016 # The guest expands it.
before='PATH=/share/make-arm/usr/bin:$PATH
	cp $(find make-arm -name "cst.ko*") /lib/modules/$(uname -r) && depmod'
ln -s clone/{build,kselftest} .
building_page_works()
{
	export CC=gcc AR=ar CFLAGS='' ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- KERNEL_SRC=$headers
	page_works "$top/$1"
}
aarch64-linux-gnu-gcc -g -o lookups "$top/Documentation/examples/lookups.c"
check README.md building_page_works README.md
check install.rst building_page_works Documentation/install.rst

collection_reports()
{
	"${cross[@]}" "${make[@]}" kselftests BUILD=build/arm CFLAGS=
	BUILD=build/arm page_works "$top/Documentation/kselftests.rst"
	has 1.out '^[1-9][0-9]+ tests passed .* 0 programs failed'
	tar -xOf cst-report.tar.gz cst-report/doctor.json | jq -e .topology
	tar -xOf cst-report.tar.gz cst-report/kselftest.txt | has /dev/stdin '^PASSED ring_test'
}
check "the kselftest collection runs with one command, and ends in a report" collection_reports

# unpack DIRECTORY
unpack()
{
	local package

	for package in cst libcst libcst-record libcst-decode libcst-dev python3-cst cst-dkms; do
		dpkg-deb -x clone/build/deb/"$package"_*.deb "$1"
	done
}

# install.rst has built this machine's. Its dpkg knows nothing of the sysroot's libraries.
install_from_packages()
{
	dpkg-deb -f clone/build/deb/cst_*.deb Depends | has /dev/stdin libopencsd
	dpkg-deb -f clone/build/deb/cst_*.deb Depends | has /dev/stdin 'libcapstone[0-9]'
	same "$(dpkg-deb -f clone/build/deb/cst_*.deb Version)" "$("$cst" --version | cut -c 5-)"
	unpack deb-host
	SHLIBDEPS_FLAGS="--ignore-missing-info -l$("$setup" sysroot)/usr/lib/aarch64-linux-gnu" \
		"${cross[@]}" "${make[@]}" deb DEB_FLAGS='--host-arch arm64 --no-check-builddeps'
	unpack deb-arm
} >&2
check "make deb, for this machine and for Arm" install_from_packages
rm -rf clone origin build kselftest

# This only builds the module, in a tree of its own.
dkms_builds()
{
	mkdir dkms
	ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- /usr/sbin/dkms build "cst/$("$cst" --version | cut -c 5-)" \
		--arch aarch64 -k "$release" --kernelsourcedir "$headers" \
		--sourcetree "$work/deb-arm/usr/src" --dkmstree "$work/dkms" --directive sign_file=/none
	find dkms -name 'cst.ko*' -exec cp {} deb-arm ';'
}
check "DKMS builds the module" dkms_builds

# links ROOT COMPILER LANGUAGE
links()
{
	local flags

	flags=$(PKG_CONFIG_PATH=$(dirname "$(find "$1" -name libcst.pc)") \
		PKG_CONFIG_SYSROOT_DIR=$work/$1 pkg-config --cflags --libs libcst)
	# shellcheck disable=SC2086 # The flags are words.
	"$2" -Wall -Wextra -Werror -x "$3" -o linked - $flags <<-'END'
		#include <cst_bus.h>
		int main(void) { return cst_topology_find(cst_topology_new(), "etm0") >= 0; }
	END
	readelf -d linked | has /dev/stdin 'libcst\.so\.1'
	LD_LIBRARY_PATH=$(dirname "$(find "$1" -name libcst.so.1)") ./linked
}

decodes()
{
	cst=$(watched "$1/usr/bin/cst")
	plain_cst=$cst
	cp "$top/selftests/compat/1/trace.cst" .
	same "$(calls trace leaf)" 111
	"$cst" bus list --board j721e | has /dev/stdin EMIF0_INITIATOR
}

# The binding has the library's place once it is installed, which here is under the root $1.
scripts()
{
	local libdir

	libdir=$work/$(dirname "$(find "$1" -name libcst-decode.so.1)")
	# shellcheck disable=SC2046 # The flags are words.
	gcc -Wall -Wextra -Werror -o wide "$top/libcst/examples/record-region.c" -Wl,-rpath,"$libdir" \
		$(PKG_CONFIG_PATH=$libdir/pkgconfig PKG_CONFIG_SYSROOT_DIR=$work/$1 \
			pkg-config --cflags --libs libcst-record libcst-decode)
	exits 1 'not loaded' ./wide
	sed -i "s|^LIBRARY = \"|&$work/$1|" "$1/usr/lib/python3/dist-packages/cst/_location.py"
	PYTHONPATH=$1/usr/lib/python3/dist-packages /usr/bin/python3 - "$top/selftests/compat" <<-'END'
		import sys, cst, pandas
		calls = pandas.DataFrame(cst.open(sys.argv[1] + "/1/trace.cst").calls(function="leaf"))
		assert len(calls) == 111 and calls.instructions.sum() > 111
		assert list(cst.open(sys.argv[1] + "/1/polled.cst").windows())
	END
}

for way in make deb; do
	check "$way: the other libraries link, and pandas takes the binding's rows" scripts $way-host
	check "$way: cst decodes, and finds its board files" decodes $way-host
	check "$way: a C program builds with pkg-config alone" links $way-host gcc c
	check "$way: and one in C++" links $way-host g++ c++
done

aarch64-linux-gnu-gcc -O1 -static -nostdlib -o program "$top/selftests/fuzz/program.c"
check "on the board, nothing causes a violation" boot --bare --cpus 2 juno <<'END'
for way in deb make; do
	insmod "$(find $way-arm -name 'cst.ko*')"
	try $way $way-arm/usr/bin/cst record -o $way.cst -- ./program
	rmmod cst
done
insmod "$(find make-arm -name 'cst.ko*')"
try small small/usr/bin/cst record -o small.cst --function leaf -- ./program
try strict small/usr/bin/cst record -o strict.cst --strict -- ./program
try decode small/usr/bin/cst decode small.cst
END

records()
{
	ended "$1" 0
	same "$(calls "$1" leaf)" 111
}
check "make: cst records" records make
check "deb: cst records" records deb
check "so does the build that only records" records small

is_small()
{
	echo "$(stat -c %s small/usr/bin/cst) bytes"
	(($(stat -c %s small/usr/bin/cst) < 2000000))
	readelf -d small/usr/bin/cst | has /dev/stdin 'no dynamic section'
	ended strict 1 'cannot see losses'
	ended decode 2 'only records'
}
check "which is static, under 2 MB, and says what it cannot do" is_small

check "it can be armed for a crash" boot --bare --reboots 1 --cpus 1 testchip <<'END'
insmod "$(find make-arm -name 'cst.ko*')"
[ $VBOARD_BOOT = 1 ] || small/usr/bin/cst record -o armed.cst --recoverable -- \
	sh -c 'sleep 0.5; sync; echo b >/proc/sysrq-trigger'
try recovered small/usr/bin/cst recover armed.cst --last 20
# This takes over the links that the reset left claimed.
small/usr/bin/cst record -o later.cst -- ./program
END

# elsewhere NAME: what it told to run with a whole build.
elsewhere()
{
	local -a words

	read -ra words < <(sed -n 's/CPU/0/; s/.*elsewhere, run "cst \(.*\)"$/\1/p' "$1.err")
	"$cst" "${words[@]}"
}

small_advises()
{
	elsewhere strict | has /dev/stdin ' leaf '
	ended recovered 0 'does not decode'
	same "$(elsewhere recovered | grep -c '^ *[0-9a-f]\{4,\}  ')" 20
}
check "and the commands that it leaves to a whole build work" small_advises

man_pages()
{
	local command page

	mandoc -T lint -W warning make-host/usr/share/man/man[13]/*
	for command in "$top"/libcst/tools/cmd/help/*.txt; do
		command=$(basename "$command" .txt)
		# shellcheck disable=SC2086 # A command may have two words.
		"$cst" ${command/-/ } --help >help.txt
		has help.txt "^Example: cst ${command/-/ } "
		page=$(mandoc -T ascii -O width=999 "make-host/usr/share/man/man1/cst-$command.1" |
			sed 's/.\x08//g')
		# Each word of the help, in its order.
		diff <(sed '1d; s/^usage://; s/^Example://' help.txt | tr -s ' \n' '\n' | grep .) \
			<(sed -n '/^SYNOPSIS/,/^SEE ALSO/ { /^[A-Z]/!p }' <<<"$page" |
				tr -s ' \n' '\n' | grep .)
	done
}
check "each command has an example, and a man page with all of its help" man_pages

# completes WANTED WORD...
completes()
{
	local COMP_WORDS=("$cst" "${@:2}") COMP_CWORD=$(($# - 1)) COMPREPLY=()

	_cst "$cst" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || :
	same "${COMPREPLY[*]}" "$1"
}

completion()
{
	# shellcheck source=libcst/packaging/completion.bash
	. make-host/usr/share/bash-completion/completions/cst
	completes 'record recover' rec
	completes 'record report' bus re
	completes '--stream --strict --strobe' record --str
	completes '--to' decode run.cst --to
	completes --by-initiator bus top --by
	completes 'show scan' topology s
	completes 'perfetto perf' export --format perf
	completes '' record -- ./program --s
}
check "bash completion" completion
