# SPDX-License-Identifier: GPL-2.0-only
"""Writes traces of code.S and firmware.S into the current directory."""

import struct
from pathlib import Path

import perfdata as perf
from packets import (
    COMMIT,
    EXCEPTION_RETURN,
    TAIL_CHAIN,
    TAKEN,
    address,
    begin,
    begin_thumb,
    exception,
    frame,
    frames,
    one_run,
    thumb,
)

CODE = 0x8001000
KERNEL = 0xFFFFA12345600000
MODULE = KERNEL - 0x40000000


def put(name, data):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())


def snapshot(name, core, code, at, trace, **regs):
    put(f"{name}/trace", trace)
    put(f"{name}/code", Path(code).read_bytes())
    put(
        f"{name}/snapshot.ini",
        "[device_list]\na=core.ini\nb=unit.ini\n[trace]\nmetadata=buffers.ini\n",
    )
    put(
        f"{name}/core.ini",
        f"[device]\nname=core\ntype={core}\n[dump]\nfile=code\naddress={at:#x}\n",
    )
    values = "".join(f"{reg}={value:#x}\n" for reg, value in regs.items())
    put(f"{name}/unit.ini", f"[device]\nname=unit\ntype=ETM4\n[regs]\nTRCTRACEIDR=16\n{values}")
    put(
        f"{name}/buffers.ini",
        "[trace_buffers]\nbuffers=only\n[only]\nname=only\nfile=trace\nformat=source_data\n"
        "[source_buffers]\nunit=only\n[core_trace_sources]\ncore=unit\n",
    )


def write_exceptions():
    # The second interrupt comes at the target of the first one's return.
    # Then the stack predicts both returns.
    def interrupt(at_target):
        return (
            exception(14, at_target)
            + address(CODE + 0x24)
            + address(CODE + 0x30)
            + TAKEN
            + EXCEPTION_RETURN
        )

    trace = begin(CODE) + TAKEN * 2 + interrupt(False) + interrupt(True) + b"\x91" + TAKEN * 3
    snapshot(
        "two-irqs",
        "Cortex-A53",
        "code.bin",
        CODE,
        trace,
        TRCIDR0=0x28000EA1,
        TRCIDR2=0x488,
        TRCCONFIGR=0x1001,
    )

    def cortex_m(name, core, trace, configr=1, depth=0):
        regs = {"TRCIDR0": 0x80006E1, "TRCIDR1": 0x4100F421, "TRCIDR2": 4, "TRCIDR8": depth}
        snapshot(name, core, "firmware.bin", 0x1000, trace, TRCCONFIGR=configr, **regs)

    tick = begin_thumb(0x1000) + exception(15) + thumb(0x1002)
    chained = exception(16) + thumb(TAIL_CHAIN) + thumb(0x1020) + TAKEN + EXCEPTION_RETURN
    chain = tick + thumb(0x1010) + TAKEN + EXCEPTION_RETURN + chained + thumb(0x1002) + TAKEN
    cortex_m("tail-chain", "Cortex-M33", chain)
    cortex_m("tail-chain-stack", "Cortex-M33", chain, configr=0x1001)
    cortex_m(
        "inside",
        "Cortex-M33",
        begin_thumb(0x1030) + exception(15) + thumb(0x1034) + thumb(0x1010) + TAKEN,
    )
    committed = COMMIT.join(
        [tick, thumb(0x1010) + TAKEN, EXCEPTION_RETURN, thumb(0x1002) + TAKEN, b""]
    )
    cortex_m("commit-m7", "Cortex-M7", committed, depth=1)
    cortex_m("commit-m55", "Cortex-M55", committed, depth=1)


def write_dumps():
    dump = frames(0x10, one_run(CODE) * 10)
    put("etb.bin", dump)
    put("tiny.bin", frames(0x10, one_run(CODE)))
    put("wrapped.bin", b"\xff\xff\xff\x7f" * 4 + dump[16:])
    put("stack.bin", begin(CODE) + TAKEN * 5)
    put("stray.bin", one_run(CODE) * 10 + begin(CODE) + TAKEN * 4 + address(CODE + 4) + TAKEN)
    put("cycles.bin", one_run(CODE, info=b"\x09\x01\x04") + b"\x11")
    put("vmid.bin", one_run(CODE, context=b"\x71\x05\x08\x08\x08") * 4)
    put("speculation.bin", (begin(CODE) + (TAKEN + COMMIT) * 5) * 4)
    return dump


def write_swo():
    """Of 40 samples, 24 are in tick, 12 in idle and 4 find the core asleep."""
    sample = [b"\x17" + struct.pack("<I", pc) for pc in (0x1010, 0x1012, 0x1000)]
    packets = (sample[:2] * 3 + sample[2:] * 3 + [b"\x15\x00"]) * 4
    packets += [b"\x01" + bytes([c]) for c in b"boot\n"] + [
        b"\x09!",
        b"\x03done",
        b"\x02.\n",
        b"\x03ok\n\0",
    ]
    put("itm.bin", b"".join(packets))
    put("swo.bin", b"".join(frame(1, packet) for packet in packets))
    put("printf.bin", b"".join(b"\x09" + bytes([c]) for c in b"only text, on port 1\n"))
    # ETMv3: a sync, an I-sync at uart, and one executed instruction.
    etm = [bytes(5) + b"\x80", b"\x08\x21" + struct.pack("<I", 0x1021), b"\x84"] * 5
    put("both.bin", b"".join(frame(2, p) for p in etm) + b"".join(frame(1, p) for p in packets))


