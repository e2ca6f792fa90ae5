#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Every board against the log: as it is, with slow cores, with a narrow link, and with KPTI at EL2.
# Tier: check-all
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

# is_exact NAME: for a program of one thread.
is_exact()
{
	ended "$1" 0
	same "$(losses "$1")" ""
	logged "$1" "$(first_tid "$1")" >wanted
	(($(wc -l <wanted) > 10000))
	decoded "$1" | diff wanted -
}

# A core that cannot be stalled must overflow. All else is there, and the recorder says so.
overflows_honestly()
{
	local gaps percent

	ended "$1" 0 'loss \(overflow\): [0-9]+ times'
	gaps_cover "$1" | tee covered
	read -r gaps percent <covered
	((gaps > 0 && gaps <= $(figure '.losses | length' report "$1.cst") && percent > 0))
}

# traces_truly EXECVE NARROW OPTION... BOARD: NARROW judges the recording over a narrow link.
traces_truly()
{
	local execve=$1

	boot "${@:3}" <<-'END'
		record usual -- cases long 300
		vboardctl set instruction-ns=8
		record slow -- cases long 300
		vboardctl set instruction-ns=1 link-rate=100
		record narrow -- cases dense 1000
	END
	is_exact usual
	is_exact slow
	"$2" narrow
}

while read -r -u 3 execve narrow options; do
	# shellcheck disable=SC2086 # The options are words.
	check "the branches equal the log: $options" traces_truly "$execve" "$narrow" $options
	[[ $execve == 221 ]] || continue
	# shellcheck disable=SC2086
	check "the same with KPTI, at EL2" traces_truly 221 is_exact --set kpti=1 --set el2=1 $options
done 3<<-'END'
	221 is_exact --dt none zynqmp
	221 is_exact --dt none --cpus 2 hikey960
	221 overflows_honestly --cpus 2 juno
	221 is_exact --set count-instructions=1 testchip
	221 overflows_honestly --cpus 5 orin
	221 overflows_honestly --cpus 4 tx2
	221 overflows_honestly --cpus 2 nano
	221 is_exact stm32mp25
	221 is_exact --cpus 2 imx8mq
	221 is_exact --cpus 2 j721e
	221 is_exact --cpus 2 am65x
	221 is_exact --cpus 2 j722s
	11 overflows_honestly stm32mp15
	11 overflows_honestly zynq7000
	11 overflows_honestly --cpus 2 k2h
END
