#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The K3 boards. Linux's ti_sci driver vouches for the firmware, and OpenCSD for
# the frames and the STP; the register-level cases are in guest/k3-*.
# shellcheck disable=SC2016 # Perl expands these.
# shellcheck source=/dev/null
. "$(dirname "$0")/lib.bash"

# capture BOARD SEED
capture() {
	board --log log --tpiu tpiu.out --set debug-power=1 --set cpu-traffic=0 \
		--set log-transactions=1 --set layout-seed="$2" \
		--set stp-version=$((3 + $2 % 2)) "$1" -- ./k3-capture
}

# logged NAME GTC-PERIOD: the messages that the log says capture NAME was sent.
logged() {
	NAME=$1 PERIOD=$2 perl -ne '
	$inside = $1 eq $ENV{NAME} if /^M capture (\w+)/;
	next unless $inside;
	%f = /(\w+)=(\w+)/g;
	if (/^S .*complete=1/) {
		($kind, $time) = delete @f{qw(mode timestamp)};
		delete @f{qw(run window start end cycles complete traced)};
	} elsif (/^T .*fate=sent/) {
		($kind, $time) = ("transaction", int($f{time} / $ENV{PERIOD}));
		$f{address} = hex $f{address};
		delete @f{qw(run window time fate wait credit)};
		$lost = 0;
	} else {
		print "overflow 32\n" if /fate=lost/ && !$lost++;
		next;
	}
	print join(" ", $kind, 32, "timestamp=$time",
		map { "$_=$f{$_}" } sort keys %f), "\n"' log
}

# decodes NAME KIND FILE head|tail LEAST [OPTION...]: unless the buffer cut it,
# the capture is all that was logged.
decodes() {
	local count

	list_stp "$3" 30 "${@:6}" | "$TESTS/messages" layout.ini "$2" >decoded || return
	count=$(wc -l <decoded)
	equal "$((count >= $5)) messages: $count" "1 messages: $count" || return
	[[ $1 == wrapped || $1 == full ]] || count=100000
	logged "$1" "$period_ns" >sent
	"$4" -n "$count" sent | diff - decoded
}

all_decode() {
	decodes throughput throughput throughput.bin head 8 &&
		decodes latency latency latency.bin head 8 &&
		decodes transaction transaction transaction.bin head 400 &&
		decodes overflow transaction overflow.bin head 391 &&
		grep -q '^overflow' decoded
}

ends_decode() {
	CUT=1 decodes wrapped transaction wrapped.bin tail 500 &&
		decodes full transaction full.bin head 500
}

# The windows' counts, again from the transactions, with no help from the model.
windows_add_up() {
	perl -ne '
	%f = /(\w+)=(\w+)/g;
	if (/^T /) {
		$sum{tracked}++;
		next if $f{opcode} >> 3 != $f{run} - 1;
		$sum{matched}++;
		$sum{bytes} += $f{bytecount};
		$sum{total_wait} += $f{wait};
		$sum{credit_wait} += $f{credit};
		$sum{max_wait} = $f{wait} if $f{wait} > $sum{max_wait};
	} elsif (/^S /) {
		exists $f{$_} && $f{$_} != $sum{$_} and die "$_ at line $.\n"
			for qw(tracked matched bytes total_wait credit_wait max_wait);
		die "length at line $.\n"
			if $f{complete} && $f{end} - $f{start} != 0xfffff;
		%sum = ();
		$windows++;
	}
	END { $? ||= $windows < 16 }' log
}

sequence_bytes_count_up() {
	equal "$(list_stp transaction.bin 30 -o_raw_unpacked |
		sed -n 's/.*ID_DATA\[0x6f\]; *//p' | perl -ne '
		$wrong++ if $. > 1 && hex != ($last + 1) % 256;
		$last = hex;
		END { print $. > 20 && !$wrong }')" 1
}

count_syncs() {
	local name

	for name; do
		list_stp "$name.bin" 30 | grep -c ASYNC
	done | xargs
}

provide poke stores cases k3 k3-capture k3-power k3-registers
check "a module can use ti_sci" build_modules arm64 tisci
for name in j721e am65x; do
	check "$name: the firmware's cases run" run_cases k3-power $name
	check_cases
done

check "the registers' cases run" run_cases k3-registers j721e
check_cases
check "the loss is logged" grep -q '^O EMIF0_INITIATOR .* lost=12$' log
check "syncs come as often as the register says" equal \
	"$(count_syncs never bytes exponent requested ignored)" '1 11 3 2 1'

# These seeds give both ends for the timestamp, and each way to tell messages apart.
for run in j721e:1:4 j721e:2:4 j721e:5:4 am65x:6:5; do
	IFS=: read -r name seed period_ns <<<"$run"
	title="$name, seed $seed:"
	check "$title captures with no violation" capture "$name" "$seed"
	check "$title windows are the sums of their transactions" windows_add_up
	check "$title OpenCSD and the layout give the logged messages" all_decode
	check "$title a wrapped buffer has the end, a full one the start" ends_decode
	check "$title the TPIU has the same" \
		decodes tpiu transaction tpiu.out head 400 -tpiu
done
check "the TBR's sequence bytes count up" sequence_bytes_count_up
finish
