# SPDX-License-Identifier: MIT
"""One open capture of the C library, and its callbacks turned into an iterator."""

from __future__ import annotations

import ctypes
import errno
import os
import queue
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import TypeVar

from . import _native
from ._native import library

Row = TypeVar("Row")

# How far decoding may run ahead of the loop.
QUEUED_BATCHES = 8


class Error(Exception):
    """The input, or what was asked of it, makes no sense. The text says why."""


def check(result: int, error: _native.Error | None = None) -> None:
    if result == -errno.ENOMEM:
        raise MemoryError
    if result < 0:
        raise Error(os.fsdecode(error.message) if error else os.strerror(-result))


class Handle:
    def __init__(self, path: bytes, options: _native.Options) -> None:
        error = _native.Error()
        self.pointer = ctypes.c_void_p()
        # The library goes on calling the log function in these.
        self._options = options
        self._functions: dict[int, tuple[str, str]] = {}
        check(library.cst_capture_open(self.pointer, path, options, error), error)
        self.close = weakref.finalize(self, library.cst_capture_close, self.pointer)
        # A thread may still be decoding as the interpreter ends.
        self.close.atexit = False

    def function(self, index: int) -> tuple[str, str]:
        """Its name and its file."""
        if index not in self._functions:
            found = _native.Function()
            check(library.cst_capture_function(self.pointer, index, found, ctypes.sizeof(found)))
            self._functions[index] = (os.fsdecode(found.name), os.fsdecode(found.image))
        return self._functions[index]

    def path(self, number: int) -> tuple[str, int]:
        """The name of its innermost function, and the path above that."""
        function, above = ctypes.c_uint32(), ctypes.c_uint32()
        check(library.cst_capture_path(self.pointer, number, function, above))
        return self.function(function.value)[0], above.value

    def batches(
        self,
        ask: Callable[..., int],
        arguments: tuple[object, ...],
        convert: Callable[[_native.Batch], list[Row]],
    ) -> Iterator[list[Row]]:
        """The library pushes rows, so it runs on a thread that waits for the loop."""
        results: queue.Queue[list[Row] | BaseException | None] = queue.Queue(QUEUED_BATCHES)
        unwanted = threading.Event()

        def take(batch: ctypes._Pointer[_native.Batch], _context: int | None) -> int:
            try:
                results.put(convert(batch[0]))
            except BaseException as problem:
                results.put(problem)
                return 1
            return unwanted.is_set()

        def decode() -> None:
            error = _native.Error()
            try:
                callback = _native.BatchFunction(take)
                check(ask(self.pointer, *arguments, callback, None, error), error)
            except BaseException as problem:
                results.put(problem)
            results.put(None)

        threading.Thread(target=decode, daemon=True).start()
        result: list[Row] | BaseException | None = []
        try:
            while (result := results.get()) is not None:
                if isinstance(result, BaseException):
                    raise result
                yield result
        finally:
            unwanted.set()
            # As the interpreter ends, the thread no longer runs.
            while result is not None and threading.main_thread().is_alive():
                result = results.get()
