/* SPDX-License-Identifier: MIT */
/* Which ranges the engine may join into one, as nothing that the flow does depends on each. */
#ifndef CST_RUNS_H
#define CST_RUNS_H

#include "flow.h"

struct runs {
	const struct flow *flow;
	/* By symbol. Any thread may read or write these. */
	struct judged {
		/* An enum ruling. */
		uint8_t ruling;
		/* For the stand-in of an image's unnamed code: that image has no debug information. */
		bool is_bare;
	} * judged;
};

/* Whether the flow's observer and selection allow runs. */
bool runs_are_allowed(const struct flow *flow);

void runs_init(struct runs *runs, const struct flow *flow);
void runs_release(struct runs *runs);
/* For a &struct joiner, whose context is the runs. */
enum ruling runs_judge(const struct symbol *function, bool on_caller,
		       void *context);

#endif /* CST_RUNS_H */
