/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that libFuzzer, the linker and the build give. */
#ifndef FUZZ_H
#define FUZZ_H

#include "files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);
int cst_main(int argc, char **argv);
int __real_map_file(const char *path, struct mapped *mapped);
int __real_map_descriptor(int fd, struct mapped *mapped);
void __real_unmap_file(struct mapped *mapped);

#endif /* FUZZ_H */
