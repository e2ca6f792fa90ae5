# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the benchmarks of whole commands share. They run at the top of the tree.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck disable=SC2034 # The benchmarks use it.
cst=$PWD/build/bin/cst
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# seconds COMMAND...: of the fastest of $rounds runs.
seconds()
{
	local TIMEFORMAT=%3R

	for _ in $(seq "${rounds:-5}"); do
		{ time "$@" >/dev/null 2>&1; } 2>&1
	done | sort -n | sed -n 1p
}
