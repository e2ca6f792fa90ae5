/* SPDX-License-Identifier: MIT */
/* Putting code into a capture, each different file once. */
#ifndef CST_CODE_STORE_H
#define CST_CODE_STORE_H

#include "cstfile.h"
#include "jits.h"
#include "procmaps.h"
#include "wishes.h"

#define NR_SPECIALS 3

struct stored_code {
	uint64_t digest;
	char *path;
	/* NO_IMAGE if the file is not ELF. */
	uint32_t image;
	/* Where in the file its code begins and ends. */
	uint64_t first_offset;
	uint64_t end_offset;
	/* With offsets in the file for addresses, and @image in their @reserved. */
	struct marks marks;
};

struct code_store {
	struct writer *writer;
	/* May be NULL. */
	struct wishes *wishes;
	/* Trees for tsearch(): what was last read of each inode, and all that is stored. */
	void *files;
	void *contents;
	/* By width: one more than the image of each of the kernel's pages, or 0. */
	uint32_t specials[2][NR_SPECIALS];
	struct jits jits;
};

/* code-ahead.c: saves now what the held process @pid has mapped, or is likely to. */
void code_store_ahead(struct code_store *store, pid_t pid);
void code_store_release(struct code_store *store);

/* Returns NULL if the file cannot be read, or changes while it is. */
const struct stored_code *code_store_file(struct code_store *store, int fd,
					  const char *path);
/* What was stored when this inode was last read, or NULL. */
const struct stored_code *code_store_recall(const struct code_store *store,
					    uint64_t device, uint64_t inode);
/* Whether the file is proved not to have changed since @time_ns. */
bool code_store_unchanged_since(const struct code_store *store, int fd,
				uint64_t time_ns);

/* These return the number of the image, or NO_IMAGE. */
uint32_t code_store_bytes(struct code_store *store, const struct bytes *code);
/* For a region that the kernel provides, such as the vDSO. */
uint32_t code_store_special(struct code_store *store, pid_t pid,
			    const struct region *region);

/* Writes the event that maps @image in @region. */
void code_store_map(struct code_store *store, uint32_t pid, uint64_t time_ns,
		    const struct region *region, uint32_t image);
/* Writes one that says that these bytes now hold @image's, or with NO_IMAGE, unknown ones. */
void code_store_patch(struct code_store *store, uint32_t pid, uint64_t time_ns,
		      uint64_t start, uint64_t bytes, uint32_t image);

/* Reads exactly @bytes from @offset on, in place of what @to had. */
bool read_range(int fd, uint64_t offset, size_t bytes, struct bytes *to);
/* Returns a descriptor of /proc/@pid/mem, or -1. */
int open_memory(pid_t pid);

#endif /* CST_CODE_STORE_H */
