# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the test scripts share. Each prints TAP and fails if a check does.

set -o pipefail

top=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/..")
samples=${CST_SAMPLES:-$top/../shared/samples}
harness=$(mktemp -d)
work=$harness/work
mkdir "$work"
nr_checks=0
nr_failed=0

# watched COMMAND: prints the path of a script that stands in for COMMAND, a build of cst.
#
# The shell drops the status of a command substitution in an argument, and of any process
# substitution, so a cst that printed the right answer and then crashed would pass. The
# script notes each status but 0 and the one that "exits" asks for, and "check" looks at
# the notes. A reader that has seen enough, such as head, ends cst with SIGPIPE, which is
# no fault.
watched()
{
	local script

	script=$(mktemp -d -p "$harness")/cst
	cat >"$script" <<-END
		#!/bin/sh
		'$(realpath -ms "$1")' "\$@"
		status=\$?
		[ \$status != 141 ] || [ ! -p /dev/stdout ] || exit 0
		[ \$status = 0 ] || [ \$status = "\${CST_WANTED_STATUS:-}" ] ||
			echo "status \$status from cst \$*" >>'$harness/unexpected'
		exit \$status
	END
	chmod +x "$script"
	echo "$script"
}

real_cst=${CST:-$top/build/bin/cst}
# shellcheck disable=SC2034 # The tests use it.
build=${real_cst%/bin/cst}
cst=$(watched "$real_cst")
# Without sanitizers, which take most of the time of a long listing.
# shellcheck disable=SC2034 # The tests use it.
plain_cst=$(watched "$top/build/bin/cst")

# Prints and forgets the notes, and fails if there were any.
nothing_unexpected()
{
	[[ -e $harness/unexpected ]] || return 0
	cat "$harness/unexpected"
	rm "$harness/unexpected"
	false
}

finish()
{
	local status=$?

	# The guest's "try" leaves these, and "ended" removes those that a test asks about.
	find "$work" -maxdepth 1 -name '*.failed' -exec cat {} + >"$harness/unasked"
	[[ ! -s $harness/unasked ]] || cat "$harness/unasked" >>"$harness/unexpected"
	[[ ! -e $harness/unexpected ]] || check "no command failed unnoticed" true
	rm -rf "$harness"
	echo "1..$nr_checks"
	exit $((status || nr_failed))
}
trap finish EXIT

# check NAME COMMAND...: the command's output is shown only if it fails.
# Inside it, the first command that fails ends it.
check()
{
	local name=$1 began=$SECONDS status

	shift
	nr_checks=$((nr_checks + 1))
	: >"$harness/where"
	(
		set -eE
		trap 'echo "at ${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND" >"$harness/where"' ERR
		"$@"
	) >"$harness/output" 2>&1
	status=$?
	nothing_unexpected >"$harness/notes" || status=1
	if ((status == 0)); then
		echo "ok $nr_checks $name"
	else
		echo "not ok $nr_checks $name"
		head -q -n 20 "$harness"/{notes,where,output} | sed 's/^/# /'
		nr_failed=$((nr_failed + 1))
	fi
	((SECONDS - began < 10)) || echo "# that took $((SECONDS - began)) s"
}

# Fails under "make quick" and "make check", so that a script can leave its slow part to
# "make check-all". A script that is run by name runs whole.
thorough()
{
	[[ -z ${CST_BRIEF:-} ]]
}

# thoroughly COMMAND...: runs it unless "thorough" fails.
thoroughly()
{
	! thorough || "$@"
}

# Ends the script where there are no samples. Under CI=true, run-tests fails the skip.
need_samples()
{
	[[ -d $samples/coresight ]] && return
	echo "ok $((++nr_checks)) samples # SKIP not in $samples; set CST_SAMPLES"
	exit
}

# same GOT WANTED
same()
{
	[[ $1 == "$2" ]] || { echo "got '$1', wanted '$2'" && false; }
}

# has FILE PATTERN, lacks FILE PATTERN
has()
{
	# With -q, grep would stop reading at the first match, and break a pipe.
	[[ $(grep -Ec -- "$2" "$1") -gt 0 ]] ||
		{ echo "no '$2' in:" && cat "$1" && false; }
}

lacks()
{
	[[ -e $1 ]] || return
	if grep -E -- "$2" "$1"; then
		echo "did not expect '$2' in $1"
		false
	fi
}

# exits STATUS PATTERN COMMAND...: with PATTERN on its standard error.
exits()
{
	local wanted=$1 pattern=$2 status=0

	shift 2
	CST_WANTED_STATUS=$wanted "$@" >"$work/out" 2>"$work/err" || status=$?
	has "$work/err" "$pattern" && same "$status" "$wanted"
}

# json FILTER COMMAND...: jq's FILTER of what cst prints.
json()
{
	local filter=$1

	shift
	"$cst" "$@" --json | jq -r "$filter"
}
