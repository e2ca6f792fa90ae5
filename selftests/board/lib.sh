# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the tests on the virtual board share. They run in the shared directory.
# shellcheck source=selftests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
cd "$work" || exit
# A test that moves HOME would otherwise have the emulator built again.
export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}

# boot [OPTION]... BOARD: runs the script on standard input in the guest, after
# guest-lib.sh. It fails on any violation, if cst fails outside "try", or if the script
# leaves a component busy other than $left_busy.
boot()
{
	cat - >script
	if grep -E '^\s*cst .*[^&]&$' script; then
		echo 'In the background, write "command cst", so that $! is cst itself.'
		return 1
	fi
	cat "$top/selftests/board/guest-lib.sh" - >guest.sh <<-END
		thorough() { [ -z "${CST_BRIEF:-}" ]; }
		. ./script
		vboardctl get busy >busy
	END
	: >unexpected
	"$top/selftests/vboard/run" --share . --log log "$@" -- sh guest.sh &&
		same "$(cat unexpected)" "" && same "$(cat busy)" "${left_busy:-}"
}

# build_module NAME KERNEL: NAME.c of this directory, for that kernel of the board.
build_module()
{
	cp "$top/selftests/board/$1.c" .
	echo "obj-m := $1.o" >Kbuild
	"$top/selftests/cross" arm64 make -s -C "$("$top/selftests/vboard/setup" headers "$2")" \
		M="$work" KCFLAGS=-Werror modules
}

# ended NAME STATUS [PATTERN]: how a command in the guest ended, and its errors.
ended()
{
	rm -f "$1.failed"
	cat "$1.err"
	same "$(cat "$1.status")" "$2" && { (($# < 3)) || has "$1.err" "$3"; }
}

# These two print "TID FROM TO" for each taken branch, thread by thread.
decoded()
{
	"$plain_cst" decode --branches "$1.cst" |
		awk '/^[0-9]/ { print $1, $2, $3 }' | sort -s -n -k 1,1
}

# logged NAME TID...: what the board saw in user mode after the last execve,
# whose number is $execve if the caller had 32 bits.
logged()
{
	awk -v execve="${execve:-221}" -v name="$1" -v tids=" ${*:2} " '
		$1 == "M" { on = $2 == name }
		!on || !index(tids, " " $3 " ") { next }
		$1 == "E" && $5 == "svc" && $7 == execve { count[$3] = 0 }
		$1 == "B" && $4 == 0 { branch[$3, count[$3]++] = $5 " " $6 }
		END {
			for (tid in count)
				for (i = 0; i < count[tid]; i++)
					print tid, branch[tid, i]
		}' log | sort -s -n -k 1,1
}

# The first thread of a capture.
first_tid()
{
	"$plain_cst" decode --branches "$1.cst" | awk '/^[0-9]/ { print $1; exit }'
}

# figure FILTER COMMAND...: json, for what is asked many times of long captures.
figure()
{
	cst=$plain_cst json "$@"
}

# calls NAME FUNCTION: how often, or nothing if the function did not run.
calls()
{
	figure ".functions[] | select(.name == \"$2\") | .calls" report "$1.cst"
}

losses()
{
	figure '[.losses[].cause] | join(" ")' report "$1.cst"
}

trace_bytes()
{
	figure '[.streams[].bytes] | add' decode --summary "$1.cst"
}

# The threads are those that the program names, not those that cst found.
tids()
{
	sed -n 's/^tid //p' "$1.out"
}

# branches_match NAME [TID]: with TID, as if cst had missed that thread.
branches_match()
{
	local -a threads

	ended "$1" 0
	mapfile -t threads < <(tids "$1")
	same "${#threads[@]}" 4
	logged "$1" "${threads[@]}" >wanted
	decoded "$1" | awk -v out="${2:-}" '$1 != out' >got
	(($(wc -l <wanted) > 100000))
	diff wanted got
}

counts_match()
{
	same "$(grep -c '^calls ' "$1.out")" 10
	json '(.functions[] | "calls \(.name) \(.calls)"), "losses \(.losses | length)"' \
		report "$1.cst" >counted
	same "$(grep '^calls ' "$1.out" | grep -vxFf counted)" ""
	has counted '^losses 0$'
}

# gaps_cover NAME: the branches of a capture of one thread are those of the log,
# and wherever some are missing, it shows a gap. Prints how many gaps it has, and
# the percentage of the branches. It may begin late, or end early.
gaps_cover()
{
	logged "$1" "$(first_tid "$1")" >wanted
	"$plain_cst" decode --branches "$1.cst" | awk '
		function place(i) {
			for (i = 0; i < count && at + count <= all;)
				if (truth[at + i] == run[i]) {
					i++
				} else {
					at++
					i = 0
				}
			if (i < count && !bad++)
				print "the run before gap " gaps + 1 " is not in the log"
			at += count
			count = 0
		}
		BEGIN { at = all = count = 0 }
		NR == FNR { truth[all++] = $2 " " $3; next }
		/^-- gap/ { place(); gaps++ }
		/^[0-9]/ { run[count++] = $2 " " $3; found++ }
		END { place(); print gaps + 0, int(100 * found / all) }' wanted -
}
