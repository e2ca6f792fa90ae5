#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The kselftests and the examples with 32 bits, and with bus probes. smoke.sh has 64 bits.
# Tier: check
# shellcheck source=selftests/board/abi-lib.sh
. "$(dirname "$0")/abi-lib.sh"

kselftests --kernel 6.1 zynq7000
thoroughly kselftests j721e
