/* SPDX-License-Identifier: MIT */
/* Finding components through ROM tables. */
#ifndef CST_SCAN_H
#define CST_SCAN_H

#include <cst.h>

#include "vec.h"

#define DEFAULT_JOURNAL "/var/lib/cst/scan"

/* A list of addresses on the disk: those that were being read when the board went down. */
struct journal {
	const char *path;
	int fd;
	DECLARE_VEC(uint64_t) addresses;
	/* The length of the file without the address that is being read. */
	off_t settled_bytes;
};

/*
 * These say why if they fail. The first returns 1 if the file cannot be written, and -1
 * if it makes no sense. journal_close() must follow either way.
 */
int journal_open(struct journal *journal, const char *path);
bool journal_has(const struct journal *journal, uint64_t address);
/* The address is on the disk when this returns. */
int journal_add(struct journal *journal, uint64_t address);
/*
 * Reads ID registers, with their address in @journal meanwhile, unless that is NULL.
 * Returns 1, without a word, if the driver refuses.
 */
int journal_identify(struct journal *journal, struct cst_identify_args *id,
		     struct cst_error *err);
void journal_close(struct journal *journal);

/* 0 for what has no place in a board file. */
enum cst_kind kind_identified(const struct cst_identify_args *id);
/* The CPU that a trace unit says it belongs to, or -1. */
int cpu_identified(const struct cst_identify_args *id);

/* Prints the draft of a board file. @flags: CST_TOPOLOGY_TAKE_OVER. */
int scan_rom_table(uint64_t address, const char *journal, unsigned int flags);

#endif /* CST_SCAN_H */
