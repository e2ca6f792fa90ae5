/* SPDX-License-Identifier: MIT */
/* Saving the kernel's code, and how it changes during a recording. */
#ifndef CST_KERNEL_TEXT_H
#define CST_KERNEL_TEXT_H

#include "code-store.h"
#include "perf-ring.h"

struct kernel_text {
	/* NULL unless it has begun. */
	struct code_store *store;
	struct cst_session *session;
	/* As it was at the beginning. */
	struct image *image;
	/* A breakpoint on each CPU, and the patches that those have seen. */
	struct perf_rings rings;
	DECLARE_VEC(struct task_event) patches;
	bool lost;
	/* An event that keeps perf from patching the kernel meanwhile. */
	int steadier;
	/* News of modules: how often one has come or gone, and when first and last. */
	int uevents;
	size_t nr_module_events;
	uint64_t first_event_ns;
	uint64_t last_event_ns;
};

/* @image has the symbols, and must last. These two say why if they fail. */
int kernel_text_begin(struct kernel_text *text, struct code_store *store,
		      struct cst_session *session, struct image *image);
/* Once nothing is traced any more. */
int kernel_text_finish(struct kernel_text *text);
void kernel_text_drain(struct kernel_text *text);
void kernel_text_close(struct kernel_text *text);

/* kernel-builds.c: adds to a session. @kernel must not be finished, which drops aliases. */
void kernel_describe(const struct image *kernel, json_object *description);

#endif /* CST_KERNEL_TEXT_H */
