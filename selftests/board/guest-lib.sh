# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# What "boot" gives the scripts that run in the guest.

PATH=$PATH:/usr/lib/cst

# The guest's scripts go on after a failure, so it is noted for "boot". A function, unlike
# a script in cst's place, adds no process for a recording to see. "command cst" is for a
# job in the background, and for a caller that keeps the status itself.
cst() {
	command cst "$@" || note_status $? "cst $*"
}

# Waits for the last job in the background, which must succeed.
reap() {
	wait $! || note_status $? "a job in the background"
}

note_status() {
	[ "$1" != 141 ] || [ ! -p /dev/stdout ] || return 0
	echo "status $1 from $2" >>/share/unexpected
	return "$1"
}

# try NAME COMMAND...: keeps NAME.out, NAME.err and NAME.status. If COMMAND fails, the test
# fails too, unless it asks "ended NAME STATUS".
try() {
	name=$1
	shift
	[ "$1" != cst ] || set -- command "$@"
	"$@" >"$name.out" 2>"$name.err"
	set -- $? "$*"
	echo "$1" >"$name.status"
	[ "$1" = 0 ] || echo "$name: status $1 from $2" >"$name.failed"
}

# record NAME ARGUMENT...: tries "cst record -o NAME.cst" with the log on.
record() {
	name=$1
	shift
	vboardctl mark "$name"
	# The recorder's own branches would swamp the log.
	# shellcheck disable=SC2016 # The inner shell expands it.
	try "$name" sh -c 'vboardctl set log-from-thread=$(($$ + 1)) log=1
		exec cst record "$@"' sh -o "$name.cst" "$@"
	vboardctl log off
}
