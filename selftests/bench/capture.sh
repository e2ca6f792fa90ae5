#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What recording costs and delivers, beside perf's cs_etm on the same virtual board,
# with the same programs and a buffer of 1 MiB. Everything is counted, not timed.
set -euo pipefail
cd "$(dirname "$0")/../.."
cst=$PWD/build/bin/cst
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Each line of the results is NAME, instructions, register accesses and branches.
cat >"$work/guest.sh" <<'END'
PATH=$PATH:/usr/lib/cst
vboardctl set count-branches=1
run() {
	name=$1
	shift
	set -- $(vboardctl get instructions accesses branches) "$@"
	before="$1 $2 $3"
	shift 3
	$recorder "$@" >/dev/null 2>&1
	echo "$tool-$name $before" $(vboardctl get instructions accesses branches) >>results
	[ "$tool" = none ] || mv /tmp/trace "$tool-$name"
}
programs() {
	run warm cases random 0
	run idle cases random 0
	run busy cases random 103000000
	run bursts cases random 500000 48
	run switches cases random 0 2001
}
tool=none recorder= programs

if [ "$1" = perf ]; then
	rm results
	coresight-modprobe
	exec 3<>/dev/cpu_dma_latency
	printf '\0\0\0\0' >&3
	tool=perf recorder="perf record -o /tmp/trace -N -e cs_etm//u -m ,256 --per-thread --" programs
	exit
fi
cst topology apply
tool=cst recorder="cst record -o /tmp/trace --lossless --buffer 1M --" programs
# Where the instructions go: less the file, and less most of the swaps and looks.
for size in 1M 16M; do
	tool=none recorder="cst record -o /dev/null --lossless --buffer $size --"
	run "${size}_idle" cases random 0
	run "${size}_bursts" cases random 500000 48
done
for count in 4800000 48000000; do
	cst record -o /dev/null --buffer 1M -- sh -c "cases random $count; grep VmHWM /proc/\$PPID/status" 2>/dev/null |
		awk '/VmHWM/ { print $2 }' >>memory
done
before=$(vboardctl get accesses)
sleep 1
echo $(($(vboardctl get accesses) - before)) >rest
grep -c ' \[cst\]' /proc/timer_list >>rest
# These have the gates. The rest are on with their CPUs, or always.
for name in top-funnel top-etf etr tpiu; do
	vboardctl get "$name.powered"
done | grep -c 1 >>rest
exit 0
END
selftests/vboard/run --share "$work" --timeout 900 --cpus 2 hikey960 -- sh guest.sh perf
mv "$work/results" "$work/perf-results"
selftests/vboard/run --share "$work" --timeout 900 --cpus 2 hikey960 -- sh guest.sh cst
cd "$work"

# counted NAME COLUMN: more than for the program that does nothing.
counted()
{
	awk -v name="$1" -v idle="${1%-*}-idle" -v n="$2" '
		$1 == name { sum += $(n + 3) - $n } $1 == idle { sum -= $(n + 3) - $n }
		END { printf "%.0f\n", sum }' results perf-results
}

# delivered NAME FIELD: likewise.
delivered()
{
	local file

	for file in "$1" "${1%-*}-idle"; do
		"$cst" decode --summary --json "$file" --sysroot "$sysroot" \
			--image "$OLDPWD/build/guest/root/usr/lib/cst/cases" 2>/dev/null
	done | jq -s "map([.streams[].$2] | add) | .[0] - .[1]"
}

# all NAME: its instructions.
all()
{
	awk -v name="$1" '$1 == name { printf "%.0f\n", $5 - $2 }' results perf-results
}

sysroot=$("$OLDPWD/selftests/vboard/setup" sysroot)
for tool in cst perf; do
	awk -v tool=$tool -v got="$(delivered $tool-busy branches)" -v all="$(counted none-busy 4)" \
		-v busy_bytes="$(delivered $tool-busy bytes)" -v bytes="$(delivered $tool-bursts bytes)" \
		-v start=$(($(all $tool-idle) - $(all none-idle))) \
		-v accesses="$(counted $tool-switches 3)" \
		-v spent=$(($(counted $tool-bursts 2) - $(counted none-bursts 2))) \
		-v busy_spent=$(($(counted $tool-busy 2) - $(counted none-busy 2))) 'BEGIN {
		printf "%s: branches of a CPU-bound program: %.2f%%, in %.1f MiB\n",
			tool, 100 * got / all, busy_bytes / 2^20
		printf "%s: register accesses per context switch: %.1f\n", tool, accesses / 2000
		printf "%s: instructions to start and end: %.0f\n", tool, start
		printf "%s: instructions per MiB, CPU-bound: %.0f, or with those %.0f\n", tool,
			busy_spent / (busy_bytes / 2^20), (start + busy_spent) / (busy_bytes / 2^20)
		printf "%s: instructions per MiB, in bursts that fit the buffer: %.0f, of %.1f MiB\n",
			tool, spent / (bytes / 2^20), bytes / 2^20
	}'
done
for name in 1M 16M; do
	spent=$(($(all none-${name}_bursts) - $(all none-${name}_idle) - $(counted none-bursts 2)))
	echo "cst: the same to /dev/null, through $name: $((spent * 2 ** 20 / $(delivered cst-bursts bytes)))"
done
xargs printf "cst: the recorder's memory beyond the ring, at 1x and 10x: %s and %s KiB\n" <memory
xargs printf 'cst: in a second without a session: %s register accesses, %s timers, %s powered components\n' <rest
