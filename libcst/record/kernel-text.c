// SPDX-License-Identifier: MIT
/*
 * Static keys, ftrace and kprobes change single instructions at any time. On arm64 they
 * do so through one function, so a hardware breakpoint there gives each change with its
 * time. The code is also read at both ends of the recording, and whatever differs
 * without that explanation is unknown throughout.
 */
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <unistd.h>

#include "hotplug.h"
#include "kernel-text.h"
#include "space.h"
#include "wishes-mark.h"

#define WORD_BYTES 4
#define READ_BYTES (1 << 20)
/* The earliest time at which something can replace the first image. */
#define AT_ONCE 1

struct patch_record {
	struct perf_event_header header;
	uint64_t time_ns;
	uint32_t cpu, reserved;
	uint64_t abi;
	uint64_t address;
	uint64_t word;
};

/*
 * That takes CAP_SYS_ADMIN and a free breakpoint. The records must not wake the reader
 * one by one: the kernel steps over a breakpoint with interrupts on, so it would step into
 * the waking interrupt instead, and then meet the breakpoint again for ever.
 */
static void watch_patcher(struct kernel_text *text)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT,
		.bp_type = HW_BREAKPOINT_X,
		.bp_len = HW_BREAKPOINT_LEN_4,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_CPU | PERF_SAMPLE_REGS_INTR,
		.sample_regs_intr = 3,
		.exclude_user = 1,
	};
	long cpu, nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	int fd;

	vec_for_each(symbol, &text->image->symbols)
		if (!strcmp(symbol->name, KERNEL_PATCHER))
			attr.bp_addr = symbol->address;
	for (cpu = 0; attr.bp_addr && cpu < nr_cpus; cpu++) {
		fd = perf_open(attr, (int)cpu);
		if (fd >= 0)
			perf_rings_add(&text->rings, fd, (int)cpu);
	}
}

static void write_image(struct kernel_text *text, struct image *image,
			uint64_t time_ns)
{
	uint32_t id = writer_image(text->store->writer, image);

	vec_for_each(segment, &image->segments)
		code_store_map(text->store, KERNEL_PID, time_ns,
			       &(struct region){ segment->address,
						 segment->code.count,
						 segment->offset },
			       id);
}

int kernel_text_begin(struct kernel_text *text, struct code_store *store,
		      struct cst_session *session, struct image *image)
{
	*text = (struct kernel_text){ store, session, image,
				      .uevents = hotplug_open() };
	if (text->uevents < 0)
		return -1;
	/*
	 * perf patches the scheduler when a task first has an event, and a second after the
	 * last has gone: so in the middle of this recording, if another has just ended.
	 */
	text->steadier =
		perf_open((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						    .config = PERF_COUNT_SW_DUMMY,
						    .exclude_kernel = 1 },
			  -1);
	watch_patcher(text);
	if (image_read_kernel_code(image, session))
		return -1;
	write_image(text, image, 0);
	return 0;
}

static void take_patch(struct perf_event_header *header, void *context)
{
	const struct patch_record *record = (const struct patch_record *)header;
	struct task_event event = { TASK_LOST, .bytes = CST_AMOUNT_UNKNOWN };
	struct kernel_text *text = context;

	if (header->type == PERF_RECORD_SAMPLE) {
		event = (struct task_event){
			TASK_PATCH,	 KERNEL_PID, record->time_ns,
			record->address, WORD_BYTES, (uint32_t)record->word,
			INLINE_IMAGE
		};
		event.cpu = record->cpu;
		*vec_push(&text->patches) = event;
	} else if (header->type == PERF_RECORD_LOST ||
		   header->type == PERF_RECORD_THROTTLE) {
		text->lost = true;
	} else {
		return;
	}
	writer_task(text->store->writer, &event);
}

void kernel_text_drain(struct kernel_text *text)
{
	size_t count = hotplug_count_modules(text->uevents);

	if (count) {
		text->nr_module_events += count;
		text->last_event_ns = now_ns();
		text->first_event_ns = text->first_event_ns ?:
							      text->last_event_ns;
	}
	vec_for_each(ring, &text->rings)
		perf_ring_drain(ring, take_patch, text);
}

