# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Comparing calls and their times with the board's log, which needs a board of one CPU:
# busy CPUs share the emulator's clock.
# shellcheck source=selftests/board/subjects-lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/subjects-lib.sh"

# boot_timed [OPTION]... BOARD: as boot. "timed NAME ARGUMENT..." records with calls logged.
boot_timed()
{
	local script

	script=$(cat)
	cat - <(echo "$script") <<'END' | boot --cpus 1 "$@"
timed() {
	name=$1
	shift
	vboardctl mark $name
	try $name sh -c 'vboardctl set log-from-thread=$(($$ + 1)) log-calls=1
		exec cst record "$@"' sh -o $name.cst "$@"
	vboardctl set log-calls=0
}
END
}

# true_calls NAME LEAST_CALLS LEAST_LONG [part]: the stack equals the log's at every call, and
# each call of over 100 us is within 2% of its true time.
true_calls()
{
	local calls long error

	ended "$1" 0
	"$plain_cst" decode --calls --json --strict "$1.cst" |
		node "$top/selftests/board/true-calls.js" log "$1" "${@:4}" | tee "$1.compared"
	read -r calls long error <"$1.compared"
	echo "# $1: $calls calls; the worst of $long long ones is $error% off" >>figures
	((calls >= $2 && long >= $3))
	[[ $error == [01].* ]]
}

# paths NAME FUNCTION: each stack, from main or from its root, on which it is called; and how often.
paths()
{
	"$plain_cst" decode --calls --json "$1.cst" "${@:3}" | jq -rn --arg name "$2" '
		foreach (inputs | select(.type == "enter")) as $call ({};
			"\($call.tid) \($call.stack)" as $key |
			.[$key] = (.[$key] // [])[:$call.depth] + [$call.function] | .last = .[$key];
			select($call.function == $name and $call.called) | .last |
			.[index("main") // 0:] | join(" > "))' | sort | uniq -c | xargs
}

# of NAME FUNCTION FIELD [OPTION]...
of()
{
	figure ".functions[] | select(.name == \"$2\") | .$3" report "$1.cst" "${@:4}"
}

# near GOT WANTED PERCENT
near()
{
	((100 * ($1 > $2 ? $1 - $2 : $2 - $1) <= $3 * $2)) ||
		{ echo "got $1, which is over $3% from $2" && false; }
}
