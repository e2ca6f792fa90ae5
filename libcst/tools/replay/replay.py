# SPDX-License-Identifier: MIT
"""What gdb runs first for "cst replay": it loads the symbols, connects, and unwinds."""

import functools
import json
import os
import re
from typing import Any, NamedTuple

import gdb
import gdb.unwinder

PLAN = json.loads(os.environ["CST_REPLAY"])
# gdb tells frames apart by their stack addresses, and a trace has none. These lie where no
# program has memory, so a variable on the stack is never read from something else.
STACK_TOP = 0xFFF00000 if PLAN["is_32_bit"] else 0x00DEAD0000000000
FRAME_BYTES = 16


class FrameId(NamedTuple):
    sp: Any
    pc: Any


@functools.cache
def describe(frame: int) -> list[int]:
    return [int(word) for word in gdb.execute(f"monitor {frame}", to_string=True).split()]


class TracedStack(gdb.unwinder.Unwinder):  # type: ignore[misc]
    def __call__(self, pending: Any) -> Any:
        frame, pc = pending.read_register("traced_frame"), pending.read_register("pc")
        if int(pc):
            depth, function, caller_pc, caller = describe(int(frame))
        else:
            # gdb cannot step in a frame that has no caller, so one that is not known is at 0.
            # A backtrace ends there, but gdb still looks for one more, which must differ.
            depth, function, caller_pc, caller = -int(frame), 0, 0, int(frame) + 1

        def address(number: int) -> Any:
            return gdb.Value(number).cast(pc.type)

        frame_id = FrameId(address(STACK_TOP - FRAME_BYTES * depth), address(function))
        unwound = pending.create_unwind_info(frame_id)
        unwound.add_saved_register("pc", address(caller_pc))
        unwound.add_saved_register("traced_frame", gdb.Value(caller).cast(frame.type))
        return unwound


def quote(word: str) -> str:
    return re.sub(r"(\W)", r"\\\1", word)


def load(file: dict[str, Any]) -> None:
    # Python gives gdb only UTF-8, so a file of any other name goes by its descriptor.
    path = os.fsdecode(bytes.fromhex(file["path"]))
    if not path.isprintable():
        path = f"/proc/self/fd/{os.open(path, os.O_RDONLY)}"
    command = "symbol-file" if file["is_program"] else "add-symbol-file"
    gdb.execute(f"with confirm off -- {command} -o {file['bias']} {quote(path)}", to_string=True)


def main() -> None:
    # For Linux, gdb would look for the loader's data, and step by reading registers.
    gdb.execute("set osabi none")
    gdb.execute("set print frame-arguments presence")
    for directory in PLAN["sources"]:
        gdb.execute(f"directory {quote(directory)}", to_string=True)
    for file in sorted(PLAN["files"], key=lambda file: not file["is_program"]):
        load(file)
    gdb.unwinder.register_unwinder(None, TracedStack("cst"))
    # It would warn that it has no executable, of which it could only misread the data.
    gdb.execute(f"target remote {PLAN['socket']}", to_string=True)


main()
