# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # setup sets the variables.
#
# Kernels that are built here, from one source tree and the files in kernels/.

# unpack_linux [TAR-ARG...]
unpack_linux() {
	update_lists
	private_apt apt-get download linux-source-6.12
	unpack linux-source-*.deb -O --wildcards '*/linux-source-*.tar.xz' |
		tar -xJ --strip-components=1 "$@"
	rm ./*.deb
}

build_linux() {
	unpack_linux --wildcards --no-wildcards-match-slash \
		'*/scripts/'{checkpatch.pl,spelling.txt,kernel-doc} \
		'*/scripts/const_structs.checkpatch' \
		'*/tools/testing/selftests/'{'kselftest*.h',kselftest,run_kselftest.sh}
}

build_source() {
	if [[ ${CST_LINUX-} ]]; then
		tar -xf "$CST_LINUX" --strip-components=1
	else
		unpack_linux
	fi
}

# What is built against a kernel finds it in headers/, as with Debian's.
kernel_make() {
	quietly make -s -j"$(nproc)" -C "$source" O="$PWD/headers" ARCH="$arch" \
		CROSS_COMPILE="$triplet-" "$@"
}

# settings NAME...: the lines of kernels/NAME.config that set or clear an option.
settings() {
	local name

	for name; do
		grep -E '^(# )?CONFIG_' "$here/kernels/$name.config"
	done
}

touched_patterns() {
	sed '/^#/d; /^$/d; s/.*/^CONFIG_(&)=/' "$here/kernels/touched"
}

# touched CONFIG: those of its options that are on, and that cst depends on.
touched() {
	grep -Ef <(touched_patterns) "$1" | sort
}

# without_drivers CONFIG: less its modules, and the menus that take long to build.
without_drivers() {
	local menu script=(-e '/=m$/d' -e '/^CONFIG_NET=/,/^# Device Drivers/{/CONFIG_/d}')

	for menu in 'Platform selection' 'Device Drivers' 'File systems'; do
		script+=(-e "/^# $menu/,/^# end of $menu/d")
	done
	sed "${script[@]}" -e '/CONFIG_CRYPTO/d; /CONFIG_CRC/d' "$1"
}

# configure_kernel NAME...: all is off but what the files and any "inherited" ask for.
# Expert mode comes second, or what every other kernel has would be off as well.
configure_kernel() {
	local wrong

	settings "$@" >wanted
	touch inherited
	cat inherited wanted >seed
	kernel_make KCONFIG_ALLCONFIG="$PWD/seed" allnoconfig
	cat - wanted <<<CONFIG_EXPERT=y >>headers/.config
	kernel_make olddefconfig
	# Kconfig drops or overrides a setting in silence.
	wrong=$(awk -F '[ =]' 'NR == FNR { if (!/^#/) on[$1] = $0; next }
		/^#/ ? $2 in on : on[$1] != $0' headers/.config wanted)
	[[ -z $wrong ]] || die "the kernel's configuration does not have:"$'\n'"$wrong"
}

# configure_like DEFCONFIG NAME...
configure_like() {
	local difference

	kernel_make "$1"
	mv headers/.config defconfig
	{ without_drivers defconfig && touched defconfig; } >inherited
	configure_kernel "${@:2}"
	difference=$(diff <(touched defconfig) <(touched headers/.config)) ||
		die "the kernel's configuration (>) differs from $1 (<):"$'\n'"$difference"
}

# compile_image [VARIABLE=VALUE...]. "modules" writes Module.symvers.
compile_image() {
	kernel_make KCFLAGS="$HASTY" "$@" Image modules
	mv headers/arch/arm64/boot/Image .
	mkdir -p root/lib
}

build_plain_kernel() {
	configure_like defconfig "$@"
	compile_image
}

build_debug_kernel() {
	configure_kernel "$@"
	# Only what is built against this kernel needs warnings and UBSan, and cst never
	# enters the network's own code. Make expands the variable, for each directory.
	# shellcheck disable=SC2016
	KASAN_SANITIZE='$(if $(filter-out net/netlink,$(filter net/%,$(obj))),n)' \
		compile_image UBSAN_SANITIZE=n
}

# Only a compiled kernel tells what it exports. It never runs, so it need not be fast.
build_keystone_headers() {
	configure_like keystone_defconfig "$@"
	kernel_make KCFLAGS="$HASTY -Os" vmlinux modules
}

build_minimal_headers() {
	configure_kernel "$@"
	kernel_make modules_prepare
}

setup_source_kernel() {
	local source key recipe

	case $1 in
	plain) recipe=(build_plain_kernel lean board plain) ;;
	debug | rt-debug) recipe=(build_debug_kernel lean board checked "$1") ;;
	keystone) recipe=(build_keystone_headers lean keystone) ;;
	minimal) recipe=(build_minimal_headers minimal) ;;
	esac
	source=$(stage linux-source "${CST_LINUX-}" build_source)
	key=$(echo "$source" && settings "${recipe[@]:1}" &&
		declare -f kernel_make configure_kernel compile_image)
	[[ $1 != @(plain|keystone) ]] ||
		key+=$(touched_patterns && declare -f without_drivers configure_like)
	stage "kernel-$1" "$key" "${recipe[@]}"
}

setup_linux() {
	stage linux "" build_linux
}
