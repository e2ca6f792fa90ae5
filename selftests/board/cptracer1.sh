#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# CP Tracer 1 on the 32-bit 66AK2H. What a filter should pass is worked out here.
# Tier: check
# shellcheck source=selftests/board/bus-lib.sh
. "$(dirname "$0")/bus-lib.sh"

inside='f["address"] >= 34393292800 && f["address"] <= 34896609279'
# NAME|OPTIONS|WHAT COUNTER 0 TAKES|WHAT COUNTER 1 TAKES
mapfile -t cases <<END
all||1|1
masters|--initiator DSP3,Arm,100-127|f["master"] == 3 || int(f["master"] / 4) == 2 || f["master"] >= 100|1
versus|--initiator 0-40 --versus EDMA0,33-90|f["master"] <= 40|f["master"] >= 25 && f["master"] <= 90 && (f["master"] < 28 || f["master"] > 31)
reads|--access read|f["dir"] == 1|1
writes|--access write|f["dir"] == 0|1
dma|--origin dma|f["origin"] == 2|1
code|--origin cpu-instruction|f["origin"] == 1|1
data|--origin cpu-data,dma|f["origin"] != 1|1
range|--range 0x802000000..0x81fffffff|$inside|$inside
exclude|--exclude 0x802000000..0x81fffffff|!($inside)|!($inside)
END
counts="bytes versus_bytes wait grants"
logged_counts="throughput0 throughput1 wait grants"

# Splits at the bars that are not awk's.
read_case()
{
	IFS=$'\t' read -r name options chosen versus < <(sed 's/ || /\x01/g; s/||/| |/; s/|/\t/g; s/\x01/ || /g' <<<"$1")
}

write_script()
{
	local line traffic='vboardctl random DDR3A count=300 every=3000' name options chosen versus

	for line in "${cases[@]}"; do
		read_case "$line"
		echo "measure $name.polled '$traffic' --layout layout.ini $options"
		echo "measure $name.traced '$traffic' --layout layout.ini $options --traced --window 100us"
		echo "measure $name.events '$traffic' --layout layout.ini $options --measure transactions --address-slice 20"
	done
	cat <<-END
		set -- --layout layout.ini
		measure kinds '$traffic' "\$@" --measure transactions --window 300us --priority 3 --pacing 1 \\
			--events new-request,last-read,last-write,access-status
		measure several '$traffic; vboardctl random MSMC_6 count=99; vboardctl random L2_0' "\$@" \\
			--probe DDR3A,MSMC_6,L2_0 --traced --window 20000
		measure triggered '$traffic; vboardctl wait; vboardctl emu 0; vboardctl burst DDR3A count=5
			sleep 0.002; vboardctl emu 1; $traffic' "\$@" --traced --window 100us --emu in
		measure driving 'vboardctl burst DDR3A master=2,3 count=9' "\$@" --initiator 0-7 --emu emu1
		vboardctl get emu0 emu1 >pulses
		flood='vboardctl random DDR3A count=9000 every=500'
		measure full "\$flood" "\$@" --measure transactions
		measure wrap "\$flood" "\$@" --measure transactions --circular
		vboardctl set DDR3A.overflow=100
		measure overflow '$traffic' "\$@" --measure transactions
		vboardctl steady DDR3A master=31 every=1000 bytecount=50 dir=write
		try top cst bus top "\$@" --by-initiator --count 1 --interval 10ms --json
		vboardctl stop
	END
}

# The windows that cst reports are the first of the log's, in order.
traced_windows_match()
{
	rows "$1" "probe $counts" "${@:3}" | sort -s -k 1,1 >got
	truth "$2" S 'f["complete"] && f["traced"]' "$logged_counts" | sort -s -k 1,1 | diff - got
	[[ -s got ]]
}

