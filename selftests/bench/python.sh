#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# How long a Python loop takes over a million calls.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

aarch64-linux-gnu-gcc -O2 -pthread -o "$work/requests" selftests/board/subjects/requests.c
selftests/vboard/run --share "$work" --cpus 2 hikey960 -- \
	cst record -o run.cst -- ./requests rehash 1000000 1000000 2>/dev/null
PYTHONPATH=build/python PYTHONDONTWRITEBYTECODE=1 python3 - "$work/run.cst" <<'END'
import sys, time, cst

def once():
    began = time.monotonic()
    count = sum(1 for call in cst.open(sys.argv[1]).calls(function="handle"))
    return time.monotonic() - began, count

print("Python: %.2f s for %d calls" % min(once() for _ in range(3)))
END
