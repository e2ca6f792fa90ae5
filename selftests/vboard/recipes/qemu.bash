# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # setup sets the variables.
#
# The emulator.
# shellcheck disable=SC2164 # setup stops at any failure.

configure_qemu() {
	local cold='qapi|block|migration|stubs|crypto|trace|fpu|libio|chardev|qobject'
	local header=../source/include/qemu/osdep.h command object

	cold+='|[_-](sve|sme|mve|vec)|/(net|ui|audio|monitor|backends|semihosting)_'
	update_lists
	quietly private_apt apt-get source qemu
	mv qemu-*/ source
	rm qemu_*
	patch -s -d source -p1 <"$here/qemu/vboard.patch"
	install -D -m644 -t source/hw/arm/vboard "$here"/qemu/*
	cp "$here/qemu/devices.mak" \
		source/configs/devices/aarch64-softmmu/vboard.mak
	mkdir build
	cd build
	quietly ../source/configure --target-list=aarch64-softmmu \
		--without-default-features --without-default-devices \
		--with-devices-aarch64=vboard --enable-fdt=system \
		--enable-virtfs --enable-attr --enable-cap-ng \
		--disable-debug-info --disable-werror --disable-install-blobs \
		--disable-qom-cast-debug --disable-stack-protector \
		--enable-trace-backends=nop --extra-cflags="$HASTY" \
		--with-git-submodules=ignore --meson=meson
	# The boards hardly run these, so optimising them only lengthens the build.
	sed -Ei "\\,^build [^ ]*($cold)[^ ]*\.o:,,/^ ARGS/ s/ -O2 / -O0 /" build.ninja
	# Every file reads this header. GCC picks the precompiled form that fits, if any.
	quietly ninja config-poison.h
	mkdir "$header.gch"
	for object in libcommon.fa.p/{ui_input,hw_core_machine}.c.o; do
		command=$(ninja -t commands "$object" | tail -n 1)
		sh -c "${command%% -MD *} $header -o $header.gch/${object#*/}"
	done
}

# All versions of the models share one QEMU tree, so a change costs seconds.
build_qemu() {
	local glue=$1/source/hw/arm/vboard binary=qemu-system-aarch64

	install -C -m644 -t "$glue" "$here"/qemu/* "$here/models/vboard.h"
	gcc -std=gnu11 -D_GNU_SOURCE -O2 -g -fPIE -Wall -Wextra -Wshadow \
		-Wmissing-prototypes -Wno-unused-parameter -Werror \
		-r -o "$glue/models.o" -I"$here/models" "$here"/models/{,*/}*.c
	rm -f "$1/build/$binary"
	NINJA_STATUS='[%f/%t] ' ninja -C "$1/build" -j "$(nproc)" "$binary" |
		awk '!/^(\[|ninja: Entering)/ { print }
		     /^\[[0-9]*00\// { print "vboard: building QEMU", $1; fflush() }'
	cp "$1/build/$binary" .
}

setup_qemu() {
	local tree dir
	tree=$(stage qemu-tree "$(cat "$here"/qemu/*.{patch,mak})" configure_qemu)
	dir=$(stage qemu "$tree$(cat "$here"/qemu/* "$here"/models/{,*/}*.[ch] | sha256sum)" \
		build_qemu "$tree")
	echo "$dir/qemu-system-aarch64"
}
