// SPDX-License-Identifier: MIT
#include <errno.h>
#include <search.h>
#include <signal.h>

#include "sieve-code.h"
#include "space.h"

static void take_chunk(enum chunk_type type, const struct bytes *payload,
		       void *context)
{
	struct sieve_code *code = context;
	size_t at;

	pthread_mutex_lock(&code->lock);
	for (at = 0; type == CHUNK_TASKS && at < payload->count;
	     at += sizeof(struct task_event))
		memcpy(&vec_push(&code->events)->is, payload->items + at,
		       sizeof(struct task_event));
	if (type != CHUNK_TASKS) {
		vec_push(&code->images)->type = type;
		bytes_append(&vec_last(&code->images)->payload, payload->items,
			     payload->count);
		code->image_bytes += payload->count;
	}
	pthread_mutex_unlock(&code->lock);
}

void sieve_code_open(struct sieve_code *code, struct writer *out)
{
	pthread_mutex_init(&code->lock, NULL);
	out->tap = take_chunk;
	out->tap_context = code;
}

void sieve_code_release(struct sieve_code *code)
{
	vec_for_each(image, &code->images)
		free(image->payload.items);
	free(code->images.items);
	free(code->events.items);
}

static void write_bytes(struct writer *writer, enum chunk_type type,
			const struct bytes *payload)
{
	if (payload->count)
		writer_chunk(writer, type,
			     (struct mapped){ payload->items, payload->count },
			     (struct mapped){});
}

size_t sieve_code_copy(struct sieve_code *code, struct writer *batch)
{
	size_t bytes;

	pthread_mutex_lock(&code->lock);
	vec_for_each(image, &code->images)
		write_bytes(batch, image->type, &image->payload);
	vec_for_each(event, &code->events)
		writer_task(batch, &event->is);
	bytes = code->image_bytes;
	pthread_mutex_unlock(&code->lock);
	return bytes;
}

void sieve_code_commit(struct sieve_code *code, struct writer *out)
{
	struct bytes events = {};

	pthread_mutex_lock(&code->lock);
	vec_for_each(event, &code->events) {
		if (!event->is_written)
			bytes_append(&events, &event->is, sizeof(event->is));
		event->is_written = true;
	}
	pthread_mutex_unlock(&code->lock);
	write_bytes(out, CHUNK_TASKS, &events);
	out->trace_bytes += events.count;
	free(events.items);
}

static int compare_pids(const void *a, const void *b)
{
	return COMPARE((uintptr_t)a, (uintptr_t)b);
}

static void keep_key(void *key)
{
}

static void *key_of(uint32_t pid)
{
	return (void *)(uintptr_t)pid;
}

/* A child has its parent's mappings, so going backwards, each fork that is needed keeps a parent. */
void sieve_code_prune(struct sieve_code *code, uint64_t time_ns)
{
	struct held_event *event, *kept;
	void *parents = NULL;
	uint32_t pid;

	pthread_mutex_lock(&code->lock);
	kept = vec_extend(&code->events, 0);
	for (event = kept; event > code->events.items;) {
		pid = (--event)->is.pid;
		if (pid && pid != KERNEL_PID && !event->gone_ns &&
		    kill((pid_t)pid, 0) && errno == ESRCH)
			event->gone_ns = now_ns();
		if (event->gone_ns && event->gone_ns < time_ns &&
		    !tfind(key_of(pid), &parents, compare_pids))
			continue;
		if (event->is.type == TASK_FORK)
			must(tsearch(key_of(event->is.parent_pid), &parents,
				     compare_pids));
		*--kept = *event;
	}
	code->events.count -= kept - code->events.items;
	memmove(code->events.items, kept, code->events.count * sizeof(*kept));
	pthread_mutex_unlock(&code->lock);
	tdestroy(parents, keep_key);
}