sums_match()
{
	same "$(total "$1" '"\(.bytes) \(.versus_bytes) \(.wait) \(.grants)"')" \
		"$(from_log "$1" T 1 "if ($2) a += f[\"bytecount\"]; if ($3) b += f[\"bytecount\"]
			wait += f[\"wait\"]; n++" 'printf "%d %d %d %d", a, b, wait, n')"
}

case_matches()
{
	local name options chosen versus

	read_case "$1"
	windows_are_logged "$name.polled" window "$counts" "$logged_counts"
	sums_match "$name.polled" "$chosen" "$versus"
	traced_windows_match "$name.traced.cst" "$name.traced"
	sums_match "$name.traced" "$chosen" "$versus"
	rows "$name.events.cst" "master transaction dir address" >got
	from_log "$name.events" T "$chosen" 'printf "%d %d %d 0x%x\n", f["master"], f["transaction"],
		f["dir"], int(f["address"] / 1048576) % 1024' | diff - got
	[[ -s got ]]
}

every_kind_of_event()
{
	rows kinds.cst "record masters" | tr - _ | sed 's/ _$//; s/0x//' >got
	from_log kinds N 1 'print text["kind"] (text["kind"] == "access_status" ? " " text["masters"] : "")' | diff - got
	same "$(cut -d ' ' -f 1 got | sort -u | xargs)" "access_status last_read last_write new_request"
}

triggers_work()
{
	same "$(total triggered .grants) $(xargs <pulses)" "5 0 9"
}

# keeps NAME head|tail LOSS
keeps()
{
	rows "$1.cst" "probe master transaction" >got
	same "$(bus_losses "$1")" "$3"
	(($(wc -l <got) > 200))
	truth "$1" N 'text["fate"] == "sent"' "master transaction" >wanted
	"$2" -n "$(wc -l <got)" wanted | diff - got
}

dump_decodes()
{
	"$cst" export several.cst --format ti -o dump.bin
	traced_windows_match dump.bin several --board k2h
}

write_script >recordings.sh
while read -r -u 3 seed sink settings; do
	name="seed $seed, $sink"
	read -r -a options <<<"$settings"
	# The TI ETB stands where the TBR would.
	{
		[[ $sink == TBR ]] ||
			echo "sed '/^.tbr/,/^kind/s/ti-tbr/ti-etb/' /usr/share/cst/boards/k2h.ini >etb.ini; cst topology apply etb.ini"
		cat recordings.sh
	} >guest-script.sh
	check "$name: recordings cause no violation" bus_boot --set layout-seed="$seed" \
		--set log-transactions=1 "${options[@]}" k2h <guest-script.sh
	for line in "${cases[@]}"; do
		check "$name: ${line%%|*}" case_matches "$line"
	done
	check "$name: every kind of event" every_kind_of_event
	check "$name: several tracers" traced_windows_match several.cst several
	check "$name: their raw dump" dump_decodes
	check "$name: EMU triggers, in and out" triggers_work
	check "$name: a full buffer keeps the beginning" keeps full head full
	check "$name: a wrapped one the end" keeps wrap tail wrap
	check "$name: an overflow is reported" keeps overflow head overflow
	check "$name: bus top finds the master" has top.out '"PCIe", "read_mb_per_s": 0, "write_mb_per_s": (49\.9|50)'
	thorough || break
done 3<<-'END'
	1 TBR
	2 ETB --set stp1=1
	3 TBR --set stp-version=4 --set word-gap=3000 --set window-plus-one=1
END

thorough || exit 0

left_busy=DDR3A check "the shipped layout causes no violation" bus_boot --set preset-exports=0 k2h <<'END'
traffic='vboardctl random DDR3A count=300 every=3000; vboardctl get DDR3A.exports'
measure unset "$traffic"
for options in "--window 1000" "--initiator Arm" "--range 0..9"; do
	try "refused${options% *}" cst bus record -o refused.cst $options -- true
done
try top cst bus top
try doctor cst doctor
try learn cst bus learn
vboardctl set DDR3A.preset=1 DDR3A.debugger=1
measure found "$traffic" --as-found --window 65535
measure timed "$traffic" --as-found --window 1ms
vboardctl get DDR3A.exports >exports.after
measure events "$traffic" --events last-read --measure transactions
measure owned true --layout layout.ini
vboardctl set stm.debugger=1
measure stm true
vboardctl set stm.debugger=0 tracer-divider=1
measure fast 'sleep 0.005' --probe DDR3B --layout layout.ini --traced --window 100000
END

as_found()
{
	ended found 0
	traced_windows_match found.cst found
	same "$(total found '"\(.grants) \(.mb_per_s > 0)"')" "300 true"
	same "$(cat found.out exports.after events.out | xargs)" "1 0 4"
	ended timed 0
	same "$(total timed '"\(.grants) \(.window_cycles / 1000 | round)"')" "300 333"
	ended events 0 'shown raw; events need the layout'
}
check "a tracer that a debugger set up is captured, and its export put back" as_found
check "one that nobody set up is explained" ended unset 1 'only what other software has set it up for'

setup_is_refused()
{
	local option

	for option in --window --initiator --range; do
		ended "refused$option" 1 'needs the layout entry "window"'
	done
	has <(cat refused--*.err) 'cslr_cp_tracer.h'
	ended top 1 'layout entry'
	has doctor.out 'cannot be set up without a layout.* free PDK for C6678'
	ended learn 1 'only CP Tracer 2'
	[[ ! -e refused.cst ]]
}
check "setting one up is refused by the entry's name" setup_is_refused
check "a debugger's tracer is not set up" ended owned 1 'DDR3A: an external debugger'
check "nor its STM" ended stm 1 'stm: an external debugger'
check "a wrong divider is pointed out" ended fast 0 'means a clock of (99.|100.) MHz, not 333'