def write_text(dump):
    def rows(name, form, size, per_row, before="", after=""):
        values = [
            int.from_bytes(dump[at : at + size], "little") for at in range(0, len(dump), size)
        ]
        lines = [
            form(0x20000000 + size * at, values[at : at + per_row])
            for at in range(0, len(values), per_row)
        ]
        put(f"text/{name}", before + "".join(line + "\n" for line in lines) + after)

    def joined(form, values, between=" "):
        return between.join(format(value, form) for value in values)

    def characters(at):
        return "".join(chr(c) if 32 <= c < 127 else "." for c in dump[at & 0xFFFF :][:16])

    tab = "\t"
    rows(
        "gdb",
        lambda at, v: f"{at:#x} <etb+{at & 0xFFFF}>:\t{joined('#010x', v, tab)}",
        4,
        4,
        "(gdb) x/132xw etb\n",
        "(gdb) ",
    )
    rows("gdb-bytes", lambda at, v: f"{at:#x}:\t{joined('#04x', v, tab)}", 1, 8)
    rows(
        "openocd",
        lambda at, v: f"{at:#010x}: {joined('08x', v)} ",
        4,
        8,
        "> mdw 0x20000000 132\n",
        "\n> \n",
    )
    rows(
        "u-boot",
        lambda at, v: f"{at:08x}: {joined('08x', v)}    {characters(at)}",
        4,
        4,
        "=> md.l 20000000 84\n",
        "=> ",
    )
    rows("u-boot-w", lambda at, v: f"{at:08x}: {joined('04x', v)}  {characters(at)}", 2, 8)
    rows("devmem", lambda at, v: f"root@board:~# devmem {at:#x}\n0x{v[0]:08X}", 4, 1)
    rows("printf", lambda at, v: joined("08x", v), 4, 1, "ETB words: 132\n", "done\n")
    rows("printf-short", lambda at, v: joined("x", v), 4, 1)
    rows("printf-list", lambda at, v: joined("#04x", v, ", ") + ",", 1, 12)
    rows(
        "printk", lambda at, v: f"[   12.{at & 0xFFFF:06}] etb: {at:08x}: {joined('08x', v)}", 4, 4
    )


def write_kernels():
    name, module = "[kernel.kallsyms]", "/lib/modules/6.12/driver.ko.xz"
    maps = (
        perf.units()
        + perf.mapping(-1, KERNEL, KERNEL, name + "_text")
        + perf.mapping(-1, MODULE, 0, module)
    )
    ids = perf.build_id(0x11, name) + perf.build_id(0x22, module)
    in_kernel = perf.trace(frames(0x10, one_run(KERNEL) * 10))
    put("kernel.data", perf.file(maps + in_kernel, ids))
    put("kernel-piped.data", perf.pipe(maps + in_kernel))
    put("module.data", perf.file(maps + perf.trace(frames(0x10, one_run(MODULE) * 10)), ids))
    put(
        "outward.data",
        perf.file(maps + perf.trace(frames(0x10, begin(MODULE + 0x40) + TAKEN * 4)), ids),
    )

    code = Path("code.bin").read_bytes()
    header = struct.pack(
        "<16sHHI3QI6H", b"\x7fELF\2\1\1", 4, 183, 1, 0, 64, 0, 0, 64, 56, 1, 0, 0, 0
    )
    put("kcore/data", perf.file(maps + in_kernel, ids))
    put(
        "kcore/kcore_dir/kcore",
        header + struct.pack("<II6Q", 1, 7, 120, KERNEL, 0, len(code), len(code), 4) + code,
    )
    names = ("_text", "outer", "inner", "handler")
    put(
        "kcore/kcore_dir/kallsyms",
        "".join(f"{KERNEL + 16 * i:x} T {name}\n" for i, name in enumerate(names)),
    )


def write_perf(dump):
    def process(pid, start):
        return perf.thread(pid) + perf.mapping(
            pid, start, Path("code.elf").read_bytes().find(code), "/code.elf"
        )

    code = Path("code.bin").read_bytes()
    tasks = process(7, CODE)
    put("piped.data", perf.pipe(perf.units() + tasks + perf.trace(dump)))
    for name, kind in ("zipped", 81), ("zipped2", 83):
        records = perf.compressed(tasks + perf.run(0, len(dump)), kind)
        put(f"{name}.data", perf.file(perf.units() + records + perf.chunk(0, dump)))
    put("collision.data", perf.file(perf.units() + tasks + perf.trace(one_run(CODE), 0x108)))
    put(
        "marked.data",
        perf.file(perf.units() + tasks + perf.trace(Path("wrapped.bin").read_bytes())),
    )

    def of(pid, base):
        return one_run(base, context=b"\x71" + struct.pack("<I", pid))

    both = perf.trace(frames(0x10, of(7, CODE) * 2 + of(8, 0x9000000) * 3))
    put(
        "vmid.data",
        perf.file(perf.units(0x8081, 0x4100F423, 0x1088) + tasks + process(8, 0x9000000) + both),
    )

    one = frames(0x10, one_run(CODE))
    two = perf.trace(one + frames(0x11, one_run(CODE) * 2))
    put("server.data", perf.file(perf.units(cpus=(0, 120)) + tasks + two))
    runs = b"".join(
        perf.run(i * len(one), len(one)) + perf.chunk(i * len(one), one) for i in range(20000)
    )
    put("long.data", perf.file(perf.units() + tasks + perf.record(68, b"") * 2100000 + runs))


write_exceptions()
write_swo()
etb = write_dumps()
write_text(etb)
write_kernels()
write_perf(etb)
