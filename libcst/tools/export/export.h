/* SPDX-License-Identifier: MIT */
/* The formats of "cst export". */
#ifndef CST_EXPORT_H
#define CST_EXPORT_H

#include "input.h"
#include "flow.h"
#include "tally.h"

/* What a line of folded stacks counts. */
enum weight {
	WEIGHT_INSTRUCTIONS,
	WEIGHT_TIME,
	WEIGHT_ELAPSED,
};

struct export_job {
	const char *path;
	/* The instruction trace, not yet decoded; its capture is NULL if there is none. */
	struct flow flow;
	/* With its totals added up; NULL if there is none. */
	struct bus_input *bus;
	/* The user's choice among the images, or NULL. */
	const char *binary;
	/* For the formats that add up several: the inputs after the first, ending in NULL. */
	char *const *more_inputs;
	/* Those of them that are still open, and whether each had all that ran. */
	DECLARE_VEC(struct capture *) others;
	bool others_are_partial;
	enum weight weight;
	/* As typed, or NULL. */
	const char *least_duration;
};

/* These say why if they fail. */
int export_autofdo(struct export_job *export);
int export_bolt(struct export_job *export);
int export_csv(struct export_job *export);
int export_folded(struct export_job *export);
int export_html(struct export_job *export);
int export_lcov(struct export_job *export);
int export_perf(struct export_job *export);
int export_perfetto(struct export_job *export);
int export_pprof(struct export_job *export);
int export_profgen(struct export_job *export);
int export_snapshot(struct export_job *export);
int export_ti(struct export_job *export);

/* Decodes for an observer, and notes the losses. Fails if no instruction comes of it. */
int export_decode(struct export_job *export, const struct observer *observer,
		  void *context);

/* Gets each flow once it has run. Returns -1, having said why; or whether its capture must stay. */
typedef int export_fn(struct export_job *export, const struct flow *flow,
		      void *context);
/* The same for each input. The first one's flow stays as the job's own. */
int export_decode_all(struct export_job *export, const struct observer *observer,
		      void *context, export_fn *fn);
/* That, for a zeroed tally. */
int export_tally(struct export_job *export, struct tally *tally);
/* Whether the capture would have it, if any code that it does not filter out had run. */
bool export_is_whole(const struct flow *flow);
/* For the formats that hold the trace itself: makes the streams, without decoding. */
int export_split(struct export_job *export);

#endif /* CST_EXPORT_H */
