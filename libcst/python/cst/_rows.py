# SPDX-License-Identifier: MIT
"""The rows of results. They are named tuples, so pandas takes their columns from them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple


class Callers:
    """The functions above a call, the innermost first. Calls on one path share one of these."""

    __slots__ = ("_above", "_length", "_name")

    def __init__(self, name: str = "", above: Callers | None = None) -> None:
        self._name = name
        self._above = above
        self._length: int = 0 if above is None else len(above) + 1

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[str]:
        callers = self
        while callers._above is not None:
            yield callers._name
            callers = callers._above

    def __repr__(self) -> str:
        return " < ".join(self) or "(none)"


class Call(NamedTuple):
    """One call. Its times are in `time_unit`; what the capture cannot tell is None."""

    number: int
    function: str
    pid: int
    tid: int
    start: int
    elapsed: int
    instructions: int
    total_instructions: int
    time: int
    total_time: int
    untraced_time: int | None
    off_cpu_time: int | None
    held_time: int | None
    finished: bool
    caller: str | None
    callers: Callers
    time_unit: str


class Function(NamedTuple):
    """All the calls of one function, as in "cst report"."""

    name: str
    image: str
    calls: int
    elapsed: int
    instructions: int
    total_instructions: int
    time: int
    total_time: int
    untraced_time: int | None
    off_cpu_time: int | None
    held_time: int | None
    time_unit: str


class Window(NamedTuple):
    """What a bus probe counted in one window, which ended at `time`. Waits are in cycles."""

    probe: str
    time: float
    seconds: float | None
    bytes: int | None
    transactions: int | None
    total_wait: int | None
    max_wait: int | None
    after_gap: bool
    time_unit: str


class Loss(NamedTuple):
    """Something that the capture lacks."""

    cause: str
    message: str
    amount: int | None
