#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A thousand loads, captures and unloads.
# Tier: check-all
# shellcheck source=selftests/board/lib.sh
. "$(dirname "$0")/lib.sh"

# The emulator would log the module a thousand times.
check "reloading causes no violation" boot --no-coverage --timeout 1200 --cpus 3 hikey960 <<'END'
cst topology apply
usage() {
	sleep 1
	grep -c . /proc/iomem /proc/vmallocinfo /proc/modules
	grep -c cst /proc/timer_list
}
export CST_MODULE=/cst.ko
try warm reload_test
usage >usage.before
CST_CYCLES=1000 try cycles reload_test
usage >usage.after
END

reloads()
{
	ended cycles 0
	has cycles.out '^ok 1 [^#]*$'
	diff <(grep -v vmalloc usage.before) <(grep -v vmalloc usage.after)
	# The kernel keeps some stacks of threads that have ended.
	(($(grep vmalloc usage.after | cut -d : -f 2) < $(grep vmalloc usage.before | cut -d : -f 2) + 50))
}
check "1000 loads, captures and unloads leave no region, mapping or timer" reloads
