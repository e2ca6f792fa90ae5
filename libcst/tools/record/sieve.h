/* SPDX-License-Identifier: MIT */
/*
 * Keeping only the slow calls.
 *
 * Only decoding tells how long a call took. So the trace goes into a batch in memory, which is a
 * whole capture, and is decoded every few megabytes. The trace of each slow call goes from there
 * to the real capture, as excerpts. That of calls which have not ended goes, likewise, into the
 * next batch. Nothing else outlasts a batch but the code, and the mappings of living processes.
 */
#ifndef CST_SIEVE_H
#define CST_SIEVE_H

#include "record.h"

struct sieve;

/* It takes over the tasks that @out is given. These say why if they fail. */
struct sieve *sieve_open(const struct record_options *options,
			 struct writer *out, json_object *description);
/* Takes each record of the session, in place of the writer. */
int sieve_take(struct sieve *sieve, const struct cst_session *session,
	       const struct cst_record *record);
/* After the last. It adds its figures to the description, and tells the user. */
int sieve_finish(struct sieve *sieve);
void sieve_free(struct sieve *sieve);

#endif /* CST_SIEVE_H */
