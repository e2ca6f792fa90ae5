/* SPDX-License-Identifier: GPL-2.0-only */
/* Relating a session's timestamps to CLOCK_MONOTONIC. */
#ifndef CST_CLOCK_H
#define CST_CLOCK_H

#include "session.h"

int cst_clock_setup(struct cst_session *session);
int cst_clock_measure(struct cst_session *session, struct cst_error *err);
void cst_clock_note(struct cst_session *session);
int cst_clock_ask_source(struct cst_session *session, struct cst_error *err);

#endif /* CST_CLOCK_H */
