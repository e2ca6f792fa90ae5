To take a part:
  --cpu LIST        these CPUs: 0,2-3
  --pid ID          this process, or this thread
  --from TIME, --to TIME
                    since the beginning, like 1.5ms
  --function NAMES  these functions and their callees
  --call N          only that call of them, as "cst calls" numbers it
  --inlined, --no-inlined
                    whether inlined functions are calls; by default they are,
                    but not in the JSON of "cst decode"
