/* SPDX-License-Identifier: MIT */
/* The part of a capture that the user asks for. */
#ifndef CST_SELECTION_H
#define CST_SELECTION_H

#include "names.h"
#include "stream.h"

/* Whether inlined functions are frames. Those that are named always are. */
enum inlining {
	INLINING_BY_VIEW,
	INLINING_SHOWN,
	INLINING_HIDDEN,
};

/* All of it when zeroed. */
struct selection {
	struct cpus cpus;
	/* A process or one of its threads, or 0. */
	uint32_t id;
	/* As typed, or NULL. */
	const char *from;
	const char *to;
	/* With their callees. */
	struct names functions;
	/* Unless 0, only the call of those that has this number. Without them, of the recorded ones. */
	uint64_t call;
	/* The functions whose calls get numbers, if they are not the selected ones. */
	struct names numbered;
	enum inlining inlining;
	/* Unless 0, it ends where a selected CPU first branches to this address. */
	uint64_t until;
};

bool selection_is_partial(const struct selection *selection);
bool selection_is_one_function(const struct selection *selection);
/* Whether only decoding can tell what is in it. */
bool selection_needs_code(const struct selection *selection);

bool selection_has_cpu(const struct selection *selection, int cpu);
bool selection_has_thread(const struct selection *selection, uint32_t pid,
			  uint32_t tid);
/* By its CPU and its thread. One without bytes is in no selection. */
bool selection_has_stretch(const struct selection *selection,
			   const struct stretch *stretch);

#endif /* CST_SELECTION_H */
