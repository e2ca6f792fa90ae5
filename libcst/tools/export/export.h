/* SPDX-License-Identifier: MIT */
/* The formats of "cst export". */
#ifndef CST_EXPORT_H
#define CST_EXPORT_H

#include "input.h"
#include "flow.h"

struct export_job {
	const char *path;
	/* The instruction trace, not yet decoded; its capture is NULL if there is none. */
	struct flow flow;
	/* With its totals added up; NULL if there is none. */
	struct bus_input *bus;
	/* The user's choice among the images, or NULL. */
	const char *binary;
};

/* These say why if they fail. */
int export_autofdo(struct export_job *export);
int export_bolt(struct export_job *export);
int export_csv(struct export_job *export);
int export_html(struct export_job *export);
int export_lcov(struct export_job *export);
int export_perf(struct export_job *export);
int export_perfetto(struct export_job *export);
int export_snapshot(struct export_job *export);
int export_ti(struct export_job *export);

/* Decodes for an observer, and notes the losses. Fails if no instruction comes of it. */
int export_decode(struct export_job *export, const struct observer *observer,
		  void *context);

/* For the formats that hold the trace itself: makes the streams, without decoding. */
int export_split(struct export_job *export);

#endif /* CST_EXPORT_H */
