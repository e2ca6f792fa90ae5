// SPDX-License-Identifier: MIT
#include <search.h>

#include "capture.h"
#include "cstfile.h"
#include "split.h"

/* A DSTREAM probe ends each block with bytes of its own. */
#define DSTREAM_BLOCK_BYTES 512
#define DSTREAM_TRACE_BYTES 504

struct buffer *capture_add_buffer(struct capture *capture, const char *name)
{
	struct buffer *buffer = allocate(struct buffer);

	buffer->name = copy_text(name);
	*vec_push(&capture->buffers) = buffer;
	return buffer;
}

struct source *capture_add_source(struct capture *capture, const char *name)
{
	struct source *source = allocate(struct source);

	source->name = copy_text(name);
	source->cpu = -1;
	source->helper = capture->options ? capture->options->helper : NULL;
	source->nr_trace_ids = 1;
	*vec_push(&capture->sources) = source;
	return source;
}

static int compare_pids(const void *a, const void *b)
{
	const struct space *left = a, *right = b;

	return COMPARE(left->pid, right->pid);
}

struct space *capture_add_space(struct capture *capture, uint32_t pid,
				uint64_t time_ns, const struct space *parent)
{
	struct space *space = allocate(struct space), **latest;

	*space = (struct space){ pid, time_ns, parent };
	track_tree(&capture->latest_spaces);
	latest = must(tsearch(space, &capture->latest_spaces, compare_pids));
	if (*latest != space)
		space->earlier = *latest;
	*latest = space;
	*vec_push(&capture->spaces) = space;
	return space;
}

void capture_add_mapping(struct capture *capture, uint32_t pid,
			 struct mapping mapping)
{
	struct space *space = &capture->kernel;

	if (pid != KERNEL_PID)
		space = capture_space(capture, pid, mapping.time_ns) ?:
				capture_add_space(capture, pid, 0, NULL);
	*vec_push(&space->mappings) = mapping;
}

void capture_add_image(struct capture *capture, struct image *image)
{
	image_finish(image);
	*vec_push(&capture->images) = image;
}

void source_add_reg(struct source *source, const char *name, uint64_t value)
{
	*vec_push(&source->regs) = (struct reg){ copy_text(name), value };
}

const struct reg *source_reg(const struct source *source, const char *name)
{
	vec_for_each(reg, &source->regs)
		if (!strcasecmp(reg->name, name))
			return reg;
	return NULL;
}

static bool source_has_bits(const struct source *source, const char *name,
			    uint64_t bits)
{
	const struct reg *reg = source_reg(source, name);

	return reg && (reg->value & bits) == bits;
}

bool source_has_thread_in_vmid(const struct source *source)
{
	return source_has_bits(source, "TRCCONFIGR",
			       CONFIGR_VMID | CONFIGR_VMIDOPT);
}

bool capture_stalls(const struct capture *capture)
{
	vec_for_each(source, &capture->sources)
		if (source_has_bits(*source, "TRCSTALLCTLR", STALLCTLR_ISTALL))
			return true;
	return false;
}

bool capture_names_threads(const struct capture *capture)
{
	return get_number(capture->session, "flags") &
	       (CST_SESSION_USER | CST_SESSION_PROCESS | CST_SESSION_THREADS);
}

struct space *capture_space(const struct capture *capture, uint32_t pid,
			    uint64_t time_ns)
{
	struct space **latest = tfind(&(struct space){ pid },
				      &capture->latest_spaces, compare_pids);
	struct space *space = latest ? *latest : NULL;

	while (space && space->time_ns > time_ns)
		space = space->earlier;
	return space;
}

void buffer_fill(struct buffer *buffer, const struct mapped *file, bool dstream)
{
	size_t at, bytes,
		block_bytes = dstream ? DSTREAM_BLOCK_BYTES : file->bytes;
	uint64_t position = 0;

	buffer->pieces.count = 0;
	for (at = 0; at < file->bytes; at += block_bytes, position += bytes) {
		bytes = MIN(file->bytes - at,
			    dstream ? DSTREAM_TRACE_BYTES : block_bytes);
		*vec_push(&buffer->pieces) =
			(struct piece){ file->data + at, bytes, position };
	}
}

bool capture_has_bus(const struct capture *capture)
{
	return get_member(capture->session, "bus", json_type_object);
}

static size_t find_thread(const struct capture *capture, uint64_t tid)
{
	return vec_search(name, &capture->threads, name->tid < tid);
}

