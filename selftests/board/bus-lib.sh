# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the tests of bus probes share: cst's rows, and the board's log of them.
# shellcheck source=selftests/board/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# bus_boot [OPTION]... BOARD: boot, with only scripted traffic. The guest also has
#   measure NAME TRAFFIC OPTION...  records while the commands in TRAFFIC run
# and the board's layout.ini. Each NAME's part of the log is left in NAME.log.
bus_boot()
{
	local status=0

	rm -f ./*.log ./*.cst
	{
		cat <<-'END'
			vboardctl layout >layout.ini
			measure() {
				name=$1 commands=$2
				shift 2
				vboardctl mark "$name"
				try "$name" cst bus record -o "$name.cst" "$@" -- \
					sh -c "$commands; vboardctl wait"
			}
		END
		cat
	} | boot --cpus 1 --set cpu-traffic=0 "$@" || status=$?
	split_log
	return $status
}

# rows INPUT "COLUMN..." [OPTION]...
rows()
{
	"$cst" bus report --rows "$1" "${@:3}" 2>rows.err | awk -v wanted="$2" '
		NR == 1 { n = split(wanted, name, " "); for (i = 1; i <= NF; i++) at[$i] = i; next }
		/^Loss / { next }
		{ for (i = 1; i <= n; i++) printf "%s%s", at[name[i]] ? $at[name[i]] : "-", i < n ? " " : "\n" }'
}

# from_log NAME LETTER CONDITION PROGRAM [END]: awk over those lines of the log
# that meet CONDITION, with f[KEY] as a number and probe as a name.
from_log()
{
	awk '$1 == "'"$2"'" {
		probe = $2
		for (i = 3; i <= NF; i++) {
			split($i, pair, "=")
			text[pair[1]] = pair[2]
			f[pair[1]] = pair[2] + 0
		}
		if ('"$3"') { '"$4"' }
	} END { '"${5:-}"' }' "$1.log"
}

# truth NAME LETTER CONDITION "KEY..."
truth()
{
	local key fields=probe

	for key in $4; do
		fields+=", text[\"$key\"]"
	done
	from_log "$1" "$2" "$3" "print $fields"
}

# total NAME FILTER: of the report's first probe.
total()
{
	json ".probes[0] | $2" bus report "$1.cst" "${@:3}"
}

bus_losses()
{
	json '[.losses[].cause] | join(" ")' bus report "$1.cst" "${@:2}"
}

# windows_are_logged NAME KEY "COLUMN..." "LOG_KEY...": every window that cst
# reports is the log's window with that KEY, and none comes twice.
windows_are_logged()
{
	rows "$1.cst" "probe $2 $3" | sort >got
	truth "$1" S 'f["complete"]' "$2 ${4:-$3}" | sort >wanted
	[[ -s got ]] || { cat rows.err && false; }
	same "$(comm -23 got wanted | sed -n 1,10p)" ""
}

# named INPUT "COLUMN..." [OPTION]...: rows, with numbers in place of the attributes' symbols.
named()
{
	[[ -s symbols ]] || "$cst" bus list filters --json | jq -r \
		'.filters[] | .name as $name | .values | to_entries[] | "\($name) \(.key) \(.value)"' >symbols
	rows "$@" | awk -v columns="$2" '
		BEGIN { split(columns, name, " ") }
		NR == FNR { value[$1, $2] = $3; next }
		{ for (i = 1; i <= NF; i++) if ((name[i], $i) in value) $i = value[name[i], $i]; print }' symbols -
}

# Leaves each part of the log that follows "vboardctl mark NAME" in NAME.log.
split_log()
{
	awk '$1 == "M" { close(file); file = $2 ".log" } file { print >file }' log
}
