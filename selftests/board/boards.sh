#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Decoded branches against the log, on each board, kernel and kind of trace unit.
# Tier: check-all
# shellcheck source=selftests/board/abi-lib.sh
. "$(dirname "$0")/abi-lib.sh"

# traces_truly EXECVE OPTION... BOARD
traces_truly()
{
	local execve=$1

	boot --set sink-bytes=1048576 "${@:2}" <<-'END'
		record whole -- workload
		record leaf --function plain --stream -- cases functions
		record library --function qsort -- workload
	END
	branches_match whole
	counts_match whole
	same "$(calls leaf plain) $(calls leaf step) $(calls leaf noise)" "3 6 "
	(($(trace_bytes leaf) < 2000))
	same "$(calls library compare)" "$(sed -n 's/^calls compare //p' library.out)"
	same "$(calls whole qsort) $(calls whole qsort@plt)" "96 "
}

while read -r -u 3 execve options; do
	# shellcheck disable=SC2086 # The options are words.
	check "the branches equal the log: $options" traces_truly "$execve" $options
done 3<<-'END'
	221 --set os-lock-faults=1 juno
	221 --kernel 6.1 --cpus 3 --set trfcr=1 --set hide-context-ids=1 juno
	221 --kernel 6.1 --cpus 2 hikey960
	11 --set os-lock-faults=1 --set lazy-sync=1 zynq7000
	11 --kernel 6.1 --set etm3=1 zynq7000
	11 --set sink-bytes=262144 --cpus 2 k2h
	11 --set sink-bytes=262144 --kernel 6.1 --cpus 2 k2h
END

compat=(--compat --cpus 2 juno)
mapfile -t programs < <(fitting_programs "${compat[*]}")

caller_has_32_bits()
{
	make -s -C "$top" guest GUEST_ARCH=arm
	mkdir arm
	cp -r "$top/build/guest-arm${CST_COVERAGE:+-coverage}"/root/usr/{bin/cst,lib/cst/*} arm
	echo "${programs[@]}" >programs
	boot "${compat[@]}" <<-'END'
		record mixed --function qsort -- arm/workload
		record wide -- arm/workload
		for test in $(cat programs); do
			try "$test" "arm/$test"
		done
		PATH=$PWD/arm:$PATH
		record narrow -- workload
	END
	execve=11 branches_match narrow
	execve=221 branches_match wide
	same "$(calls mixed compare)" "$(sed -n 's/^calls compare //p' mixed.out)"
}
check "a 32-bit program, and a 32-bit caller, on a 64-bit kernel" caller_has_32_bits
judge_kselftests "${compat[*]}" "${programs[@]}"

check "a small ETB10 and the kernel cause no violation" boot zynq7000 <<'END'
record tail --circular -- taskset 1 cases long 3000
record ranged --range step --range plain --exclude plain -- cases functions
record kernel --user --kernel --function main -- cases tiny
record cpus --kernel --cpu 0 -- true
try trigger cst record -o trigger.cst --trigger plain -- cases tiny
END

keeps_the_end()
{
	ended tail 0
	losses tail | has /dev/stdin '^wrap'
	"$plain_cst" decode --branches tail.cst | awk '/^-- gap/ { n = 0 } /^[0-9]/ { line[n++] = $1 " " $2 " " $3 }
		END { for (i = 0; i < n; i++) print line[i] }' >got
	(($(wc -l <got) > 1000))
	execve=11 logged tail "$(first_tid tail)" | tail -n "$(wc -l <got)" | diff - got
}
check "an ETB10 that wraps keeps the last branches" keeps_the_end

ranges_work()
{
	same "$(json '[.functions[] | select(.instructions > 0) | .name] | join(" ")' report ranged.cst)" step
}
check "a PTM includes and excludes ranges" ranges_work

kernel_is_decoded()
{
	ended kernel 0
	"$cst" report cpus.cst >out 2>err
	has out '\[kernel\]'
	lacks out 'libc|busybox'
	lacks err 'no image'
}
check "a 32-bit kernel is decoded, and user mode left out" kernel_is_decoded
check "a trigger without a CTI is refused" ended trigger 1 'only through a CTI'
