/* SPDX-License-Identifier: GPL-2.0-only */
/* Slices: one run of one thread on one CPU. */
#ifndef CST_SLICE_H
#define CST_SLICE_H

#include "session.h"

bool cst_slice_is_on(struct cst_session *session);
u8 cst_source_next_id(const struct cst_source *source);
void cst_slice_end(struct cst_session *session);
void cst_slice_begin(struct cst_session *session, u32 flags);
bool cst_slice_begin_unnamed(struct cst_session *session);
void cst_slice_name(struct cst_session *session);
void cst_slices_note_child(struct cst_session *session, u32 pid, u32 tid,
			   struct task_struct *child);
void cst_slice_update(void *session);
void cst_slices_mark_unseen(struct cst_session *session);
int cst_slices_update(struct cst_session *session, struct cst_error *err);
void cst_slices_close(struct cst_session *session);

#endif /* CST_SLICE_H */
