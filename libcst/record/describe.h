/* SPDX-License-Identifier: MIT */
/* A session's sources, as the capture describes them, and the CPUs that have none. */
#ifndef CST_RECORD_DESCRIBE_H
#define CST_RECORD_DESCRIBE_H

#include <cst.h>

#include "cstfile.h"

/* Adds the sink and the sources to the description. Says why if it fails. */
int record_describe(struct cst_session *session, json_object *description);
/* The same, and writes the description again, if @record is of a CPU that has come online. */
int record_describe_newcomer(struct cst_session *session,
			     json_object *description, struct writer *writer,
			     const struct cst_record *record);
/* Names the CPUs that the session does not trace, and keeps process @pid off them. */
void record_avoid_untraced_cpus(const struct cst_topology *topo,
				json_object *description, pid_t pid);
/* Whether the recording was to be lossless, and has a trace unit that did not stall. */
bool record_may_overflow(json_object *description);

#endif /* CST_RECORD_DESCRIBE_H */
