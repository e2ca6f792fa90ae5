/* SPDX-License-Identifier: MIT */
/* "cst bus record", from its options to the capture. */
#ifndef CST_BUS_RECORD_H
#define CST_BUS_RECORD_H

#include "input.h"
#include "bus-setup.h"

struct bus_recording {
	struct bus_setup setup;
	const char *output;
	const char *sink;
	bool traced;
	bool circular;
	bool strict;
	/* 0 for no limit. */
	uint64_t duration_ns;
	/* Empty without a program. */
	char **argv;
};

/* These say why if they fail. The first adds the member "bus". */
int bus_describe(const struct bus_setup *setup, struct cst_session *session,
		 json_object *description);
int bus_record(const struct bus_recording *recording);

#endif /* CST_BUS_RECORD_H */
