# SPDX-License-Identifier: GPL-2.0-only
"""perf.data, from Linux's tools/perf/Documentation/perf.data-file-format.txt."""

import struct
import subprocess

ATTR = struct.pack("<II", 10, 128).ljust(128, b"\0")


def record(kind, body, misc=0):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def text(string):
    return string.encode().ljust(len(string) // 8 * 8 + 8, b"\0")


def units(configr=1, idr1=0x4100F403, idr2=0x488, cpus=(0,)):
    """An ETMv4 for each CPU, with trace IDs from 0x10."""
    body = struct.pack("<IIQIIQ", 3, 0, 1, len(cpus), 10, 0)
    for trace_id, cpu in enumerate(cpus, 0x10):
        regs = (configr, trace_id, 0x28000EA1, idr1, idr2, 0, 0)
        body += struct.pack("<10Q", 0x4040404040404040, cpu, len(regs), *regs)
    return record(70, body)


def mapping(pid, start, offset, path):
    return record(1, struct.pack("<iiQQQ", pid, pid, start, 0x1000, offset) + text(path))


def thread(pid):
    return record(3, struct.pack("<II", pid, pid) + text("task"))


def build_id(byte, path):
    return record(67, struct.pack("<i20sI", -1, bytes([byte]) * 20, 20) + text(path), 0x8001)


def run(offset, size, flags=0):
    return record(11, struct.pack("<3Q", offset, size, flags))


def chunk(offset, trace):
    return record(71, struct.pack("<3QIiiI", len(trace), offset, 0, 0, -1, -1, 0)) + trace


def trace(data, flags=0):
    return run(0, len(data), flags) + chunk(0, data)


def compressed(records, kind):
    """One stream, cut so finely that records lie across the cuts."""
    stream = subprocess.run(["zstd", "-c"], input=records, capture_output=True, check=True).stdout
    parts = [stream[at : at + 37] for at in range(0, len(stream), 37)]
    if kind == 83:
        parts = [struct.pack("<Q40s", len(part), part) for part in parts]
    return b"".join(record(kind, part) for part in parts)


def file(data, build_ids=b""):
    start = 104 + len(ATTR) + 16
    header = struct.pack(
        "<8s12Q", b"PERFILE2", 104, 144, 104, 144, start, len(data), 0, 0, 4, 0, 0, 0
    )
    table = struct.pack("<QQ", start + len(data) + 16, len(build_ids))
    return header + ATTR + bytes(16) + data + table + build_ids


def pipe(data):
    return b"PERFILE2" + struct.pack("<Q", 16) + record(64, ATTR) + data
