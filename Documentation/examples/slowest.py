# SPDX-License-Identifier: MIT
import sys

import cst
import pandas

capture = cst.open(sys.argv[1])
for loss in capture.losses():
    print("lost:", loss.message)

calls = pandas.DataFrame(capture.calls(function=sys.argv[2]))
if calls.empty:
    sys.exit(f"{sys.argv[2]} was never called")
slowest = calls.loc[calls.elapsed.idxmax()]
print(len(calls), "calls; the median took", calls.elapsed.median(), slowest.time_unit)
print("call", slowest.number, "took", slowest.elapsed, "from", slowest.caller)
