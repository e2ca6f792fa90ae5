# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs the kselftests that fit a configuration, and holds their skips to the file "skips".
# shellcheck source=selftests/board/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

shopt -s extglob

# listed CONFIGURATION PROGRAM: the words that "skips" has for them, one on a line.
listed()
{
	local configurations programs tests

	while read -r configurations programs tests; do
		# shellcheck disable=SC2053 # These are patterns.
		[[ $1 != $configurations || $2 != $programs ]] || xargs -r -n 1 <<<"$tests"
	done < <(grep '^[^#]' "$top/selftests/board/skips")
}

# fitting_programs CONFIGURATION
fitting_programs()
{
	local program

	for program in $(basename -s .c "$top"/selftests/kselftest/*_test.c); do
		[[ $(listed "$1" "$program") == *unfit* ]] || echo "$program"
	done
}

# misplaced_skips CONFIGURATION PROGRAM: by what it has left in PROGRAM.out.
misplaced_skips()
{
	local -A used
	local -a patterns
	local name outcome pattern wanted

	mapfile -t patterns < <(listed "$1" "$2")
	while read -r name outcome; do
		wanted=
		for pattern in "${patterns[@]}"; do
			# shellcheck disable=SC2053 # It is a pattern.
			[[ $name != $pattern ]] || wanted=1 used[$pattern]=1
		done
		if [[ $outcome == '# SKIP'* ]]; then
			[[ $wanted ]] || echo "$2 $name is not listed: $outcome"
		else
			[[ -z $wanted ]] || echo "$2 $name is listed, but ran"
		fi
	done < <(sed -En 's/^(not )?ok [0-9]+ //p' "$2.out")
	for pattern in "${patterns[@]}"; do
		[[ ${used[$pattern]:-} ]] || echo "$2 has no test $pattern"
	done
}

# skips_are_listed CONFIGURATION PROGRAM...
skips_are_listed()
{
	local program

	for program in "${@:2}"; do
		misplaced_skips "$1" "$program"
	done >misplaced
	lacks misplaced .
}

# all_passed PROGRAM...
all_passed()
{
	local program

	for program; do
		if ! ended "$program" 0 >details; then
			grep -B 4 '^not ok' "$program.out" || :
			cat details
			return 1
		fi
		has "$program.out" '^ok '
	done
}

# judge_kselftests CONFIGURATION PROGRAM...: their own results count too.
judge_kselftests()
{
	local line program

	check "$1: each kselftest program passes" all_passed "${@:2}"
	check "$1: the skips are those in selftests/board/skips" skips_are_listed "$@"
	for program in "${@:2}"; do
		while read -r line; do
			line=${line/ok +([0-9])/ok $((++nr_checks))}
			echo "${line/\# SKIP/# SKIP (listed)}"
		done < <(grep -E '^(not )?ok ' "$program.out")
	done
}

examples_work()
{
	ended region 0
	has region.out '^[1-9][0-9]* bytes of trace'
	ended sink 0
	has sink.out '^ID 0x01: [1-9][0-9]* bytes'
}

# kselftests OPTION... BOARD: one boot with the kselftests, the library's examples if the
# board traces its CPUs, and then the commands in $afterwards.
kselftests()
{
	local -a programs
	local examples='try region trace-region; try sink read-sink'

	mapfile -t programs < <(fitting_programs "$*")
	[[ ${programs[*]} == *session_test* ]] || examples=
	rm -f ./*_test.* {region,sink}.*
	check "$*: the kselftests cause no violation" boot "$@" <<-END
		cst topology apply
		for test in ${programs[*]}; do
			try \$test \$test
		done
		$examples
		${afterwards:-}
	END
	judge_kselftests "$*" "${programs[@]}"
	[[ -z $examples ]] || check "$*: the examples work" examples_work
}
