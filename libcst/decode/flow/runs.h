/* SPDX-License-Identifier: MIT */
/* Which ranges the engine may join into one, as nothing that the flow does depends on each. */
#ifndef CST_RUNS_H
#define CST_RUNS_H

#include "flow.h"

#define RUNS_CACHED 4096

/* It looks at code before the flow gets there, so it has a view of its own. */
struct runs {
	const struct flow *flow;
	struct view view;
	/* By symbol: an enum verdict. */
	DECLARE_VEC(uint8_t) verdicts;
	/* An entry counts while its stamp is this one. */
	uint32_t stamp;
	struct cached_reach {
		uint64_t address;
		/* NULL unless its ranges can be joined. */
		const struct symbol *function;
		/* Its interior begins so far before the address; -1 at its entry. */
		int32_t into;
		uint32_t bytes;
		uint32_t stamp;
	} cache[RUNS_CACHED];
	/* That of the last run. */
	const struct cached_reach *last;
};

/* Whether the flow's observer and selection allow runs. */
bool runs_are_allowed(const struct flow *flow);

/* The caller frees it with runs_free(). Each stretch, and each change of thread, must be told. */
struct runs *runs_new(const struct flow *flow);
void runs_free(struct runs *runs);
void runs_begin_stretch(struct runs *runs);
void runs_take_context(struct runs *runs, const struct element *context);

void runs_find(struct runs *runs, uint64_t address, struct cached_reach *slot);

static inline struct reach runs_reach(struct runs *runs, uint64_t address)
{
	struct cached_reach *slot = &runs->cache[address / 4 % RUNS_CACHED];

	if (unlikely(slot->address != address || slot->stamp != runs->stamp))
		runs_find(runs, address, slot);
	runs->last = slot;
	return (struct reach){ address - slot->into, slot->bytes,
			       BRANCH_INDIRECT_JUMP };
}

#endif /* CST_RUNS_H */
