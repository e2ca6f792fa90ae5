// SPDX-License-Identifier: MIT
/* The processes of a .cst, and what they had mapped when. */
#include "capture.h"
#include "cstfile.h"
#include "readers.h"

struct reader {
	struct capture *capture;
	const struct image_ids *ids;
	/* Whether the processes waited for the recorder. */
	bool awaited;
};

static const struct image *image_of(const struct reader *reader, uint32_t number)
{
	size_t i = vec_search(id, reader->ids, *id < number);

	return i < reader->ids->count && reader->ids->items[i] == number ?
		       reader->capture->images.items[i] :
		       NULL;
}

/* The bytes that the event gives its range, or NULL. */
static const uint8_t *code_of(const struct reader *reader,
			      const struct task_event *event)
{
	const struct image *image = image_of(reader, event->image);

	if (event->image == INLINE_IMAGE &&
	    event->bytes <= sizeof(event->offset))
		return (const uint8_t *)&event->offset;
	if (image && image->segments.count &&
	    image->segments.items->code.count >= event->bytes)
		return image->segments.items->code.items;
	return NULL;
}

static void add_mapping(const struct reader *reader,
			const struct task_event *event)
{
	struct mapping mapping = { event->time_ns, event->start, event->bytes };

	mapping.awaited = reader->awaited && event->pid != KERNEL_PID;
	if (event->type == TASK_MAP) {
		mapping.offset = event->offset;
		mapping.image = image_of(reader, event->image);
	} else {
		mapping.is_patch = true;
		mapping.code = code_of(reader, event);
	}
	capture_add_mapping(reader->capture, event->pid, mapping);
}

static void add_space(struct capture *capture, const struct task_event *event)
{
	const struct space *parent = NULL;

	if (event->type == TASK_FORK)
		parent = capture_space(capture, event->parent_pid,
				       event->time_ns);
	capture_add_space(capture, event->pid, event->time_ns, parent);
}

static void name_space(struct capture *capture, const struct task_event *event)
{
	struct space *space =
		capture_space(capture, event->pid, event->time_ns) ?:
			capture_add_space(capture, event->pid, 0, NULL);
	char name[TASK_NAME_BYTES + 1] = "";

	memcpy(name, (const char *)event + offsetof(struct task_event, start),
	       TASK_NAME_BYTES);
	release(space->name);
	space->name = copy_text(name);
}

static void begin_rewrite(const struct reader *reader,
			  const struct task_event *event)
{
	struct capture *capture = reader->capture;

	add_mapping(reader, event);
	if (event->pid != KERNEL_PID)
		*vec_push(&capture->rewrites) = (struct rewrite){
			capture_space(capture, event->pid, event->time_ns),
			event->start,
			event->bytes,
			event->time_ns,
			UINT64_MAX,
			code_of(reader, event),
		};
}

/* It has the time and the range of the beginning, and comes right after that. */
static void end_rewrite(const struct reader *reader,
			const struct task_event *event)
{
	struct capture *capture = reader->capture;
	struct rewrite *rewrite;

	if (!capture->rewrites.count)
		return;
	rewrite = vec_last(&capture->rewrites);
	if (rewrite->from_ns != event->time_ns ||
	    rewrite->start != event->start || rewrite->bytes != event->bytes ||
	    event->offset <= event->time_ns || event->image == INLINE_IMAGE)
		return;
	rewrite->to_ns = event->offset;
	rewrite->after = code_of(reader, event);
}

static int rank(const struct task_event *event)
{
	return event->type == TASK_FORK || event->type == TASK_EXEC ? 0 :
	       event->type == TASK_MAP				    ? 1 :
	       event->type == TASK_PATCH			    ? 2 :
								      3;
}

static int compare_events(const void *a, const void *b)
{
	const struct task_event *left = a, *right = b;

	return COMPARE(left->time_ns, right->time_ns)	  ?:
		       COMPARE(rank(left), rank(right))	  ?:
		       COMPARE(left->start, right->start) ?:
		       COMPARE(left->type, right->type);
}

static void read_event(const struct reader *reader,
		       const struct task_event *event)
{
	if (event->type == TASK_MAP || event->type == TASK_PATCH)
		add_mapping(reader, event);
	else if (event->type == TASK_FORK || event->type == TASK_EXEC)
		add_space(reader->capture, event);
	else if (event->type == TASK_WRITABLE)
		begin_rewrite(reader, event);
	else if (event->type == TASK_WRITTEN)
		end_rewrite(reader, event);
	else if (event->type == TASK_NAME)
		name_space(reader->capture, event);
	else if (event->type == TASK_LOST)
		*vec_push(&reader->capture->losses) =
			(struct loss){ LOSS_MAPPINGS, event->bytes,
				       .trace_id = -1 };
}

/*
 * For trace whose thread is not known. It has every process's mappings, as if they had
 * replaced each other, so an address has code only where the processes agree.
 */
static void merge_spaces(struct capture *capture)
{
	struct mapping *copy;

	vec_for_each(space, &capture->spaces) {
		vec_for_each(mapping, &(*space)->mappings) {
			copy = vec_push(&capture->anyone.mappings);
			*copy = *mapping;
			copy->time_ns = capture->anyone.mappings.count;
			copy->awaited = false;
			/* It may have been written to since. */
			if (copy->is_patch)
				copy->code = NULL;
		}
	}
	vec_for_each(source, &capture->sources)
		(*source)->space = &capture->anyone;
}

void cstfile_read_tasks(struct capture *capture, const struct image_ids *ids)
{
	struct reader reader = { capture, ids,
				 get_number(capture->session, "flags") &
					 CST_SESSION_NOTICES };

	/* Each CPU can report its own events, so the file has them out of order. */
	vec_sort(&capture->task_events, compare_events);
	vec_for_each(event, &capture->task_events)
		read_event(&reader, event);
	/* A reset loses all slices. Otherwise, the other processes' code would mostly do harm. */
	if (capture->spaces.count == 1 ||
	    get_bool(capture->session, "recoverable"))
		merge_spaces(capture);
}
