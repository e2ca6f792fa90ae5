#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Streams, with and without loss; strobing; and recorders that come to grief.
# Tier: check
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

check "streams cause no violation" boot --cpus 4 hikey960 <<'END'
record threads --buffer 32K -- workload
taskset -p 2 $$ >/dev/null
record blind --stream --buffer 512K -- cases random 300000
record strobed --strobe 2000/20000 -- cases random 500000
thorough || return 0

record waited --buffer 32K -- cases random 300000
record wrapped --stream --buffer 2K -- cases random 20000 20
record slow --stream --buffer 32K -- cases stalling 100000
taskset -p f $$ >/dev/null
record threads_etf --sink top-etf -- workload
try function cst record -o function.cst --function main --buffer 32K --strict -- cases long 6000
try forks cst record -o forks.cst --buffer 128K -- sh -c 'for i in $(seq 24); do cases children & done; wait'
try cpus cst record -o cpus.cst --cpu all --user --kernel --buffer 1M -- workload
try large cst record -o large.cst --buffer 100M -- cases random 6000000

vboardctl set link-rate=108
try three taskset 1 cst record -o /tmp/three.cst --stream --buffer 2K --strict -- \
	taskset 2 cases stalling 800000
cp /tmp/three.cst .
vboardctl set link-rate=1600 etm1.overflow=5000
try strict taskset 2 cst record -o strict.cst --strict -- cases tiny

mkdir small && mount -t tmpfs -o size=3m none small
try full cst record -o small/full.cst --buffer 64K -- sh -c 'cases random 4000000; touch full.done'
vboardctl get busy >full.busy
cp small/full.cst .
{ command cst record -o /dev/stdout --buffer 64K -- sh -c 'cases random 4000000 >&2; touch pipe.done' 2>pipe.err
	echo $? >pipe.status; } | head -c 3000000 >pipe.cst
vboardctl get busy >pipe.busy

await_gate() {
	until [ -s pid ] && grep -q cst_gate_wait "/proc/$(cat pid)/stack"; do sleep 0.05; done
}
command cst record -o killed.cst --buffer 64K -- sh -c 'cases random 300000
	echo $$ >pid; kill -STOP $PPID; i=0; while [ $((i += 1)) -lt 5000 ]; do :; done; echo ran >killed.done' &
await_gate
sleep 0.5
cp killed.done waiting.done
kill -KILL $!
wait
until [ -e full.done ] && [ -e pipe.done ] && [ -s killed.done ]; do sleep 0.05; done

rm pid
command cst record -o stuck.cst --buffer 64K -- sh -c 'echo $$ >pid; kill -STOP $PPID; while :; do :; done' 2>stuck.err &
await_gate
kill -KILL "$(cat pid)"
until grep -q '^State:.Z' "/proc/$(cat pid)/status"; do sleep 0.05; done
kill -CONT $!
wait $!
echo $? >stuck.status
rmmod cst
END

is_whole()
{
	branches_match "$1"
	counts_match "$1"
	(($(trace_bytes "$1") > 6 * 32768))
}
check "lossless: threads and a child, through a small buffer" is_whole threads

# covered NAME CAUSE: some branches are missing, and each place has its loss.
covered()
{
	local gaps percent

	read -r gaps percent < <(gaps_cover "$1")
	echo "$gaps gaps, $percent%"
	((gaps > 0 && percent > 0 && percent < 100))
	((gaps <= $(figure '.losses | length' report "$1.cst")))
	(($(figure ".loss_counts.$2" report "$1.cst") > 0))
	same "$(figure '[.losses[].bytes] | unique | join(" ")' report "$1.cst")" unknown
}
check "each blind interval covers what the log has and the trace lacks" covered blind blind

strobing()
{
	local gaps percent

	read -r gaps percent < <(gaps_cover strobed)
	echo "$gaps gaps, $percent%"
	((gaps > 100 && percent >= 9 && percent <= 11))
	same "$(losses strobed)" ""
}
check "a strobe traces its share, and no branch across its gaps" strobing

