  --probe LIST      only these probes
  --suppress-zeros  leave out the rows of windows in which nothing happened
  --layout FILE     the positions of fields that TI has not published

For a raw dump or TI's CSV, which do not describe themselves:
  --board BOARD     the SoC, for the names of its probes
  --dcm FILE        TI's side file; by default the one beside the dump
  --like FILE       the .cst of the recording that made the dump
  --from-port       the dump is a trace port's, with frame syncs
  --measure WHAT    throughput, latency or transactions
  --window LENGTH   the window, in cycles or as a time
  --clock RATE      the probes' clock, like 1GHz; for CP Tracer 1, the CPU's
  --timestamp-clock RATE
                    the GTC's
