#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# As advice.sh, for what the bus commands advise.
# Tier: check-all
# shellcheck source=selftests/board/bus-lib.sh
. "$(dirname "$0")/bus-lib.sh"

# On the shipped chips, the probes of one buffer all watch one kind of bus.
check "recordings cause no violation" bus_boot --set CSI9_TARGET.bus-type=1 --tpiu port.bin j721e <<'END'
probe=EMIF0_INITIATOR
some="vboardctl random $probe count=300 every=1000 dir=read"
flood="vboardctl random $probe count=9000 every=300 dir=read"
many="vboardctl random $probe count=20000 every=1000 dir=read"
long="vboardctl random $probe count=4000 every=5000 dir=read"

measure apart "$some" --initiator C7x,DSS-DMA
measure masked "$some" $(grep -o -- '--filter routeid=[0-9a-fx/]*' apart.err)
measure both "$some" --access both --measure latency
measure reads "$some" --access read --measure latency
measure writes "${some%=*}=write" --access write --measure latency
try turns cst bus top --access both --count 1 --interval 50ms

measure missed "$many" --window 0xffff
measure longer "$many" --window 1ms
measure windows "$long; sleep 0.1" --traced --window 4096
measure fewer "$long; sleep 0.1" --traced --window 1ms
measure polled "$long; sleep 0.1"
measure full "$flood" --measure transactions
measure ranged "$flood" --measure transactions --range 0..0xfff
measure one "$flood" --measure transactions --initiator DSS-DMA
measure filtered "$flood" --measure transactions --filter routeid=1

starved="vboardctl steady $probe count=20000 every=1000 dir=read wait=4000 credit=4000"
measure saturated "$starved" --access read --measure latency --window 10ms
measure shorter "$starved" --access read --measure latency --window 1ms
measure stuck "vboardctl steady $probe count=1 dir=read wait=70000" --access read --measure latency

vboardctl set cpu-traffic=1
for range in 80000000..0xbfffffff 800000000..0x83fffffff; do
	measure range${range%%.*} true --measure transactions --range 0x$range
done
try unseen cst bus learn --probe DRU0_TARGET
try mixed cst bus learn --probe $probe,CSI9_TARGET
sed '/^compatible/d' /usr/share/cst/boards/j721e.ini >nameless.ini
try nameless cst bus learn --board ./nameless.ini --probe $probe
cp /var/lib/cst/cptracer2.ini learnt.ini
vboardctl set cpu-traffic=0

vboardctl set stats-running=1
measure unlatched "$long" --window 1ms
measure traced "$long" --window 1ms --traced
vboardctl set stats-running=0

measure many "$some" --probe all
try joint cst record -o joint.cst --probe $probe,NAV_DDR_0 -- cases long 300
try alone cst record -o alone.cst -- cases tiny
sed '/^kind = tpiu/a receiver = yes' /usr/share/cst/boards/j721e.ini >receiver.ini
measure port "$some" --board ./receiver.ini --sink tpiu --window 20us
END

# has_all NAME COUNT [OPTION]...: so many transactions, and no loss.
has_all()
{
	ended "$1" 0
	same "$(total "$1" .matched --layout layout.ini) $(bus_losses "$1" --layout layout.ini)" "$2 "
}

# helps BEFORE STATUS PATTERN AFTER COUNT
helps()
{
	ended "$1" "$2" "$3"
	has_all "$4" "$5"
}
check "a longer --window for a buffer" helps windows 0 'a longer --window lasts longer' fewer 4000
check "leaving out --traced" helps windows 0 'without --traced there is no limit' polled 4000
check "--traced" helps unlatched 1 'record with --traced' traced 4000

fewer_are_missed()
{
	"$cst" bus report missed.cst | has /dev/stdin 'a longer --window misses fewer'
	has_all longer 20000
}
check "a longer --window for polls" fewer_are_missed

counts_have_room()
{
	"$cst" bus report saturated.cst 2>&1 | has /dev/stdin 'at its limit.*use a shorter --window'
	"$cst" bus report shorter.cst >out 2>&1
	lacks out 'limit|stands at'
	same "$(total shorter .credit_wait)" 80000000
	# No window is short enough for one wait.
	"$cst" bus report stuck.cst >out 2>&1
	has out 'the longest wait stands at'
	lacks out 'shorter --window'
}
check "a shorter --window for a count at its limit" counts_have_room

range_is_the_probes()
{
	ended range80000000 0 'DDR begins at 0x800000000'
	(($(rows range800000000.cst address --layout layout.ini | grep -c '^0x8........$') > 100))
}
check "a --range of the probe's addresses" range_is_the_probes

lesson_is_mended()
{
	ended unseen 1 'name a probe between the CPUs and the DDR with --probe'
	ended mixed 1 'learn with probes of one kind'
	ended nameless 0 'give it with --layout'
	diff <(rows range800000000.cst address --layout layout.ini) \
		<(rows range800000000.cst address --layout learnt.ini)
}
check "learning with one probe that sees the CPUs, and --layout" lesson_is_mended

mask_is_taken()
{
	ended apart 1 'with --filter routeid='
	ended masked 0
}
check "the filter that is printed" mask_is_taken

directions_in_turn()
{
	helps both 1 'record twice.*"cst bus top" takes them in turns' reads 300
	has_all writes 300
	has turns.out EMIF0_INITIATOR
}
check "one direction at a time" directions_in_turn

filters_make_room()
{
	local name

	ended full 0 'only --range, --initiator or --filter makes it last longer'
	for name in ranged one filtered; do
		lacks $name.err 'loss \(full\)'
		[[ -s $name.cst ]]
	done
}
check "filters make a buffer last" filters_make_room

probes_are_chosen()
{
	"$cst" bus report many.cst | has /dev/stdin '--probe NAME shows one in full'
	"$cst" bus report many.cst --probe EMIF0_INITIATOR >out
	lacks out 'shows one in full'
	"$cst" report joint.cst | has /dev/stdin 'other probes too, which --probe chooses'
	"$cst" report joint.cst --probe NAV_DDR_0 | has /dev/stdin '^The bus had .*NAV_DDR_0'
	exits 1 'record it with --probe' "$cst" report alone.cst --probe ddr
	exits 1 '"cst record --probe" records both' "$cst" bus report polled.cst --function plain
	"$cst" bus report joint.cst --function main | has /dev/stdin EMIF0_INITIATOR
	exits 1 '"cst bus report" reads it' "$cst" report polled.cst
}
check "--probe" probes_are_chosen

dumps_are_described()
{
	local matched='.probes[0].matched' layout=(--layout layout.ini)

	ended port 0 '"cst bus report DUMP --like port.cst"'
	exits 1 'with --like port.cst' "$cst" bus report port.cst
	exits 1 'with --board, --dcm or --like' "$cst" bus report port.bin
	same "$(json "$matched" bus report port.bin --like port.cst "${layout[@]}")" 300
	"$cst" export traced.cst --format ti -o dump.bin
	mv dump.dcm side.dcm
	exits 0 'give --measure or --dcm' "$cst" bus report dump.bin --board j721e "${layout[@]}"
	same "$(json "$matched" bus report dump.bin --board j721e --dcm side.dcm "${layout[@]}")" 4000
	layout+=(--board j721e --measure throughput)
	exits 0 'rates need --window and --clock' "$cst" bus report dump.bin "${layout[@]}"
	same "$(json '.probes[0].mb_per_s > 0' bus report dump.bin --window 1ms --clock 1GHz "${layout[@]}")" true
}
check "--like, --dcm, --measure and --window" dumps_are_described
