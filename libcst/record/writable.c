// SPDX-License-Identifier: MIT
/* rewrite.c explains what a reader makes of the two looks. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "writable.h"

/* Each takes a descriptor, and a reader two passes over the process's trace. */
#define MAX_WATCHES	256
#define MAX_WATCH_BYTES (16 << 20)

static uint32_t look(struct watches *watches, const struct watch *watch)
{
	struct bytes code = {};
	uint32_t image = NO_IMAGE;

	if (watch->bytes <= MAX_WATCH_BYTES &&
	    read_range(watch->fd, watch->start - watch->origin, watch->bytes,
		       &code))
		image = code_store_bytes(watches->store, &code);
	release(code.items);
	return image;
}

static void end(struct watches *watches, const struct watch *watch,
		uint64_t time_ns)
{
	writer_task(watches->store->writer,
		    &(struct task_event){ TASK_WRITTEN, watch->pid,
					  watch->since_ns, watch->start,
					  watch->bytes, time_ns,
					  look(watches, watch) });
	release_fd(watch->fd);
}

/* No notice tells of an exit. */
static void end_the_dead(struct watches *watches)
{
	size_t kept = 0;

	vec_for_each(watch, &watches->all)
		if (kill((pid_t)watch->pid, 0) && errno == ESRCH)
			end(watches, watch, now_ns());
		else
			watches->all.items[kept++] = *watch;
	watches->all.count = kept;
}

void watches_add(struct watches *watches, struct watch watch)
{
	uint32_t image = NO_IMAGE;

	end_the_dead(watches);
	if (watches->all.count < MAX_WATCHES)
		image = look(watches, &watch);
	if (image == NO_IMAGE) {
		code_store_patch(watches->store, watch.pid, watch.since_ns,
				 watch.start, watch.bytes, NO_IMAGE);
		if (watch.fd >= 0)
			release_fd(watch.fd);
		return;
	}
	writer_task(watches->store->writer,
		    &(struct task_event){ TASK_WRITABLE, watch.pid,
					  watch.since_ns, watch.start,
					  watch.bytes, 0, image });
	*vec_push(&watches->all) = watch;
}

static void watch_part(struct watches *watches, struct watch part,
		       uint64_t start, uint64_t end)
{
	if (start >= end)
		return;
	part.start = start;
	part.bytes = end - start;
	part.fd = fcntl(part.fd, F_DUPFD_CLOEXEC, 0);
	watches_add(watches, part);
}

void watches_cut(struct watches *watches, uint32_t pid, uint64_t time_ns,
		 uint64_t start, uint64_t bytes)
{
	DECLARE_VEC(struct watch) cut = {};
	struct watch rest;
	size_t kept = 0;

	vec_for_each(watch, &watches->all)
		if (watch->pid == pid && watch->since_ns < time_ns &&
		    watch->start < start + bytes &&
		    start < watch->start + watch->bytes)
			*vec_push(&cut) = *watch;
		else
			watches->all.items[kept++] = *watch;
	watches->all.count = kept;
	vec_for_each(watch, &cut) {
		rest = *watch;
		rest.since_ns = time_ns;
		watch_part(watches, rest, watch->start, start);
		watch_part(watches, rest, start + bytes,
			   watch->start + watch->bytes);
		end(watches, watch, time_ns);
	}
	release(cut.items);
}

void watches_finish(struct watches *watches)
{
	vec_for_each(watch, &watches->all)
		end(watches, watch, now_ns());
	release(watches->all.items);
	watches->all = (__typeof__(watches->all)){};
}
