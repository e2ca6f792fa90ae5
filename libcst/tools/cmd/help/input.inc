INPUT is a .cst file, an Arm snapshot directory, a perf.data or a raw dump,
which may be hexadecimal text.
  --image FILE      an ELF file with code, symbols or source lines; Intel HEX or
                    S-records; or a JIT's perf-PID.map or jit-PID.dump
  --image FILE@ADDRESS
                    a file, ELF or not, whose first byte lay there
  --sysroot DIR     the board's root; debug files are found there by build ID.
                    Several add up
  --source DIR      where the source files are, if not where they were compiled
  --timestamp-clock RATE
                    of the timestamps, like 50MHz, if the input does not tell it
  --trace DUMP      the receiver's dump, for a recording that went to a port
  --snapshot N      only this one of a flight recorder's snapshots
  --strict          fail if any trace was lost, or is of code with no image
  --engine NAME     cst or opencsd; by default, the first where it can
  --threads N       decode on this many; by default, one for each CPU
For a raw dump, as far as cst cannot tell by itself:
  --protocol NAME   ETMv3, PTM, ETMv4, ETE, STM or ITM
  --framing KIND    none, frames, tpiu or dstream
  --skip N          the bytes before the first frame
  --id N            the trace ID
  --core NAME       like Cortex-M4 or Cortex-R5; else one of the A profile
  --reg NAME=VALUE  a register that changes the packets, like ETMCR=0x1000
