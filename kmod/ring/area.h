/* SPDX-License-Identifier: GPL-2.0-only */
/* The data area of a ring: one buffer or, for a stream, several. */
#ifndef CST_AREA_H
#define CST_AREA_H

#include "component.h"
#include "quota.h"

struct vm_area_struct;

struct cst_segment {
	struct cst_buffer buffer;
	/* The ring's index after the last record that names it. */
	u32 data_end;
};

/* There is a segment even without a sink; it then has no bytes. */
struct cst_area {
	unsigned int nr_segments;
	struct cst_segment *segments;
	/* From one to the next, as they are mapped. */
	size_t stride;
	/* Holds them all, for a sink that is drained. */
	void *memory;
};

static inline size_t cst_area_span(const struct cst_area *area)
{
	return (area->nr_segments - 1) * area->stride +
	       area->segments->buffer.bytes;
}

/* @sink may be NULL. Whatever the result, cst_area_free() must follow. */
int cst_area_alloc(struct cst_area *area, struct cst_component *sink,
		   size_t bytes, enum cst_mode mode, struct cst_quota *quota,
		   struct cst_error *err);
void cst_area_free(struct cst_area *area);
int cst_area_mmap(struct cst_area *area, struct vm_area_struct *vma);

int cst_buffer_alloc(struct cst_buffer *buffer, struct cst_component *sink);
void cst_buffer_free(struct cst_buffer *buffer);

#endif /* CST_AREA_H */
