/* SPDX-License-Identifier: GPL-2.0-only */
/* Stopping a sink on a trigger. */
#ifndef CST_TRIGGER_H
#define CST_TRIGGER_H

#include "session.h"

int cst_trigger_setup(struct cst_session *session, struct cst_error *err);
int cst_trigger_arm(struct cst_session *session, struct cst_error *err);
bool cst_trigger_fired(struct cst_session *session);
bool cst_trigger_came(struct cst_session *session, bool flush);
int cst_trigger_send(struct cst_session *session, struct cst_error *err);
int cst_trigger_followers(struct cst_error *err);
void cst_trigger_free(struct cst_session *session);

#endif /* CST_TRIGGER_H */
