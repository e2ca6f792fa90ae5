/* SPDX-License-Identifier: MIT */
/* An image as an ELF file. */
#ifndef CST_IMAGE_WRITE_H
#define CST_IMAGE_WRITE_H

#include "image.h"

/* Its code and symbols as an ELF file, which is not one to run. The caller frees the bytes. */
struct bytes image_to_elf(const struct image *image);
int image_write_elf(const struct image *image, const char *path);
/* Where that file has @address, which must be of its code. */
uint64_t image_elf_offset(const struct image *image, uint64_t address);

#endif /* CST_IMAGE_WRITE_H */
