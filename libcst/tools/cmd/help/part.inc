To take a part:
  --cpu LIST        these CPUs: 0,2-3
  --pid ID          this process, or this thread
  --from TIME, --to TIME
                    since the beginning, like 1.5ms
  --function NAMES  these functions and their callees
