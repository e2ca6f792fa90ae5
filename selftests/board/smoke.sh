#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The kselftests, the examples and one comparison with the log, in a single boot.
# Tier: quick
# shellcheck source=selftests/board/abi-lib.sh
. "$(dirname "$0")/abi-lib.sh"

afterwards='record whole -- workload' kselftests hikey960
check "the branches equal the log" branches_match whole
check "the calls equal the program's counters" counts_match whole
