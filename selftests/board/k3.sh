#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The K3 boards as they are shipped: the jobs of TI's guide, and which function moved the bytes.
# Tier: check
# shellcheck source=selftests/board/bus-lib.sh
. "$(dirname "$0")/bus-lib.sh"

cat >jobs.sh <<'END'
job() {
	name=$1
	shift
	vboardctl mark "$name"
	try "$name" cst bus record -o "$name.cst" "$@" -- dd if=/dev/zero of=/dev/null bs=64K count=4
}
job early --measure transactions --filter priv=user
try before cst doctor --json
try learn cst bus learn -o learnt.ini
try after cst doctor --json
try reread cst bus report early.cst --rows
vboardctl set log-windows=1
for access in write $(! thorough || echo read); do
	job polled-$access --access $access --window 1ms
	job traced-$access --access $access --traced --window 100us
	job waits-$access --access $access --measure latency --window 1ms
	job traced-waits-$access --access $access --measure latency --traced --window 100us
done
vboardctl set log-transactions=1
job transactions --measure transactions
job filtered --measure transactions --filter priv=user --access write \
	--exclude 0x800000000..0x8000fffff
vboardctl set log-transactions=0 log-windows=0
vboardctl mark rest
try frames cst record -o frames.cst --probe ddr --access write -- frames
thorough && [ $board != am65x ] || return 0
try display cst record -o display.cst --probe ddr --access write -- \
	sh -c "vboardctl steady $probe count=300000 every=1000 bytecount=640 dir=write; exec frames"
vboardctl wait
try counters cst bus record -o counters.cst --probe ddr,DDRSS0 --access write -- \
	sh -c "vboardctl steady $probe count=20000 every=500 stride=64 dir=write; vboardctl wait"
try unfiltered cst bus record --probe DDRSS0 --initiator 0 -- true
sed 's/^burst = .*/burst = 16/' /usr/share/cst/boards/$board.ini >narrow.ini
try narrow cst doctor --board ./narrow.ini
END

run_jobs()
{
	boot "$board" <<<"board=$board probe=$probe; . ./jobs.sh"
	split_log
}

abilities()
{
	jq -r '[.abilities | to_entries[] | select(.value.can | not) | .key] | join(" ")' "$1.out"
}

learning_is_asked_for()
{
	ended early 0 'cst bus learn'
	same "$(abilities before)" transactions
	ended learn 0 'cst finds it from now on'
	has learn.out "measured.* routeid $direction bytecount priv address"
	has learn.out 'did not vary .*amode'
	same "$(abilities after)" ""
	# A capture from before.
	has reread.out ' user( |$)'
	same "$(rows early.cst priv --layout learnt.ini | sort -u)" user
}

statistics_are_logged()
{
	local access

	for access in write $(thoroughly echo read); do
		windows_are_logged "polled-$access" window "bytes matched"
		windows_are_logged "traced-$access" timestamp "bytes matched"
		windows_are_logged "waits-$access" window "tracked matched max_wait total_wait credit_wait"
		windows_are_logged "traced-waits-$access" timestamp "tracked matched max_wait total_wait"
		same "$(bus_losses "traced-$access")$(bus_losses "traced-waits-$access")" ""
	done
	(($(json '[.probes[].bytes] | add' bus report traced-write.cst) > 4 << 16))
}

# transactions_are_logged NAME CONDITION: the buffer has the first of them.
transactions_are_logged()
{
	local columns="address routeid $direction bytecount priv"

	named "$1.cst" "probe $columns" >got
	(($(wc -l <got) > 200))
	truth "$1" T "text[\"fate\"] == \"sent\" && $2" "$columns" >wanted
	head -n "$(wc -l <got)" wanted | diff - got
}

bytes_of()
{
	figure ".functions[] | select(.name == \"$1\") | .$2" report "${3:-frames}.cst"
}

# It fills a frame of 4 MiB four times, and the kernel clears that once. The model has no
# caches, so the kernel's work on each page fault reaches the bus too.
bytes_have_their_function()
{
	local filled all

	ended frames 0
	filled=$(bytes_of fill_frame own_bus_bytes)
	((filled > 20 << 20 && filled < 30 << 20))
	(($(bytes_of mix own_bus_bytes) + $(bytes_of checksum own_bus_bytes) < filled / 4))
	(($(bytes_of main bus_bytes) >= filled))
	"$plain_cst" report frames.cst | has /dev/stdin 'windows of 40[0-9] us'
	# The windows that a function touches have all of its bytes, and lack the first fill's.
	all=$(figure '[.probes[].bytes] | add' bus report frames.cst)
	same "$(figure "[.probes[].bytes] | add > 12582912 and add < $all - 8388608" \
		bus report frames.cst --function make_frame)" true
}

# Another initiator writes 640 MB/s throughout, which is 8 MB in the time that mix() takes.
steady_bytes_have_none()
{
	ended display 0
	(($(bytes_of mix own_bus_bytes display) < 6 << 20))
	(($(bytes_of fill_frame own_bus_bytes display) > 20 << 20))
}

second_witness()
{
	same "$(jq '.witness | .probe_bytes > 8e6 and .controller_bytes > 8e6' after.out)" true
	ended narrow 1
	has narrow.out 'Fault \(witness\): the DDR.s probes counted'
	ended unfiltered 1 'has no filters'
	# shellcheck disable=SC2016 # It is jq's variable.
	same "$(json '.probes | ([.[] | select(.name != "DDRSS0") | .bytes] | add) as $probes |
		$probes > 1280000 and (.[] | select(.name == "DDRSS0") | .bytes / $probes | . > 0.9 and . < 3)' \
		bus report counters.cst)" true
}

while read -r -u 3 board probe direction; do
	check "$board: the jobs cause no violation" run_jobs
	check "$board: transactions need learning, and have names after it" learning_is_asked_for
	check "$board: throughput and latency, polled and traced" statistics_are_logged
	check "$board: transactions in both directions" transactions_are_logged transactions 1
	check "$board: and through the filters" transactions_are_logged filtered '!f["priv"]'
	check "$board: the bytes are under the function that wrote them" bytes_have_their_function
	thorough || break
	[[ $board == am65x ]] || check "$board: the DDR controller is a second witness" second_witness
	[[ $board == am65x ]] || check "$board: and not those of a steady initiator" steady_bytes_have_none
done 3<<-'END'
	j721e EMIF0_INITIATOR opcode
	am65x EMIF0_INITIATOR opcode
	j722s DDR_NRT dir
END
