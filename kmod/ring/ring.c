// SPDX-License-Identifier: GPL-2.0-only
/*
 * The mapped ring. <linux/cst_ring.h> has its ordering rules.
 *
 * User space can write the whole control page, so the driver reads nothing
 * from it but the tail, and only to judge how much room there is.
 */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "ring.h"

#define NR_RECORDS 8192
/* Kept free for a stop: an end for each source, the data and the losses. */
#define NR_RESERVED   128
#define WAKE_LEVEL    (NR_RECORDS / 4)
#define RELEASE_LEVEL (NR_RECORDS / 2)
#define HOLD_LEVEL    (NR_RECORDS / 4 * 3)

#define RECORDS_OFFSET PAGE_SIZE
#define RECORDS_BYTES  (NR_RECORDS * sizeof(struct cst_record))
#define DATA_OFFSET    (RECORDS_OFFSET + RECORDS_BYTES)

static void ring_free(struct cst_ring *ring)
{
	irq_work_sync(&ring->wakeup);
	cst_area_free(&ring->area);
	vfree(ring->records);
	vfree(ring->control);
	cst_quota_release(&ring->quota);
	/* The topology, and the DMA device with it, may go from here on. */
	atomic_dec_return_release(&ring->topo->users);
	kfree(ring);
}

static int ring_release(struct inode *inode, struct file *file)
{
	ring_free(file->private_data);
	return 0;
}

static const struct file_operations ring_fops = {
	.owner = THIS_MODULE,
	.release = ring_release,
};

static void ring_wake(struct irq_work *work)
{
	struct cst_ring *ring = container_of(work, struct cst_ring, wakeup);

	wake_up_interruptible_poll(&ring->readers, EPOLLIN | EPOLLRDNORM);
}

static int ring_setup(struct cst_ring *ring, struct cst_component *sink,
		      u64 bytes, enum cst_mode mode, struct cst_error *err)
{
	int ret = cst_quota_charge(&ring->quota, DATA_OFFSET, err);

	if (ret)
		return ret;
	ret = cst_area_alloc(&ring->area, sink, bytes, mode, &ring->quota, err);
	if (ret)
		return ret;
	ring->control = vmalloc_user(PAGE_SIZE);
	ring->records = vmalloc_user(RECORDS_BYTES);
	if (!ring->control || !ring->records)
		return -ENOMEM;
	*ring->control = (struct cst_ring_control){
		.size = sizeof(*ring->control),
		.nr_records = NR_RECORDS,
		.records_offset = RECORDS_OFFSET,
		.data_offset = DATA_OFFSET,
		.data_bytes = cst_area_span(&ring->area),
	};
	ring->file = anon_inode_getfile("[cst-ring]", &ring_fops, ring, O_RDWR);
	return PTR_ERR_OR_ZERO(ring->file);
}

struct cst_ring *cst_ring_create(struct cst_topology *topo,
				 struct cst_component *sink, u64 bytes,
				 enum cst_mode mode, struct cst_error *err)
{
	struct cst_ring *ring = kzalloc(sizeof(*ring), GFP_KERNEL);
	int ret;

	if (!ring)
		return ERR_PTR(-ENOMEM);
	raw_spin_lock_init(&ring->lock);
	init_waitqueue_head(&ring->readers);
	init_irq_work(&ring->wakeup, ring_wake);
	ring->topo = topo;
	atomic_inc(&topo->users);

	ret = ring_setup(ring, sink, bytes, mode, err);
	if (ret) {
		ring_free(ring);
		return ERR_PTR(ret);
	}
	return ring;
}

void cst_ring_put(struct cst_ring *ring)
{
	fput(ring->file);
}

/* A tail that makes no sense counts as a full ring. */
static u32 ring_used(struct cst_ring *ring)
{
	/* Pairs with the reader's release, after which it reads no more. */
	u32 tail = smp_load_acquire(&ring->control->tail);

	return min_t(u32, ring->head - tail, NR_RECORDS);
}

static u32 ring_limit(bool essential)
{
	return essential ? NR_RECORDS : NR_RECORDS - NR_RESERVED;
}

static bool ring_unread(struct cst_ring *ring, u32 end)
{
	return ring->head - end < ring_used(ring);
}

static bool ring_is_urgent(const struct cst_record *record)
{
	return record->type == CST_RECORD_DATA ||
	       record->type == CST_RECORD_LOSS ||
	       record->type == CST_RECORD_TRIGGER;
}

static void ring_write(struct cst_ring *ring, struct cst_record *record)
{
	/* Readers order slices by time, so a coarse clock must not make two alike. */
	ring->last_ns = max(ktime_get_mono_fast_ns(), ring->last_ns + 1);
	if (!record->time_ns)
		record->time_ns = ring->last_ns;
	if (record->type == CST_RECORD_LOSS)
		record->loss.position = ring->delivered_bytes;
	if (record->type == CST_RECORD_SLICE)
		record->slice.position = ring->delivered_bytes;
	if (record->type == CST_RECORD_DATA) {
		record->data.offset += ring->current_segment * ring->area.stride;
		ring->area.segments[ring->current_segment].data_end =
			ring->head + 1;
		record->data.position = ring->delivered_bytes;
		ring->delivered_bytes += record->data.bytes;
		ring->data_end = ring->head + 1;
	}
	if (ring_is_urgent(record))
		ring->urgent_end = ring->head + 1;
	ring->records[ring->head++ % NR_RECORDS] = *record;
	/* Pairs with the reader's acquire. */
	smp_store_release(&ring->control->head, ring->head);
}