static int compare_patches(const void *a, const void *b)
{
	return COMPARE(((const struct task_event *)a)->time_ns,
		       ((const struct task_event *)b)->time_ns);
}

static void apply_patches(struct kernel_text *text)
{
	const struct segment *segment;

	vec_sort(&text->patches, compare_patches);
	vec_for_each(patch, &text->patches) {
		segment = image_segment_at(text->image, patch->start);
		if (segment && !(patch->start % WORD_BYTES))
			memcpy(segment->code.items +
				       (patch->start - segment->address),
			       &patch->offset, WORD_BYTES);
	}
}

static void mark_differences(struct kernel_text *text, uint64_t address,
			     const uint8_t *old, const uint8_t *now,
			     size_t bytes)
{
	size_t at, first = 0;
	bool differs, differed = false;

	if (!memcmp(old, now, bytes))
		return;
	for (at = 0; at <= bytes; at += WORD_BYTES, differed = differs) {
		differs = at < bytes &&
			  memcmp(old + at, now + at, WORD_BYTES) != 0;
		if (differs && !differed)
			first = at;
		else if (differed && !differs)
			code_store_patch(text->store, KERNEL_PID, AT_ONCE,
					 address + first, at - first, NO_IMAGE);
	}
}

static int compare_segment(struct kernel_text *text,
			   const struct segment *segment, uint8_t *now,
			   bool *gone)
{
	size_t at, bytes;
	ssize_t got;

	for (at = 0; at < segment->code.count; at += bytes) {
		bytes = MIN(segment->code.count - at, READ_BYTES);
		got = cst_session_read_text(text->session,
					    segment->address + at, now, bytes);
		if (got < 0)
			return fail("cannot read the kernel's code: %s",
				    strerror((int)-got));
		*gone = (size_t)got < bytes;
		if (*gone)
			break;
		mark_differences(text, segment->address + at,
				 segment->code.items + at, now, bytes);
	}
	return 0;
}

/*
 * A module's addresses are used again. So once several have come or gone, one that has
 * gone is known only until the first such event, and a new one only from the last.
 */
static int compare_segments(struct kernel_text *text)
{
	uint8_t *now = owned(malloc(READ_BYTES));
	bool gone = false;
	int ret = 0;

	vec_for_each(segment, &text->image->segments) {
		ret = ret ?: compare_segment(text, segment, now, &gone);
		if (gone && text->nr_module_events > 1)
			code_store_patch(text->store, KERNEL_PID,
					 text->first_event_ns, segment->address,
					 segment->code.count, NO_IMAGE);
	}
	release(now);
	return ret;
}

static int write_new_modules(struct kernel_text *text)
{
	struct image *image = image_from_kernel();
	const struct segment *old;
	size_t kept = 0;
	int ret;

	if (!image)
		return -1;
	wishes_mark(text->store->wishes, image, NULL, false);
	ret = image_read_kernel_code(image, text->session);
	vec_for_each(segment, &image->segments) {
		old = image_segment_at(text->image, segment->address);
		if (old && old->address == segment->address &&
		    old->code.count == segment->code.count)
			release(segment->code.items);
		else
			image->segments.items[kept++] = *segment;
	}
	image->segments.count = kept;
	if (!ret && kept)
		write_image(text, image,
			    text->nr_module_events > 1 ? text->last_event_ns :
							 0);
	image_free(image);
	return ret;
}

int kernel_text_finish(struct kernel_text *text)
{
	kernel_text_drain(text);
	apply_patches(text);
	if (compare_segments(text))
		return -1;
	return text->nr_module_events ? write_new_modules(text) : 0;
}

void kernel_text_close(struct kernel_text *text)
{
	if (text->steadier > 0)
		release_fd(text->steadier);
	perf_rings_close(&text->rings);
	if (text->uevents > 0)
		release_fd(text->uevents);
	release(text->patches.items);
}
