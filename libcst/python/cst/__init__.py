# SPDX-License-Identifier: MIT
"""Read captures of cst.

    for call in cst.open("run.cst").calls(function="handle"):
        print(call.elapsed, call.callers)

Remarks, such as of code that has no image, go to the logger "cst".
"""

from __future__ import annotations

import ctypes
import itertools
import logging
import os
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from . import _native
from ._handle import Error, Handle, Row
from ._native import UNKNOWN, library
from ._rows import Call, Callers, Function, Loss, Window

__all__ = ["Call", "Callers", "Capture", "Error", "Function", "Loss", "Window", "open"]

Path = str | os.PathLike[str]

_CALL_FINISHED = 1
_CAPTURE_SKIP = 4
# By the type of a record: the indices of its bytes, transactions, total wait and longest wait.
_WINDOW_VALUES = {0: (0, 1, None, None), 1: (None, 1, 3, 2), 3: (0, 3, 2, None)}


def _log(message: bytes, _context: int | None) -> None:
    logging.getLogger("cst").warning("%s", os.fsdecode(message))


def _encode(text: Path | int | None) -> bytes | None:
    return None if text is None else os.fsencode(str(text) if isinstance(text, int) else text)


def _array(texts: Path | Iterable[Path]) -> ctypes.Array[ctypes.c_char_p]:
    """One path stands for a list of one."""
    items = [texts] if isinstance(texts, (str, os.PathLike)) else list(texts)
    return (ctypes.c_char_p * (len(items) + 1))(*map(os.fsencode, items))


def _part(
    within: str | None,
    since: str | int | None,
    until: str | int | None,
    cpus: Iterable[int],
    pid: int | None,
    call: int | None,
) -> _native.Part:
    numbers = list(cpus)
    return _native.Part(
        ctypes.sizeof(_native.Part),
        _encode(within),
        _encode(since),
        _encode(until),
        (ctypes.c_int * len(numbers))(*numbers),
        len(numbers),
        pid or 0,
        call or 0,
    )


def _unpack(fields: str, batch: _native.Batch) -> Iterator[tuple[Any, ...]]:
    """A later library's rows may be longer."""
    padding = batch.row_bytes - struct.calcsize(fields)
    data = ctypes.string_at(batch.rows, batch.count * batch.row_bytes)
    return struct.iter_unpack(f"{fields}{padding}x", data)


def _known(amount: int) -> int | None:
    return None if amount == UNKNOWN else amount


class _Names(dict[int, str]):
    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def __missing__(self, index: int) -> str:
        return self.setdefault(index, self._handle.function(index)[0])


class _Paths(dict[int, tuple[str | None, Callers]]):
    """By number, the caller and all the callers."""

    def __init__(self, handle: Handle) -> None:
        super().__init__({0: (None, Callers())})
        self._handle = handle

    def __missing__(self, wanted: int) -> tuple[str | None, Callers]:
        # No recursion, as the traced program's may be of any depth.
        missing = []
        number = wanted
        while number not in self:
            name, above = self._handle.path(number)
            missing.append((number, name, above))
            number = above
        for number, name, above in reversed(missing):
            self[number] = (name, Callers(name, self[above][1]))
        return self[wanted]


def _call_converter(handle: Handle) -> Callable[[_native.Batch], list[Call]]:
    names, paths = _Names(handle), _Paths(handle)
    # Call() itself takes three times as long.
    make = tuple.__new__

    def convert(batch: _native.Batch) -> list[Call]:
        unit = _native.TIME_UNITS[batch.time_unit]
        calls = []
        # fmt: off
        for (number, start, own, instructions, time, total_time, elapsed, untraced, off, held,
             function, path, pid, tid, flags) in _unpack("=10Q5I", batch):
            if off == UNKNOWN:
                untraced = off = held = None
            caller, callers = paths[path]
            calls.append(make(Call, (
                number, names[function], pid, tid, start, elapsed, own, instructions, time,
                total_time, untraced, off, held, flags & _CALL_FINISHED != 0, caller, callers, unit,
            )))
        # fmt: on
        return calls

    return convert


def _function_converter(handle: Handle) -> Callable[[_native.Batch], list[Function]]:
    def convert(batch: _native.Batch) -> list[Function]:
        functions = []
        for calls, *cost, elapsed, untraced, off, held, index in _unpack("=9QI", batch):
            waits = map(_known, (untraced, off, held))
            unit = _native.TIME_UNITS[batch.time_unit]
            row = (*handle.function(index), calls, elapsed, *cost, *waits, unit)
            functions.append(Function._make(row))
        return functions

    return convert


