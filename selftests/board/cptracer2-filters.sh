#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# CP Tracer 2 in every mode and with every filter, under three layouts. What a
# filter should pass is worked out here, from the log of all transactions.
# Tier: check-all
# shellcheck source=selftests/board/bus-lib.sh
. "$(dirname "$0")/bus-lib.sh"

# The widths in TI's header, but CMSIDEBAND's, which is that of TI's code.
declare -A widths=(
	[routeid]=12 [dir]=1 [opcode]=6 [bytecount]=10 [amode]=2 [asel]=4 [atype]=2
	[chanid]=12 [clsize]=3 [cmsideband]=6 [csideband]=8 [dtype]=2 [emudbg]=1
	[epriority]=3 [excl]=1 [flush]=1 [fwpass]=2 [inner]=2 [interest]=1 [memtype]=2
	[orderid]=4 [outer]=2 [pable]=1 [priority]=3 [priv]=2 [privid]=8 [qos]=3
	[rsel]=4 [sdomain]=2 [secure]=1 [virtid]=12
)
attributes=$(printf '%s\n' "${!widths[@]}" | grep -vx 'dir\|opcode' | xargs)

# add_case NAME PROBE TRAFFIC CONDITION OPTION...
add_case()
{
	local name=$1 probe=$2 traffic="" choice traced=--traced polled=""

	for choice in $3; do
		traffic+="vboardctl random $probe count=40 every=2000 seed=$((++serial)) ${choice#-};"
	done
	cases+=("$name $probe $4")
	# Each filter meets both ways of getting each statistic, over the seeds.
	(((${#cases[@]} + seed) % 2)) && traced="" polled=--traced
	for options in "throughput $polled" "latency $traced" transactions; do
		echo "measure $name.${options%% *} '${traffic%;}' --layout layout.ini" \
			"--probe $probe --window 50us --measure $options ${*:5}"
	done | sed '/--traced\|transactions/!s/50us/500us/'
}

# The value itself, and each that differs from it in one bit.
add_filter()
{
	local name=$1 probe=$2 width=${widths[$1]} value bit choices

	value=$(((seed * 2654435761 >> 7 ^ ${#cases[@]}) % (1 << width)))
	[[ $name != opcode ]] || value=$((seed * 5 % 15))
	choices="$name=$value $name=$value"
	for ((bit = 0; bit < width; bit++)); do
		((bit != 6)) || choices+=" $name=$value"
		choices+=",$((value ^ 1 << bit))"
	done
	add_case "$name" "$probe" "$choices" "f[\"$name\"] == $value" --filter "$name=$value"
}

write_cases()
{
	local name inside='f["address"] >= 34393292800 && f["address"] <= 34896609279'
	local range=0x802000000..0x81fffffff

	cases=() serial=$((1000 * seed))
	add_filter dir NAV_DDR_0
	add_filter opcode EMIF0_INITIATOR
	for name in $attributes; do
		if ((${#cases[@]} % 3)); then
			add_filter "$name" EMIF0_INITIATOR
		else
			add_filter "$name" NAV_DDR_1
		fi
	done
	add_case range EMIF0_INITIATOR - "$inside" --range $range
	add_case exclude PCIE_HSLV_0 - "!($inside)" --exclude $range
	add_case writes EMIF0_INITIATOR - 'int(f["opcode"] / 8) == 1' --access write
	add_case dir-writes ONCHIP_SRAM - 'f["dir"] == 0' --access write
	add_case masked CSI0_TARGET routeid=0x23e-0x245 'int(f["routeid"] / 4) == 144' \
		--filter routeid=0x241/0xffc
	add_case named EMIF0_INITIATOR routeid=0xa1f-0xa22 'int(f["routeid"] / 2) == 1296' \
		--initiator dss-dma,DSS-FBDC
	add_case symbols EMIF0_INITIATOR 'opcode=11-13 opcode=12' \
		'f["opcode"] == 12 && f["memtype"] == 3' --filter opcode=writeback --filter memtype=uncached
}

# Statistics take reads, unless the request has chosen a direction.
direction()
{
	case $1 in
	dir | opcode | *writes | symbols) echo 1 ;;
	*) [[ $2 == @(EMIF|CSI)* ]] && echo 'f["opcode"] < 8' || echo 'f["dir"]' ;;
	esac
}

# statistics_match NAME CONDITION "COUNT..." PROGRAM
statistics_match()
{
	local key=window

	has "$1.err" '(window is|windows are) in|bytes of trace'
	grep -q windows "$1.err" || key=timestamp
	windows_are_logged "$1" $key "$3"
	same "$(awk '{ for (i = 3; i <= NF; i++) sum[i] = NF == 7 && i == 5 ? ($i > sum[i] ? $i : sum[i]) : sum[i] + $i; n = NF }
		END { for (i = 3; i <= n; i++) printf "%d ", sum[i] }' got)" \
		"$(from_log "$1" T 1 "all++; if ($2) { n++; bytes += f[\"bytecount\"]; total += f[\"wait\"]
			credit += f[\"credit\"]; if (f[\"wait\"] > max) max = f[\"wait\"] }" "$4")"
}

transactions_match()
{
	local columns="address $attributes"

	[[ $2 == @(EMIF|CSI)* ]] && columns+=" opcode" || columns+=" dir"
	named "$1.cst" "probe $columns" >got
	truth "$1" T "$3" "$columns" >wanted
	diff wanted got
	# The filter had something to pass, and something to stop.
	(($(wc -l <got) > 0 && $(wc -l <got) < $(grep -c '^T' "$1.log")))
}

case_matches()
{
	local name=$1 probe=$2 passed

	passed="($3) && $(direction "$name" "$probe")"
	transactions_match "$name.transactions" "$probe" "$3"
	statistics_match "$name.throughput" "$passed" "bytes matched" 'printf "%d %d ", bytes, n'
	statistics_match "$name.latency" "$passed" "tracked matched max_wait total_wait credit_wait" \
		'printf "%d %d %d %d %d ", all, n, max, total, credit'
}

for seed in 1 2 5; do
	write_cases >cases.sh
	check "seed $seed: recordings cause no violation" \
		bus_boot --set layout-seed=$seed --set log-transactions=1 j721e <cases.sh
	for line in "${cases[@]}"; do
		read -r name probe condition <<<"$line"
		check "seed $seed: $name" case_matches "$name" "$probe" "$condition"
	done
done
