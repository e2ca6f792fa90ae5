/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CST_RING_H
#define CST_RING_H

#include <linux/cst_ring.h>
#include <linux/irq_work.h>
#include <linux/poll.h>
#include <linux/spinlock.h>

#include "area.h"
#include "graph.h"

struct cst_ring {
	/* Owns the ring. The session and each mapping hold a reference. */
	struct file *file;
	struct cst_topology *topo;
	struct cst_area area;
	struct cst_quota quota;
	/* The sink's. It changes under the session's lock, with the sink stopped. */
	unsigned int current_segment;
	struct cst_ring_control *control;
	struct cst_record *records;
	wait_queue_head_t readers;
	struct irq_work wakeup;

	/* Guards what follows. Raw, since the scheduler writes records. */
	raw_spinlock_t lock;
	u32 head;
	/* The indices after the last data record, and the last urgent one. */
	u32 data_end;
	u32 urgent_end;
	u64 delivered_bytes;
	u64 last_ns;
	/* Records dropped and not yet reported. */
	u64 dropped;
};

static inline struct cst_buffer *cst_ring_buffer(const struct cst_ring *ring)
{
	return &ring->area.segments[ring->current_segment].buffer;
}

struct cst_ring *cst_ring_create(struct cst_topology *topo,
				 struct cst_component *sink, u64 bytes,
				 enum cst_mode mode, struct cst_error *err);
void cst_ring_put(struct cst_ring *ring);
bool cst_ring_push(struct cst_ring *ring, struct cst_record *record,
		   bool essential);
void cst_ring_flush(struct cst_ring *ring, bool essential);
bool cst_ring_can_restart(struct cst_ring *ring);
void cst_ring_next_segment(struct cst_ring *ring);
bool cst_ring_crowded(struct cst_ring *ring);
bool cst_ring_has_room(struct cst_ring *ring);
u64 cst_ring_delivered(struct cst_ring *ring);
__poll_t cst_ring_poll(struct cst_ring *ring, struct file *file,
		       poll_table *wait);
int cst_ring_mmap(struct cst_ring *ring, struct vm_area_struct *vma);

#endif /* CST_RING_H */
