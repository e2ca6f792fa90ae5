#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The kselftests and the examples on the other boards, trees and kernels.
# Tier: check-all
# shellcheck source=selftests/board/abi-lib.sh
. "$(dirname "$0")/abi-lib.sh"

kselftests --dt none --cpus 2 hikey960
kselftests --kernel 6.1 --cpus 5 hikey960
kselftests --set gate-resets=1 testchip
kselftests --kernel 6.1 am65x
