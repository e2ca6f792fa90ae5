#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# "cst bus learn" on a hundred formats, and on those that no layout describes. What a learnt
# layout gives for new traffic is compared with what the board's own layout gives.
# Tier: check-all
# shellcheck source=selftests/board/bus-lib.sh
. "$(dirname "$0")/bus-lib.sh"

read -ra seeds <<<"${CST_SEEDS:-$(seq -s ' ' 100)}"

cat >lessons.sh <<'END'
others() {
	vboardctl random EMIF0_INITIATOR count=0 every=$1 seed=$2
}
# lesson NAME [EVERY]: with EVERY, other initiators make a transaction that often.
lesson() {
	mkdir $1 && cd $1 || return
	vboardctl layout >true.ini
	[ -z "$2" ] || others $2 1
	try learn cst bus learn -o learnt.ini
	vboardctl stop
	[ ! -e learnt.ini ] || samples
	cd ..
}
samples() {
	cst bus record -o own.cst --measure transactions --duration 1ms 2>/dev/null
	others 2000 2
	for measure in throughput latency; do
		cst bus record -o $measure.cst --measure $measure --traced --window 20us \
			--duration 1ms 2>/dev/null
	done
	cst bus record -o waits.cst --measure latency --traced --duration 30ms 2>/dev/null
	vboardctl set cpu-traffic=0
	cst bus record -o others.cst --measure transactions --duration 1ms 2>/dev/null
	vboardctl stop
	vboardctl set cpu-traffic=1
}
END

# given DIRECTORY CAPTURE: fails on a value that is not the true one. Prints the percentage of
# the rows that have any, and the columns that do.
given()
{
	"$plain_cst" bus report "$1/$2.cst" --rows --layout "$1/true.ini" >true.rows 2>/dev/null
	"$plain_cst" bus report "$1/$2.cst" --rows --layout "$1/learnt.ini" >learnt.rows 2>/dev/null
	awk '/^Loss / { next }
		FNR == 1 { file++; for (i = 1; i <= NF; i++) name[file, i] = $i; row = 0; next }
		/ overflow / { next }
		{ row++ }
		file == 1 { rows++; for (i = 1; i <= NF; i++) truth[row, name[1, i]] = $i; next }
		{
			named = 0
			for (i = 1; i <= NF; i++) {
				key = name[2, i]
				if ($i == "-")
					continue
				if ($i != truth[row, key]) {
					print "row " row ": " key " is " $i ", not " truth[row, key] >"/dev/stderr"
					exit failed = 1
				}
				if (key !~ /^(time|timestamp|record|probe|after_gap)$/ && (named = 1) && !seen[key]++)
					columns = columns " " key
			}
			given += named
		}
		END { if (failed || row != rows || rows < 20) exit 1; print int(100 * given / rows) columns }' \
		true.rows learnt.rows
}

# With a quiet bus, the CPUs' own traffic is all named, and no other is named wrongly.
learnt_alone()
{
	ended "$1/learn" 0
	[[ ! -e $1/learn-evidence.txt ]]
	given "$1" own | has /dev/stdin '^100 .*address.*'
	given "$1" others
	given "$1" throughput | has /dev/stdin '^100 bytes .*matched'
	given "$1" latency
}

learnt_among_others()
{
	ended "$1/learn" 0
	given "$1" own | has /dev/stdin '^100 .*address'
	given "$1" others >columns
	has columns '^100 '
	# Every attribute but the one that has no filter.
	same "$(tr ' ' '\n' <columns | grep -cxFf <(json '.filters[].name' bus list filters))" 30
	given "$1" throughput | has /dev/stdin '^100 bytes .*matched'
	given "$1" latency
	# The longest wait of a short window is unlike those that the lesson saw.
	given "$1" waits | has /dev/stdin '^(100|[5-9][0-9]) .*credit_wait'
}

check "${#seeds[@]} lessons cause no violation" boot --cpus 1 --timeout 3000 j721e <<END
. ./lessons.sh
for seed in ${seeds[*]}; do
	vboardctl set message-seed=\$seed
	lesson \$seed \$([ \$((seed % 10)) != 0 ] || echo 3000)
done
END
for seed in "${seeds[@]}"; do
	if ((seed % 10)); then
		check "seed $seed" learnt_alone "$seed"
	else
		check "seed $seed, among other initiators" learnt_among_others "$seed"
	fi
done

check "odd formats and settings cause no violation" boot --cpus 2 j721e <<'END'
. ./lessons.sh
for odd in 1 2 3; do
	for seed in 1 2 3; do
		vboardctl set odd-messages=$odd message-seed=$seed
		lesson odd$odd-$seed
	done
done
vboardctl set odd-messages=0 cpu-traffic=0
lesson blind
vboardctl set cpu-traffic=1
ls /var/lib/cst/*.ini >kept 2>/dev/null
vboardctl set ram-alias=0
lesson unaliased
vboardctl set ram-alias=1 stats-running=1
lesson running
vboardctl set stats-running=0
echo damaged >/var/lib/cst/cptracer2.ini
try damaged cst bus record --measure transactions -- true
lesson again
END

is_refused()
{
	ended "$1/learn" 1 "$2"
	has "$1/learn.err" 'learn-evidence.txt; please attach'
	has "$1/learn-evidence.txt" '^probe EMIF0_INITIATOR .* 0x8=0x'
	same "$(stat -c %a "$1/learn-evidence.txt")" 600
	[[ ! -e $1/learnt.ini && ! -s kept ]]
}
for seed in 1 2 3; do
	check "seed $seed: fields in Gray code are refused" is_refused odd1-$seed 'no bits .* follow the address'
	check "seed $seed: so are differences" is_refused odd2-$seed 'no bits .* follow the address'
	check "seed $seed: and varying lengths" is_refused odd3-$seed 'do not repeat in one shape'
done
check "a probe that does not see the CPUs is named" is_refused blind 'EMIF0_INITIATOR sent nothing'

low_addresses()
{
	ended unaliased/learn 0
	given unaliased own | has /dev/stdin '^100 .*address'
}
check "DDR at its low address" low_addresses

without_counters()
{
	ended running/learn 0 'learn-evidence.txt'
	has running/learn.out '^throughput: left out'
	lacks running/learnt.ini 'throughput|latency'
	given running own | has /dev/stdin '^100 .*address'
}
check "counters that cannot be polled leave the statistics out" without_counters

replaces_damage()
{
	ended damaged 0 '/var/lib/cst/cptracer2.ini:1'
	learnt_alone again
}
check "a damaged layout is named, and learning replaces it" replaces_damage
