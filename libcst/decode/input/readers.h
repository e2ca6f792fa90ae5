/* SPDX-License-Identifier: MIT */
/* The reader of each kind of input. Those that fail say why. */
#ifndef CST_READERS_H
#define CST_READERS_H

#include "cstfile.h"
#include "open.h"

/* How a snapshot names a protocol, and where it has the trace ID. */
struct source_type {
	const char *name;
	const char *id_register;
	unsigned int id_shift;
	enum protocol protocol;
};

const struct source_type *snapshot_source_type(enum protocol protocol);
int snapshot_read(struct capture *capture, const char *directory);
bool is_perf_data(const struct mapped *file);
int perf_data_read(struct capture *capture, const struct mapped *file);
int raw_read(struct capture *capture, const struct mapped *file);
/* raw-regs.c: the registers of a source in a dump; a first guess, and then by trial with the code. */
void raw_guess_regs(struct source *source, const struct bytes *stream);
void raw_settle_regs(struct capture *capture);
/* Gives a recording that went to a port the dump of its receiver. */
int raw_attach(struct capture *capture, const char *path);
/* Also true of a file that is cut inside the magic, or empty, or whose magic is damaged. */
bool is_cstfile(const struct mapped *file);
int cstfile_read(struct capture *capture, const struct mapped *file);
/* Its last step: what the driver's records say of the pieces of @buffer. */
int cstfile_read_records(struct capture *capture, struct buffer *buffer);

/* Another: makes spaces of the capture's events. @ids numbers its images. */
void cstfile_read_tasks(struct capture *capture, const struct image_ids *ids);

/* And after those two, the payloads of its excerpts. */
void cstfile_read_excerpts(struct capture *capture, const struct mapped *chunks,
			   size_t count);

#endif /* CST_READERS_H */