/* IDs mostly grow, so there is little to move. */
void capture_name_thread(struct capture *capture, uint32_t tid, uint32_t pid)
{
	size_t i = find_thread(capture, tid), after = capture->threads.count - i;

	if (after && capture->threads.items[i].tid == tid)
		return;
	vec_push(&capture->threads);
	memmove(capture->threads.items + i + 1, capture->threads.items + i,
		after * sizeof(struct thread_name));
	capture->threads.items[i] = (struct thread_name){ tid, pid };
}

const struct thread_name *capture_enter_thread(const struct capture *capture,
					       uint64_t context_id,
					       struct view *view)
{
	size_t i = find_thread(capture, context_id);
	struct scope scope = view->scope;

	if (i == capture->threads.count ||
	    capture->threads.items[i].tid != context_id)
		return NULL;
	scope.space = capture_space(capture, capture->threads.items[i].pid,
				    scope.end_ns);
	if (scope.space != view->scope.space)
		*view = (struct view){ scope };
	return &capture->threads.items[i];
}

int capture_forbid_losses(const struct capture *capture)
{
	if (losses_forbid(&capture->losses))
		return -1;
	if (capture->nr_absences)
		return fail("--strict allows no loss, and execution reached code with no image %" PRIu64
			    " times",
			    capture->nr_absences);
	return 0;
}

int capture_check_strict(const struct capture *capture)
{
	return capture->options->strict ? capture_forbid_losses(capture) : 0;
}

void capture_visit_records(const struct capture *capture,
			   void (*fn)(const struct cst_record *record,
				      void *context),
			   void *context)
{
	const uint8_t *kept =
		capture->records.count ? capture->records.items->data : NULL;
	struct cst_record record;
	size_t at;

	vec_for_each(chunk, &capture->records) {
		for (at = 0; at + sizeof(record) <= chunk->bytes;
		     at += sizeof(record)) {
			memcpy(&record, chunk->data + at, sizeof(record));
			fn(&record, context);
		}
		/* Each touch can map megabytes of the trace around it. */
		if ((size_t)(chunk->data - kept) < FORGET_BYTES)
			continue;
		forget_pages(capture->files.items);
		kept = chunk->data;
	}
}

static void source_free(struct source *source)
{
	vec_for_each(reg, &source->regs)
		release(reg->name);
	release(source->regs.items);
	release(source->slices.items);
	release(source->held.items);
	release(source->bounds.items);
	release(source->core);
	release(source->name);
	release(source);
}

static void split_free(struct split *split)
{
	size_t i;

	for (i = 0; i < NR_PHASES; i++)
		space_release(&split->overlays[i]);
	release(split);
}

static void free_indexes(struct capture *capture)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(capture->indexes); i++)
		if (capture->indexes[i])
			capture->free_index(capture->indexes[i]);
}

void capture_free(struct capture *capture)
{
	vec_for_each(buffer, &capture->buffers) {
		release((*buffer)->pieces.items);
		release((*buffer)->seams.items);
		release((*buffer)->name);
		release(*buffer);
	}
	untrack(&capture->latest_spaces);
	vec_for_each(space, &capture->spaces)
		tdelete(*space, &capture->latest_spaces, compare_pids);
	vec_for_each(space, &capture->spaces) {
		space_release(*space);
		release((*space)->name);
		release(*space);
	}
	vec_for_each(source, &capture->sources)
		source_free(*source);
	vec_for_each(image, &capture->images)
		image_free(*image);
	vec_for_each(file, &capture->files)
		unmap_file(file);
	vec_for_each(slice, &capture->loose_slices) {
		if ((*slice)->excerpt)
			release((*slice)->excerpt->entries.items);
		release((*slice)->excerpt);
		release(*slice);
	}
	release(capture->loose_slices.items);
	release(capture->threads.items);
	release(capture->inlined.items);
	release(capture->buffers.items);
	release(capture->spaces.items);
	release(capture->sources.items);
	release(capture->images.items);
	release(capture->files.items);
	space_release(&capture->kernel);
	space_release(&capture->anyone);
	vec_for_each(split, &capture->splits)
		split_free(*split);
	release(capture->splits.items);
	release(capture->rewrites.items);
	release(capture->task_events.items);
	release(capture->losses.items);
	release(capture->records.items);
	release_json(capture->session);
	release(capture->function);
	release(capture->partial);
	release(capture->absences.items);
	free_indexes(capture);
	release(capture);
}