def _convert_windows(batch: _native.Batch) -> list[Window]:
    unit = "s" if _native.TIME_UNITS[batch.time_unit] == "ns" else "ticks"
    windows = []
    for index in range(batch.count):
        row = _native.BusRow.from_address(batch.rows + index * batch.row_bytes)
        if row.type not in _WINDOW_VALUES:
            continue
        counts = [
            row.values[at] if at is not None and row.known >> at & 1 else None
            for at in _WINDOW_VALUES[row.type]
        ]
        place = (os.fsdecode(row.probe), row.time, row.seconds or None)
        windows.append(Window._make((*place, *counts, bool(row.after_gap), unit)))
    return windows


def _convert_losses(batch: _native.Batch) -> list[Loss]:
    rows = (_native.Loss.from_address(batch.rows + i * batch.row_bytes) for i in range(batch.count))
    return [Loss(row.cause.decode(), os.fsdecode(row.message), _known(row.amount)) for row in rows]


class Capture:
    """An open capture. Each method decodes it anew, as its result is iterated over.

    `within` takes only some functions and their callees, `since` and `until` a span such as
    "1.5ms", `pid` one process or thread, and `call` the call of `within` that has that number.
    Several names have commas between.
    """

    def __init__(self, path: Path, options: _native.Options) -> None:
        self._path = os.fsencode(os.path.abspath(path))
        self._options = options
        self._idle = [Handle(self._path, options)]
        self._closed = False

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().close()

    def __enter__(self) -> Capture:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _batches(
        self,
        ask: Callable[..., int],
        arguments: tuple[object, ...],
        converter: Callable[[Handle], Callable[[_native.Batch], list[Row]]],
    ) -> Iterator[list[Row]]:
        """A loop inside another gets a handle of its own. One that failed is not used again."""
        if self._closed:
            raise ValueError("the capture is closed")
        try:
            handle = self._idle.pop()
        except IndexError:
            handle = Handle(self._path, self._options)
        yield from handle.batches(ask, arguments, converter(handle))
        if not self._closed:
            self._idle.append(handle)

    def calls(
        self,
        function: str | None = None,
        *,
        within: str | None = None,
        since: str | int | None = None,
        until: str | int | None = None,
        cpus: Iterable[int] = (),
        pid: int | None = None,
        call: int | None = None,
    ) -> Iterator[Call]:
        """The calls of `function`, or of all, in the order of their returns."""
        arguments = (_part(within, since, until, cpus, pid, call), _encode(function))
        batches = self._batches(library.cst_capture_calls, arguments, _call_converter)
        return itertools.chain.from_iterable(batches)

    def functions(
        self,
        *,
        within: str | None = None,
        since: str | int | None = None,
        until: str | int | None = None,
        cpus: Iterable[int] = (),
        pid: int | None = None,
        call: int | None = None,
    ) -> list[Function]:
        """Each function that ran, the one with the most instructions first."""
        arguments = (_part(within, since, until, cpus, pid, call),)
        batches = self._batches(library.cst_capture_totals, arguments, _function_converter)
        return list(itertools.chain.from_iterable(batches))

    def windows(
        self,
        *,
        within: str | None = None,
        since: str | int | None = None,
        until: str | int | None = None,
        cpus: Iterable[int] = (),
        pid: int | None = None,
        call: int | None = None,
    ) -> Iterator[Window]:
        """The windows of the bus probes that overlap the selected time."""
        arguments = (_part(within, since, until, cpus, pid, call),)
        batches = self._batches(library.cst_capture_bus, arguments, lambda _: _convert_windows)
        return itertools.chain.from_iterable(batches)

    def losses(self) -> list[Loss]:
        """All that the capture lacks. Check this before you trust a count."""
        batches = self._batches(library.cst_capture_losses, (), lambda _: _convert_losses)
        return list(itertools.chain.from_iterable(batches))


def open(
    path: Path,
    *,
    images: Path | Iterable[Path] = (),
    sysroots: Path | Iterable[Path] = (),
    trace: Path | None = None,
    protocol: str | None = None,
    core: str | None = None,
    framing: str | None = None,
    skip: int | None = None,
    registers: Mapping[str, int] | None = None,
    board: Path | None = None,
    layout: Path | None = None,
    timestamp_hz: int = 0,
    snapshot: int = 0,
) -> Capture:
    """Opens any input that the command reads. The options are those of "cst decode"."""
    options = _native.Options(
        size=ctypes.sizeof(_native.Options),
        log=_native.LogFunction(_log),
        images=_array(images),
        sysroots=_array(sysroots),
        trace=_encode(trace),
        protocol=_encode(protocol),
        core=_encode(core),
        framing=_encode(framing),
        flags=0 if skip is None else _CAPTURE_SKIP,
        skip=skip or 0,
        registers=_array(f"{name}={value}" for name, value in (registers or {}).items()),
        board=_encode(board),
        layout=_encode(layout),
        timestamp_hz=timestamp_hz,
        snapshot=snapshot,
    )
    return Capture(path, options)