thorough || exit 0

check "lossless: the same by draining an ETF" is_whole threads_etf

function_is_whole()
{
	ended function 0
	same "$(calls function main) $(calls function plain) $(calls function _start)" "1 6000 "
}
check "lossless: a function stays started across swaps" function_is_whole

forks_are_whole()
{
	same "$(losses forks) $(calls forks plain)" " 48"
	same "$(figure .decoded.share report forks.cst)" 1
	(($(trace_bytes forks) > 4 * 131072))
}
check "lossless: forks and execs during swaps" forks_are_whole

waits_unaware()
{
	ended waited 0
	lacks waited.err 'status|signal'
	same "$(losses waited) $(gaps_cover waited)" " 0 100"
}
check "lossless: the program waits for the reader, and sees no signal" waits_unaware

large_ring()
{
	ended large 0
	same "$(figure '[([.streams[].bytes] | add > 3500000), .losses[]] | join(" ")' decode --summary large.cst)" true
}
check "a ring larger than any contiguous block" large_ring

check "each wrap covers its gap" covered wrapped wrap
check "so does each time that the reader was slow" covered slow reader

by_cpu()
{
	ended cpus 0
	(($(figure '.loss_counts | .blind + .reader' report cpus.cst) > 1))
	same "$(figure '.loss_counts | del(.blind, .reader, .wrap) | length' report cpus.cst)" 0
	"$plain_cst" decode --branches cpus.cst | has /dev/stdin '^-- gap: trace lost'
}
check "all CPUs and the kernel stream too" by_cpu

losses_are_counted_apart()
{
	ended three 1 'strict allows no loss'
	same "$(figure '.loss_counts | .overflow > 0 and .wrap > 0 and .reader > 0' report three.cst)" true
	exits 1 'wrap: [0-9]+; reader: [0-9]+; overflow: [0-9]+;' "$cst" report three.cst --strict
	exits 1 'overflow: [0-9]' "$cst" decode three.cst --summary --strict
	exits 1 'overflow: [0-9]' "$cst" export three.cst --strict --format functions -o three.csv
	ended strict 1 'overflow: 1'
	"$cst" report threads.cst --strict
}
check "overflow, wrap and a slow reader are counted apart; --strict" losses_are_counted_apart

# grief NAME: the capture opens, has trace, and says that it is cut.
grief()
{
	same "$(losses "$1")" truncated
	(($(trace_bytes "$1") > 100000))
}

write_fails()
{
	ended "$1" 1 "$2"
	same "$(cat "$1.busy")" ""
	grief "$1"
}
check "a full disk ends the recording, and not the program" write_fails full 'No space left'
check "so does a closed pipe" write_fails pipe 'Broken pipe'

killed()
{
	same "$(cat waiting.done)/$(cat killed.done)" "/ran"
	grief killed
}
check "a killed recorder lets its waiting program go" killed
check "a waiting program can be killed" ended stuck 137 'killed by signal 9'

check "a recorder that stays stopped causes no violation" boot --cpus 2 hikey960 <<'END'
command cst record -o frozen.cst --buffer 64K -- sh -c 'cases random 300000
	kill -STOP $PPID; exec cases random 3000000 >frozen.done' 2>frozen.err &
began=$(date +%s)
until [ -s frozen.done ] || [ $(($(date +%s) - began)) -gt 30 ]; do sleep 0.2; done
cp frozen.done meanwhile.done
kill -CONT $!
reap
END

goes_on_unseen()
{
	same "$(cat meanwhile.done) $(losses frozen)" "ran random reader"
	has frozen.err 'reader'
	same "$(figure .decoded.no_image report frozen.cst)" 0
}
check "its program goes on after the deadline, through an exec, and that is a loss" goes_on_unseen
