#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A short pass of each fuzzer, from fresh seeds.
# Tier: check-all
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
CST_CORPUS=$work/corpus "$(dirname "$0")/../fuzz/run" -seed=1 -runs=2000
