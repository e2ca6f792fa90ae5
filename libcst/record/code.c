// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "code.h"
#include "space.h"

/* For what wakes nobody: a CPU that comes online, and a patch of the kernel. */
#define POLL_MS 50

struct polled {
	struct pollfd *items;
	size_t count;
	size_t room;
};

int record_code_open(struct record_code *code, struct record_places *places,
		     struct cst_session *session, struct writer *writer)
{
	unsigned int flags = places->planner.flags;
	int ret;

	code->store = (struct code_store){ writer, &places->wishes };
	code->over = track_fd(eventfd(0, EFD_CLOEXEC));
	if (code->over < 0)
		return fail("cannot make an event: %s", strerror(errno));
	if (places->only) {
		ret = tasks_open(&code->tasks, &code->store,
				 flags & CST_SESSION_USER);
		code->tasks.only = places->only;
		return ret;
	}
	if (flags & CST_SESSION_PROCESS)
		code->notices = (struct notices){ session,
						  &code->store,
						  &places->planner,
						  { &code->store } };
	else if (flags & (CST_SESSION_USER | CST_SESSION_THREADS))
		return tasks_open(&code->tasks, &code->store,
				  flags & CST_SESSION_USER);
	return 0;
}

/* A 32-bit kernel gives this page to every process, without a mapping that it could tell of. */
static void write_vectors(struct record_code *code)
{
	struct regions regions = regions_read(getpid());

	vec_for_each(region, &regions)
		if (!strcmp(region->path, "[vectors]"))
			code_store_map(&code->store, KERNEL_PID, 0, region,
				       code_store_special(&code->store,
							  getpid(), region));
	regions_release(&regions);
}

void record_code_drain(struct record_code *code)
{
	if (code->notices.store)
		notices_drain(&code->notices);
	if (code->tasks.store)
		tasks_drain(&code->tasks);
	if (code->kernel.store)
		kernel_text_drain(&code->kernel);
	writer_flush_tasks(code->store.writer);
	if (code->notices.ended || code->notices.failed)
		eventfd_write(code->over,
			      code->notices.failed ? RECORD_CODE_FAILED : 1);
}

int record_code_begin(struct record_code *code, struct record_places *places,
		      struct cst_session *session)
{
	if (!places->kernel)
		write_vectors(code);
	else if (kernel_text_begin(&code->kernel, &code->store, session,
				   places->kernel))
		return -1;
	if (code->tasks.store)
		tasks_write_present(&code->tasks, 0);
	record_code_drain(code);
	return code->notices.failed ? -1 : 0;
}

static void watch(struct polled *polled, int fd, short events)
{
	*vec_push(polled) = (struct pollfd){ fd, events };
}

/* Returns whether @stop is readable. */
static bool await_news(struct record_code *code, int stop)
{
	struct polled polled = {};
	bool stopped;

	watch(&polled, stop, POLLIN);
	if (code->notices.store)
		watch(&polled, cst_session_fd(code->notices.session), POLLPRI);
	if (code->tasks.store)
		watch(&polled, code->tasks.hotplug, POLLIN);
	if (code->kernel.store)
		watch(&polled, code->kernel.uevents, POLLIN);
	vec_for_each(ring, &code->tasks.rings)
		watch(&polled, ring->fd, POLLIN);
	vec_for_each(ring, &code->kernel.rings)
		watch(&polled, ring->fd, POLLIN);
	poll(polled.items, polled.count,
	     code->tasks.offline.count || code->kernel.rings.count ? POLL_MS :
								     -1);
	stopped = polled.items->revents;
	release(polled.items);
	return stopped;
}

void record_code_follow(struct record_code *code, int stop)
{
	bool stopped;

	do {
		stopped = await_news(code, stop);
		record_code_drain(code);
	} while (!stopped);
}

int record_code_finish(struct record_code *code)
{
	int ret = code->kernel.store ? kernel_text_finish(&code->kernel) : 0;

	watches_finish(&code->notices.watches);
	jits_save(&code->store.jits, code->store.writer);
	writer_flush_tasks(code->store.writer);
	return code->notices.failed ? -1 : ret;
}

bool record_code_has_lost(const struct record_code *code)
{
	return code->notices.lost || code->tasks.lost || code->kernel.lost;
}

void record_code_close(struct record_code *code)
{
	kernel_text_close(&code->kernel);
	tasks_close(&code->tasks);
	code_store_release(&code->store);
	if (code->over > 0)
		release_fd(code->over);
}
