# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs the commands that a page of the manual shows.
#
# A command follows a prompt: "board# ", "host$ ", or for the source tree "$ " and "# ".
# The lines under it must be in its output, but for their numbers and spaces. A line
# "Tested with:" gives the options of the virtual board. $before is a command that each
# boot begins with, and $tree is the source tree.
# shellcheck source=selftests/board/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# Writes N.sh and N.shown for each command, and prints "N PLACE" lines.
split_page()
{
	awk 'NF && !/^    / { count += shown; shown = 0 }
		continued { print >(count ".sh"); continued = /\\$/; next }
		/^    (board#|host\$|[#$]) / {
			count += shown
			shown = 1
			print count + 0, length($1) == 1 ? "tree" : substr($1, 1, length($1) - 1)
			sub(/^ *[a-z]*. /, "")
			print >(count + 0 ".sh")
			printf "" >(count + 0 ".shown")
			continued = /\\$/
			next
		}
		/^    \(the board resets\)$/ { printf "" >(count + 0 ".resets"); next }
		shown && NF && $1 != "..." { print >(count + 0 ".shown") }' "$1"
}

# A time's unit and its ~ or < go with its number.
blur()
{
	sed -E 's/0x[0-9a-f]+/N/g; s/\b[0-9a-f]*[0-9][0-9a-f.]*/N/g; s/[~<+]*N( [num]?s\b)?/N/g
		s/\s+/ /g; s/^ | $//g' "$@"
}

# After a reset the guest's script begins again, and goes on behind the command that caused it.
run_on_board()
{
	local number options

	((${#pending[@]})) || return 0
	read -r -a options < <(sed -nE 's/^(\.\.|<!--) Tested with: (.*[^->])(-->)?$/\2/p' "$1")
	{
		echo "${before:-}"
		for number in "${pending[@]}"; do
			if [[ -e $number.resets ]]; then
				echo "[ -e $number.status ] || { echo 0 | tee $number.status $number.out $number.err; sh $number.sh; exit 1; }"
			else
				echo "[ -e $number.status ] || try $number sh -e $number.sh"
			fi
		done
	} | boot "${options[@]}"
	pending=()
}

# What would change this machine goes to the directory "root", or is only simulated. The
# demo uses the builds of the tests, and "make check" is running already.
run_in_tree()
(
	export DESTDIR=$work/root INSTALL_MOD_PATH=$work/root USER=someone top
	mkdir -p "$DESTDIR/etc"
	[[ -e $DESTDIR/etc/group ]] || echo "$USER:x:1000:" >"$DESTDIR/etc/group"
	echo "$USER:x:1000:1000::/:/bin/sh" >"$DESTDIR/etc/passwd"
	cd "${tree:-.}" || exit
	# shellcheck disable=SC2016 # The inner shell expands it.
	bash -ec '
		apt() { apt-get --simulate "$@"; }
		uname() { dpkg --print-architecture; }
		ldconfig() { /sbin/ldconfig -n "$DESTDIR/usr/local/lib"; }
		groupadd() { /sbin/groupadd --prefix "$DESTDIR" "$@"; }
		usermod() { /sbin/usermod --prefix "$DESTDIR" "$@"; }
		make() {
			case $* in
			demo) env -i PATH="$PATH" HOME="$HOME" XDG_CACHE_HOME="$XDG_CACHE_HOME" make -C "$top" demo ;;
			check) command make -n check ;;
			*) command make "$@" ;;
			esac
		}
		. "$0"' "$work/$1.sh"
)

run_on_host()
{
	PATH=$work/bin:$PATH PKG_CONFIG_PATH=$work/sdk CC=aarch64-linux-gnu-gcc \
		PYTHONPATH=$top/build/python bash -e "$1.sh"
}

page_works()
{
	local number place signal pending=()

	rm -f [0-9]*.*
	split_page "$1" >commands
	while read -r -u 3 number place; do
		if [[ $place == board ]]; then
			pending+=("$number")
			continue
		fi
		run_on_board "$1"
		[[ $place == tree ]] && place=run_in_tree || place=run_on_host
		$place "$number" >"$number.out" 2>"$number.err" && echo 0 >"$number.status"
	done 3<commands
	run_on_board "$1"
	[[ -s commands ]]
	while read -r number _; do
		signal=$(sed -nE 's/ *cst: .* was killed by signal ([0-9]+).*/\1/p' "$number.shown")
		rm -f "$number.failed"
		if [[ $(cat "$number.status") != $((signal ? 128 + signal : 0)) ]] ||
			blur "$number.shown" | grep -vxFf <(blur "$number".{out,err}); then
			cat "$number".{sh,err,out}
			false
		fi
	done <commands
}