static void ring_report_dropped(struct cst_ring *ring)
{
	struct cst_record record = { .type = CST_RECORD_LOSS };

	record.loss.cause = CST_LOSS_READER;
	record.loss.amount = ring->dropped;
	ring->dropped = 0;
	ring_write(ring, &record);
}

/*
 * Fills in the record's position, and its time unless it has one; the offset of data
 * is given as one into the current segment. An @essential one may use the reserve.
 * Returns false if this is the first of a run of dropped records. Any context.
 */
bool cst_ring_push(struct cst_ring *ring, struct cst_record *record,
		   bool essential)
{
	bool first_drop = false;
	unsigned long flags;
	u32 used;

	raw_spin_lock_irqsave(&ring->lock, flags);
	used = ring_used(ring);
	if (used + !!ring->dropped >= ring_limit(essential)) {
		first_drop = !ring->dropped++;
	} else {
		if (ring->dropped)
			ring_report_dropped(ring);
		ring_write(ring, record);
	}
	raw_spin_unlock_irqrestore(&ring->lock, flags);

	/* The scheduler's locks may be held, so no task can be woken here. */
	if (ring_is_urgent(record) || used + 1 == WAKE_LEVEL)
		irq_work_queue(&ring->wakeup);
	return !first_drop;
}

/* For when no more records are to come for now: says how many have been dropped. */
void cst_ring_flush(struct cst_ring *ring, bool essential)
{
	raw_spin_lock_irq(&ring->lock);
	if (ring->dropped && ring_used(ring) < ring_limit(essential))
		ring_report_dropped(ring);
	raw_spin_unlock_irq(&ring->lock);
}

/* Whether the data area is free, and the next stop will find its reserve. */
bool cst_ring_can_restart(struct cst_ring *ring)
{
	bool ret;

	raw_spin_lock_irq(&ring->lock);
	ret = !ring_unread(ring, ring->data_end) &&
	      ring_used(ring) < NR_RECORDS - NR_RESERVED;
	raw_spin_unlock_irq(&ring->lock);
	return ret;
}

/* For a stream whose sink is stopped. */
void cst_ring_next_segment(struct cst_ring *ring)
{
	ring->current_segment =
		(ring->current_segment + 1) % ring->area.nr_segments;
}

/* Whether a stream should be held before records are dropped. Any context. */
bool cst_ring_crowded(struct cst_ring *ring)
{
	unsigned long flags;
	bool ret;

	raw_spin_lock_irqsave(&ring->lock, flags);
	ret = ring_used(ring) >= HOLD_LEVEL;
	raw_spin_unlock_irqrestore(&ring->lock, flags);
	return ret;
}

/* Whether a stream can go on in the current segment. */
bool cst_ring_has_room(struct cst_ring *ring)
{
	struct cst_segment *segment =
		&ring->area.segments[ring->current_segment];
	bool ret;

	raw_spin_lock_irq(&ring->lock);
	ret = !ring_unread(ring, segment->data_end) &&
	      ring_used(ring) < RELEASE_LEVEL;
	raw_spin_unlock_irq(&ring->lock);
	return ret;
}

u64 cst_ring_delivered(struct cst_ring *ring)
{
	u64 bytes;

	raw_spin_lock_irq(&ring->lock);
	bytes = ring->delivered_bytes;
	raw_spin_unlock_irq(&ring->lock);
	return bytes;
}

__poll_t cst_ring_poll(struct cst_ring *ring, struct file *file,
		       poll_table *wait)
{
	bool ready;

	poll_wait(file, &ring->readers, wait);
	raw_spin_lock_irq(&ring->lock);
	ready = ring_unread(ring, ring->urgent_end) ||
		ring_used(ring) >= WAKE_LEVEL;
	raw_spin_unlock_irq(&ring->lock);
	return ready ? EPOLLIN | EPOLLRDNORM : 0;
}

static int ring_map_part(struct cst_ring *ring, struct vm_area_struct *vma)
{
	if (!vma->vm_pgoff)
		return remap_vmalloc_range(vma, ring->control, 0);
	if (vma->vm_pgoff != RECORDS_OFFSET / PAGE_SIZE &&
	    vma->vm_pgoff != DATA_OFFSET / PAGE_SIZE)
		return -EINVAL;
	if (vma->vm_flags & VM_WRITE)
		return -EACCES;
	/* Or mprotect() could make it writable later. */
	cst_vm_flags_clear(vma, VM_MAYWRITE);
	if (vma->vm_pgoff == RECORDS_OFFSET / PAGE_SIZE)
		return remap_vmalloc_range(vma, ring->records, 0);
	return cst_area_mmap(&ring->area, vma);
}

int cst_ring_mmap(struct cst_ring *ring, struct vm_area_struct *vma)
{
	int ret;

	if (!(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	ret = ring_map_part(ring, vma);
	/* A mapping keeps the memory, but must not keep the hardware. */
	if (!ret)
		cst_vma_set_file(vma, ring->file);
	return ret;
}
