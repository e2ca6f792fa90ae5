/* SPDX-License-Identifier: GPL-2.0-only */
/* What stream.c, which swaps a stream's segments, shares with grant.c, which says when. */
#ifndef CST_STREAM_H
#define CST_STREAM_H

#include <linux/hrtimer.h>
#include <linux/kthread.h>

#include "session.h"

/*
 *          a slice begins             a source is refused its grant
 *  EMPTY ------------------> FILLING -------------------------------> HELD
 *    ^                                                                  |
 *    '------------------------------------------------------------------'
 *       the worker has published the segment, and the next one is free
 */
enum cst_phase {
	CST_PHASE_OFF,
	CST_PHASE_EMPTY,
	CST_PHASE_FILLING,
	CST_PHASE_HELD,
};

/* One CPU's permission to trace, until its timer expires. */
struct cst_grant {
	struct cst_stream *stream;
	struct hrtimer timer;
	unsigned int cpu;
	bool live;
	/* It is so short that the way back to user mode would use much of it. */
	bool tight;
	/* The part of the segment that is set aside for it. */
	size_t bytes;
	/* How long it is, and how full the segment was when it was given. */
	u64 ns;
	size_t since_level;
	/* How long this CPU takes to start and cancel a timer, or 0 until measured. */
	u32 unit_ns;
	/* Where no process is followed. */
	struct cst_progress progress;
};

struct cst_stream {
	struct cst_session *session;
	struct kthread_worker *worker;
	struct kthread_work swap;
	/* For a segment that has been in use for long, and for a reader that is slow. */
	struct hrtimer timer;
	/* The sink is stopped for want of room. Written under the session's lock. */
	bool stalled;
	/* How many segments have wrapped. */
	unsigned int wraps;
	/* A segment, less what may still be on its way when the sources stop. */
	size_t usable_bytes;

	/* Guards what follows, the grants, session->held and starting the timers. */
	raw_spinlock_t lock;
	enum cst_phase phase;
	u64 held_ns;
	/* How full the segment was last seen to be or, if the sink cannot tell, may be. */
	size_t level;
	/* Of the live grants. */
	size_t granted_bytes;
	unsigned int nr_tight;
	/* Whether the last grant was tight. */
	bool tight;
	/* The least that is set aside for a grant. */
	size_t least_bytes;
	/* By how many eighths the shortest grant is cut. */
	unsigned int trim;
	/* The fastest that the sink has lately been seen to fill, in bytes a microsecond. */
	u32 peak_rate;
	/* By CPU. */
	struct cst_grant grants[];
};

/* stream.c: under the stream's lock. */
void cst_stream_hold(struct cst_stream *stream, u64 turn_ns);
void cst_stream_begin_filling(struct cst_stream *stream);

/* grant.c */
void cst_grants_init(struct cst_stream *stream);
void cst_grants_reset(struct cst_stream *stream, bool wrapped);
void cst_grants_cancel(struct cst_stream *stream);

/* stream.c: all but the first do nothing for a session that is no stream. */
int cst_stream_create(struct cst_session *session);
void cst_stream_destroy(struct cst_session *session);
void cst_stream_start(struct cst_session *session);
void cst_stream_stop(struct cst_session *session);
void cst_stream_conclude(struct cst_session *session);
void cst_stream_retry(struct cst_session *session);

/* grant.c: likewise. */
bool cst_stream_admits(struct cst_session *session);
bool cst_stream_is_tight(const struct cst_session *session);
void cst_stream_forget_cpu(struct cst_session *session, unsigned int cpu);

#endif /* CST_STREAM_H */
