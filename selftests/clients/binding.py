# SPDX-License-Identifier: GPL-2.0-only
"""binding.py CST DIRECTORY: compares the Python binding with the command, on stored captures."""

import json
import subprocess
import sys
import threading
import unittest
from pathlib import Path

import cst

COMMAND, STORED = sys.argv[1], Path(sys.argv[2])
TRACE = STORED / "2/trace.cst"


def ask(*words):
    return json.loads(subprocess.run((COMMAND, *words, "--json"), check=True, stdout=-1).stdout)


class Binding(unittest.TestCase):
    def test_functions_equal_the_report(self):
        keys = ("name", "calls", "instructions", "total_instructions", "time", "elapsed")
        wanted = [[row[key] for key in keys] for row in ask("report", TRACE)["functions"]]
        got = [[getattr(row, key) for key in keys] for row in cst.open(TRACE).functions()]
        self.assertEqual(got, wanted)

    def test_calls_add_up_to_their_function(self):
        with cst.open(TRACE) as capture:
            (leaf,) = (row for row in capture.functions() if row.name == "leaf")
            calls = list(capture.calls(function="leaf"))
        self.assertEqual([call.number for call in calls], list(range(1, leaf.calls + 1)))
        self.assertEqual(sum(call.elapsed for call in calls), leaf.elapsed)
        self.assertEqual(sum(call.instructions for call in calls), leaf.instructions)
        self.assertEqual(next(iter(calls[0].callers)), calls[0].caller)

    def test_what_format_1_cannot_tell_is_none(self):
        self.assertIsNone(next(cst.open(STORED / "1/trace.cst").calls("leaf")).off_cpu_time)

    def test_loops_may_nest_and_end_early(self):
        capture = cst.open(TRACE)
        count = len(list(capture.calls()))
        for _ in capture.calls():
            self.assertEqual(len(list(capture.calls())), count)
            break
        self.assertEqual(len(list(capture.calls())), count)
        for thread in set(threading.enumerate()) - {threading.current_thread()}:
            thread.join(60)
            self.assertFalse(thread.is_alive())

    def test_windows_and_losses_equal_the_report(self):
        wanted = ask("bus", "report", STORED / "1/polled.cst")
        capture = cst.open(STORED / "1/polled.cst")
        windows = list(capture.windows())
        self.assertEqual(len(windows), sum(probe["windows"] for probe in wanted["probes"]))
        self.assertEqual(
            sum(window.bytes for window in windows),
            sum(probe["bytes"] for probe in wanted["probes"]),
        )
        causes = [loss["cause"] for loss in wanted["losses"]]
        self.assertEqual([loss.cause for loss in capture.losses()], causes)

    def test_errors_name_their_cause(self):
        with self.assertLogs("cst"), self.assertRaisesRegex(cst.Error, "No such file"):
            cst.open("nonesuch.cst")
        with self.assertLogs("cst"), self.assertRaisesRegex(cst.Error, "the nearest are leaf"):
            list(cst.open(TRACE).calls("laef"))
        with cst.open(TRACE) as capture:
            pass
        self.assertRaisesRegex(ValueError, "closed", capture.losses)


unittest.main(argv=sys.argv[:1])
