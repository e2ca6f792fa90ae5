# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the tests of crashes and of their replay share.
# shellcheck source=selftests/board/subjects-lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/subjects-lib.sh"

# line_of COMMENT: the line of crashes.c that has it.
line_of()
{
	grep -n "/\* $1 \*/" "$top/selftests/board/subjects/crashes.c" | cut -d : -f 1
}

# died NAME "SIGNAL ADDRESS" FRAME...: each of the innermost frames is FUNCTION or FUNCTION:LINE.
died()
{
	local frame wanted=()

	for frame in "${@:3}"; do
		wanted+=("$frame$([[ $frame == *:* ]] || echo ':[0-9a-z]+')")
	done
	same "$(json '"\(.signal) \(.address)"' crash "$1.cst" --image crashes)" "$2"
	json '[.backtrace[] | "\(.function):\(.line)"] | join(" ")' crash "$1.cst" --image crashes |
		has /dev/stdin "^${wanted[*]}( |$)"
}

# replay NAME COMMAND...: what gdb prints for the commands.
replay()
{
	local command options=()

	for command in "${@:2}"; do
		options+=(-ex "$command")
	done
	"$cst" replay "$1.cst" --image crashes -- -nx -batch "${options[@]}" 2>&1
}

goes_back_to_the_cause()
{
	replay "$1" 'break set_name' reverse-continue bt finish 'reverse-next' 'break echo' \
		reverse-continue 'bt 3' reverse-finish reverse-step >session
	has session "^#0  set_name .* at .*crashes.c:"
	has session '^#1 .* in spoil_pointer '
	has session '^#2 .* in main '
	has session "^#1 .* in pump .*crashes.c:$(line_of pump)$"
	lacks session 'Python Exception|corrupt stack|Cannot access|rror'
}
