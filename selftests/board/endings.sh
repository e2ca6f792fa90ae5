#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# How a recording ends, what it passes on, and what it leaves of earlier files.
# Tier: check
# shellcheck source=selftests/board/subjects-lib.sh
. "$(dirname "$0")/subjects-lib.sh"

subject endings endings -Wl,-z,now

check "recordings cause no violation" boot --cpus 2 hikey960 <<'END'
take() { name=$1; shift; try $name cst record -o $name.cst "$@"; }
mkdir -p /dev/pts
mount -t devpts devpts /dev/pts
take daemon -- ./endings daemon
try once ./endings type 1 cst record -o once.cst -- ./endings serve 0
try twice ./endings type 2 cst record -o twice.cst -- ./endings serve 1000
take timed --duration 50ms -- sleep 1000
take strict --strict --duration 50ms -- sh -c 'sleep 1000 &'
killall endings sleep
take failing -- sh -c 'exit 3'
take killed -- sh -c 'kill -SEGV $$'
take cpus --cpu all --duration 20ms

umask 022
mkdir /tmp/own
cd /tmp/own
cst record -- cases tiny >/dev/null
cp trace.cst /share/first.cst
cst report --top all >/share/default.out
command cst record --function nosuch -- true 2>/dev/null
cp trace.cst.old /share/old.cst
stat -c '%n %a' * >/share/modes
cd /share
END

check "a child that outlives its parent is followed" has_counts daemon 100 chore

shutdown_is_traced()
{
	ended once 7 'a second Ctrl-C'
	same "$(counts once chore)" 50
}
check "the first Ctrl-C is the program's, whose shutdown is traced" shutdown_is_traced

is_unfinished()
{
	ended "$1" "$2" 'loss \(unfinished\)'
	same "$(losses "$1")" unfinished
}
check "a second ends the recording, which is a loss" is_unfinished twice 0
check "so is the end of the time" is_unfinished timed 0
check "and a child that is left, which fails --strict" is_unfinished strict 1
check "the program's status is passed on" ended failing 3
check "a signal as 128 and its number" ended killed 139
check "whole CPUs need no program" ended cpus 0 'bytes of trace'

earlier_capture_is_kept()
{
	cmp first.cst old.cst
	has default.out ' plain'
	same "$(xargs <modes)" "trace.cst 600 trace.cst.old 600"
}
check "a capture has a default name, is private, and outlasts a failed run" earlier_capture_is_kept

modes()
{
	stat -c %a "$@" | sort -u | xargs
}

exports_are_private()
{
	umask 022
	chmod 600 first.cst
	"$cst" export first.cst --format html -o private.html
	"$cst" export first.cst --format perf -o private.data
	"$cst" export first.cst --format snapshot -o private
	same "$(modes private.html private.data private.data.images/* private/*)" 600
	same "$(modes private private.data.images)" 700
	chmod 644 first.cst
	"$cst" export first.cst --format html -o private.html
	"$cst" export first.cst --format html
	same "$(modes private.html) $(modes trace.html)" "600 644"
}
check "an export is no more readable than its input, or the file that it replaces" exports_are_private

# limited OPTION FORMAT PATH: with room for the small files only. The option deals with SIGXFSZ.
limited()
{
	local status=0

	(ulimit -c 0 -f 40 && env "$1" "$real_cst" export daemon.cst --format "$2" -o "$3") || status=$?
	echo $status
}

failed_exports_leave_no_trace()
{
	mkdir exports
	"$cst" export first.cst --format snapshot -o exports/snapshot
	"$cst" export first.cst --format perf -o exports/perf.data
	cp -r exports before
	same "$(limited --ignore-signal=XFSZ snapshot exports/snapshot)" 1
	same "$(limited --ignore-signal=XFSZ perf exports/perf.data)" 1
	same "$(limited --default-signal=XFSZ snapshot exports/snapshot)" 153
	same "$(limited --default-signal=XFSZ snapshot exports/new)" 153
	exits 1 'strict allows no loss' "$cst" export timed.cst --strict --format perf -o exports/perf.data
	diff -r before exports
}
check "a failed or interrupted export leaves the earlier one whole" failed_exports_leave_no_trace

thorough || exit 0

many_threads()
{
	boot --cpus 2 hikey960 <<-'END'
		./endings many 2000 &
		until [ -e many.ready ]; do sleep 0.1; done
		ulimit -n 1024
		try many cst record -o many.cst --pid $! --duration 100ms --strict
		kill $!
	END
	ended many 0
	(($(calls many chore) > 10))
}
check "--pid of 2000 threads needs few descriptors" many_threads

crash_is_saved()
{
	boot --reboots 1 --cpus 2 testchip <<-'END'
		[ $VBOARD_BOOT = 1 ] || cst record -o armed.cst --recoverable -- sh -c 'true | true; ./endings hang'
		cp armed.cst copy.cst
		try recovered cst recover copy.cst --last 50
		try armed cst record -o armed.cst --recoverable -- true
		try again cst record -o armed.cst --recoverable -- true
	END
	ended recovered 0
	has recovered.out culprit
	ended armed 0 'saved in armed.cst.crash1'
	ended again 0
	lacks again.err crash
	"$cst" decode --branches armed.cst.crash1 | has /dev/stdin culprit
}
check "a crash is recovered after forks, and arming again saves it first" crash_is_saved
