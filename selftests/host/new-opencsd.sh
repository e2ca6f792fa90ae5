#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# cst works round the faults of Debian 12's OpenCSD, and must give the same with a newer one.
# Tier: check-all
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
need_samples
opencsd=$("$top/selftests/vboard/setup" opencsd) || exit
libraries=$opencsd/lib/$(gcc -dumpmachine)

builds()
{
	local loader=("$libraries"/ld-linux*) built=$top/build/new-opencsd/bin/cst

	MAKEFLAGS='' make -s -j"$(nproc)" -C "$top" BUILD=build/new-opencsd WERROR=1 CFLAGS=-O0 \
		CPPFLAGS="-isystem $opencsd/include" "${built#"$top"/}" \
		LDFLAGS="-L$libraries -Wl,-rpath,$libraries,--disable-new-dtags,--allow-shlib-undefined,-I,${loader[0]}"
	LD_TRACE_LOADED_OBJECTS=1 "$built" | has /dev/stdin "$libraries/libopencsd.so"
}
check "cst builds with it" builds

for script in foreign samples; do
	check "$script.sh passes" env CST="$top/build/new-opencsd/bin/cst" "$top/selftests/host/$script.sh"
done
