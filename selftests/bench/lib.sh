# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the benchmarks of whole commands share. They run at the top of the tree.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# CST may name another build.
# shellcheck disable=SC2034 # The benchmarks use it.
cst=${CST:-$PWD/build/bin/cst}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# seconds COMMAND...: of the fastest run, of at least $rounds and of all that fit $patience seconds.
seconds()
{
	local began round until=$((SECONDS + ${patience:-0}))

	for ((round = 0; round < ${rounds:-5} || SECONDS < until; round++)); do
		began=${EPOCHREALTIME//[!0-9]/}
		"$@" >/dev/null 2>&1
		echo $((${EPOCHREALTIME//[!0-9]/} - began))
	done | sort -n | awk 'NR == 1 { printf "%.4f\n", $1 / 1e6 }'
}
