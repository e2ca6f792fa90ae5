# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # setup sets the variables.
#
# The guest's files: its libraries and programs, and its initramfs.

sysroot_packages=(
	libc6-dev libopencsd-dev libelf-dev libjson-c-dev
	libzstd-dev zlib1g-dev libnl-genl-3-dev libcsv3 libcsv-dev libstdc++6
	libfdt1 libfdt-dev libcapstone4 libcapstone-dev libiberty-dev libdw-dev
	libdeflate0 libdeflate-dev libunistring-dev busybox-static
)

build_sysroot() {
	local file

	update_lists
	mkdir -p debs/partial usr/{bin,lib,sbin}
	ln -s usr/{bin,lib,sbin} .
	private_apt apt-get install -y --download-only --no-install-recommends \
		-o Dir::Cache::Archives="$PWD/debs" "${sysroot_packages[@]}"
	for file in debs/*.deb; do
		unpack "$file" --exclude=./usr/share
	done
	rm -r debs
	# An absolute link would lead the linker out of the sysroot.
	find usr/lib -lname '/*' | while read -r file; do
		ln -sfnr ".$(readlink "$file")" "$file"
	done
}

build_initramfs() {
	local sysroot=$1 kernel=$2

	mkdir -p root/{bin,dev,etc,proc,sbin,share,sys,tmp,usr/{bin,lib,sbin},var/lib}
	cp -r "$kernel/root/lib" root
	# Checking their BTF and signatures would take a second of each boot.
	find root/lib -name '*.ko' -exec "$triplet-objcopy" -R .BTF {} ';'
	cp "$sysroot/bin/busybox" "$here/guest/coresight-modprobe" root/bin
	cp "$here/guest/init" root
	"$triplet-gcc" -O2 -Wall -Wextra -Werror -static -s -D_FILE_OFFSET_BITS=64 \
		-I"$here/models" -o root/bin/vboardctl "$here/guest/vboardctl.c"
	(cd root && find . | cpio --quiet -o -H newc -R 0:0) >initramfs.cpio
	rm -r root
}

setup_sysroot() {
	stage "sysroot$suffix" "${sysroot_packages[*]}" build_sysroot
}

setup_initramfs() {
	local sysroot kernel key dir
	sysroot=$(setup_sysroot)
	kernel=$(setup_kernel "$1")
	key=$(stat -c '%n %Y' "$sysroot/.done" "$kernel/.done" &&
		cat "$here"/guest/* "$here/models/mailbox.h")
	dir=$(stage "initramfs-$1$suffix" "$key" build_initramfs "$sysroot" "$kernel")
	echo "$dir/initramfs.cpio"
}
