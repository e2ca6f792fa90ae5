# SPDX-License-Identifier: GPL-2.0-only
"""Packets of ETMv4 (Arm IHI 0064, chapter 6) and frames (Arm IHI 0029, chapter D4)."""

TAKEN = b"\xf7"
EXCEPTION_RETURN = b"\x07"
COMMIT = b"\x2d\x01"
TAIL_CHAIN = 0xFFFFFFFE


def address(to):
    return bytes([0x9D, to >> 2 & 0x7F, to >> 9 & 0x7F]) + (to >> 16).to_bytes(6, "little")


def thumb(to):
    return bytes([0x9B, to >> 1 & 0x7F]) + (to >> 8).to_bytes(3, "little")


def begin(at, info=b"\x01\x00", context=b"\x31"):
    """A sync, trace info, trace on, and an address with its context: non-secure EL1."""
    return bytes(11) + b"\x80\x01" + info + b"\x04\x85" + address(at)[1:] + context


def begin_thumb(at):
    return bytes(11) + b"\x80\x01\x01\x00\x04\x83" + thumb(at)[1:] + b"\x00"


def exception(number, at_target=False):
    return bytes([0x06, number << 1 | (0x40 if at_target else 0x01)])


def one_run(base, **how):
    """The 9 instructions of code.S, with the address of each return."""
    return begin(base, **how) + TAKEN * 3 + address(base + 0x14) + TAKEN + address(base + 4) + TAKEN


def frame(trace_id, data):
    """A frame for up to 13 bytes. As on an idle SWO pin, ID 0 pads it."""
    slots = bytearray([trace_id << 1 | 1]) + data
    flags = 0
    for at in range(2, len(slots), 2):
        flags |= (slots[at] & 1) << at // 2
        slots[at] &= 0xFE
    if len(slots) % 2:
        # An ID needs an even place, so it goes before the last byte, and its flag delays it.
        flags |= 1 << len(slots) // 2
        slots[-1:] = bytes([1, data[-1]])
    else:
        slots.append(1)
    return bytes(slots).ljust(15, b"\0") + bytes([flags])


def frames(trace_id, data):
    return b"".join(frame(trace_id, data[at : at + 13]) for at in range(0, len(data), 13))
