# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # setup sets the variables.
#
# Kernels that Debian has built, with headers that work on this machine.

guest_modules=(
	drivers/hwtracing/{coresight,stm} drivers/virtio fs/9p fs/configfs
	fs/fscache fs/netfs net/9p
)

# fetch_headers METAPACKAGE: unpack the headers that it stands for, and set $release.
# The image comes from the same look at the archive, so the two match.
fetch_headers() {
	local headers kbuild file

	headers=$(dependency "$1" linux-headers-)
	release=${headers#linux-headers-}
	kbuild=$(dependency "$headers" linux-kbuild-)
	private_apt apt-get download "$headers" "$(dependency "$headers" linux-headers-)" \
		"$kbuild:$(dpkg --print-architecture)"
	for file in *.deb; do
		unpack "$file"
	done
	rm ./*.deb
	ln -s "usr/src/$headers" headers
	sed -i "s|/usr/src/|$PWD&|" headers/Makefile
	# Each release asks for its own version of GCC by name.
	sed -Ei 's/gcc-[0-9]+$/gcc/' headers/.kernelvariables
	# BTF would need pahole. Only make reads this file: no structure changes.
	sed -i /CONFIG_DEBUG_INFO_BTF_MODULES/d headers/include/config/auto.conf
}

# fetch_into DIR PACKAGE...
fetch_into() {
	local file

	mkdir "$1"
	private_apt apt-get download "${@:2}"
	for file in *.deb; do
		unpack "$file" -C "$1"
	done
	rm ./*.deb
}

# build_debian_kernel METAPACKAGE [SUITE]
build_debian_kernel() {
	local release

	if [[ ${2-} ]]; then
		use_suite "$2"
	else
		update_lists
	fi
	fetch_headers "$1"
	fetch_into image "linux-image-$release"
	mv "image/boot/vmlinuz-$release" Image
	[[ $debian_arch == arm64 ]] || decompress_kernel
	mv "image/usr/lib/linux-image-$release" dtbs
	keep_modules "$release"
	rm -r image
}

# The newest kernels come in more packages, and with everything under /usr.
build_newest_kernel() {
	local release

	use_suite trixie-backports
	fetch_headers linux-headers-arm64
	fetch_into image linux-{base,binary,modules}-"$release"
	ln -s usr/lib image
	mv "image/lib/modules/$release/vmlinuz" Image
	keep_modules "$release"
	rm -r image
	use_suite trixie
	lend_libc
	forget_compiler_features
	# No module gets BTF, so Kbuild need not warn of this machine's pahole.
	# shellcheck disable=SC2016 # Make expands it.
	echo 'override PAHOLE_VERSION = $(CONFIG_PAHOLE_VERSION)' >>headers/.kernelvariables
}

# Kbuild's programs that need a newer C library than this machine's get their own.
lend_libc() {
	local loader program

	fetch_into libc "libc6:$(dpkg --print-architecture)"
	loader=$(find "$PWD/libc" -type f -name 'ld-linux*')
	find "$PWD"/usr/lib/linux-kbuild-* -type f -executable | while read -r program; do
		[[ $(ldd "$program" 2>&1) == *GLIBC_*'not found'* ]] || continue
		mv "$program" "$program.elf"
		printf '#!/bin/bash\nexec %q --library-path %q %q "$@"\n' \
			"$loader" "${loader%/*}" "$program.elf" >"$program"
		chmod +x "$program"
	done
}

# The configuration records what Debian's newer GCC can do. GCC 12 lacks these, or
# miscompiles them. They choose flags and attributes, and change no structure.
forget_compiler_features() {
	local features='HAS_(ASSUME|COUNTED_BY|MIN_FUNCTION_ALIGNMENT|ASM_GOTO_(TIED_)?OUTPUT)'

	sed -Ei "/CONFIG_CC_($features|OPT_INLINE_MEMSET)/d" \
		headers/include/{config/auto.conf,generated/autoconf.h}
	# GCC 12 does not align cold functions as ftrace needs, so modules go without it.
	sed -i /CONFIG_FUNCTION_TRACER=/d headers/include/config/auto.conf
}

# Under the emulator, a zImage spends seconds of each boot on unpacking itself. QEMU
# enters a plain image 64 KiB into RAM, so a branch leads on to the TEXT_OFFSET that
# the zImage's table gives: see Linux's arch/arm/boot/compressed/vmlinux.lds.S.
decompress_kernel() {
	mv Image zImage
	perl -0777 -ne '
		my $table = unpack "x56 V", $_;
		my $gap = unpack("x$table x16 V", $_) - 0x10000;
		print pack "V \@$gap", 0xea000000 | ($gap - 8) / 4;
		open my $xz, "|-", "xz -d --single-stream" or die;
		print $xz substr $_, rindex $_, "\xfd7zXZ\0";
		close $xz or die' zImage >Image
	rm zImage
}

keep_modules() {
	local from=image/lib/modules/$1 to=root/lib/modules/$1 dir

	for dir in "${guest_modules[@]}"; do
		[[ -d $from/kernel/$dir ]] || continue
		mkdir -p "$to/kernel/$dir"
		cp -rT "$from/kernel/$dir" "$to/kernel/$dir"
	done
	cp "$from"/modules.{order,builtin*} "$to"
	find "$to" -name '*.xz' -exec unxz {} +
	PATH=$PATH:/sbin depmod -b root "$1"
}

build_dtbs() {
	cp -rl "$1/dtbs" arm64
	cp -rl "$2/dtbs" arm
}

setup_debian_kernel() {
	local key recipe

	case $1 in
	5.10) recipe=(build_debian_kernel "linux-headers-$flavour" bullseye) ;;
	6.1) recipe=(build_debian_kernel "linux-headers-$flavour") ;;
	6.12) recipe=(build_debian_kernel "linux-headers-6.12-$flavour") ;;
	rt) recipe=(build_debian_kernel "linux-headers-6.12-rt-$flavour") ;;
	newest) recipe=(build_newest_kernel) ;;
	esac
	key="${recipe[*]} ${guest_modules[*]} $(declare -f fetch_headers keep_modules)"
	[[ $1 != newest ]] || key+=$(declare -f lend_libc forget_compiler_features)
	stage "kernel-$1$suffix" "$key" "${recipe[@]}"
}

setup_dtbs() {
	local arm64 arm
	arm64=$(setup_kernel 6.12)
	arm=$("$here/setup" kernel 6.12 arm)
	stage dtbs "$arm64 $arm" build_dtbs "$arm64" "$arm"
}
