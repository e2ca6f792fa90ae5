// SPDX-License-Identifier: MIT
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "notices.h"

/* The driver lets a process go on after a second at the least. */
#define SAFE_NS 900000000
/* Pages that may differ from their file are compared in pieces of this size. */
#define PIECE_BYTES (64 << 10)
#define DELETED	    " (deleted)"

/* What a process could have changed after it stopped waiting is not proved by having been read. */
static bool has_waited(struct notices *notices, const struct cst_notice *notice)
{
	uint64_t now = now_ns();

	if (now - MAX(notices->progress_ns, notice->time_ns) >= SAFE_NS)
		notices->doubt_until_ns = now;
	return !notice->time_ns || notice->time_ns > notices->doubt_until_ns;
}

static const struct stored_code *store_file(struct notices *notices, int fd)
{
	char path[PATH_MAX] = "", *link = format("/proc/self/fd/%d", fd);
	ssize_t length = readlink(link, path, sizeof(path) - 1) -
			 (ssize_t)strlen(DELETED);

	release(link);
	if (length > 0 && !strcmp(path + length, DELETED))
		path[length] = '\0';
	return code_store_file(notices->store, fd, path);
}

/* Returns whether any of the code differs from its file. */
static bool store_differences(struct notices *notices,
			      const struct cst_notice *notice,
			      const struct region *code, int file, int memory)
{
	struct bytes own = {}, original = {};
	bool differs = false, known;
	uint64_t at, bytes;

	for (at = 0; at < code->bytes; at += bytes) {
		bytes = MIN(code->bytes - at, PIECE_BYTES);
		known = read_range(memory, code->start + at, bytes, &own);
		if (known &&
		    read_range(file, code->offset + at, bytes, &original) &&
		    !memcmp(own.items, original.items, bytes))
			continue;
		code_store_patch(notices->store, notice->pid, notice->time_ns,
				 code->start + at, bytes,
				 known ? code_store_bytes(notices->store, &own) :
					 NO_IMAGE);
		differs = true;
	}
	release(original.items);
	release(own.items);
	return differs;
}

/* Returns whether the code is, or may become, other than its file's. */
static bool store_changes(struct notices *notices,
			  const struct cst_notice *notice,
			  const struct stored_code *stored, int file,
			  bool waited)
{
	uint64_t first = MAX(notice->offset, stored->first_offset);
	uint64_t end = MIN(notice->offset + notice->bytes, stored->end_offset);
	struct region code = { notice->start + first - notice->offset,
			       end - first, first };
	bool pinned = notice->flags & CST_CODE_PINNED, differs;
	int memory = -1;

	if (first >= end ||
	    !(notice->flags & (CST_CODE_WRITABLE | CST_CODE_MODIFIED)))
		return false;
	if (waited && !(notice->flags & CST_CODE_SHARED))
		memory =
			pinned ?
				track_fd(cst_session_open_code(notices->session,
							       CST_CODE_PINNED)) :
				open_memory((pid_t)notice->pid);
	if (notice->flags & CST_CODE_WRITABLE) {
		watches_add(&notices->watches,
			    (struct watch){ notice->pid, notice->time_ns,
					    code.start, code.bytes, memory,
					    pinned ? notice->start : 0 });
		return true;
	}
	differs = store_differences(notices, notice, &code, file, memory);
	if (memory >= 0)
		release_fd(memory);
	return differs;
}

static void take_code(struct notices *notices, struct cst_notice *notice)
{
	struct region region = { notice->start, notice->bytes, notice->offset,
				 .path = notice->name };
	bool patched = false, waited = has_waited(notices, notice);
	const struct stored_code *stored = NULL;
	int file = -1;

	watches_cut(&notices->watches, notice->pid, notice->time_ns,
		    notice->start, notice->bytes);
	if (notice->flags & CST_CODE_FILE)
		file = track_fd(cst_session_open_code(notices->session, 0));
	if (file >= 0 &&
	    (waited ||
	     code_store_unchanged_since(notices->store, file, notice->time_ns)))
		stored = store_file(notices, file);
	code_store_map(notices->store, notice->pid, notice->time_ns, &region,
		       stored ? stored->image :
				code_store_special(notices->store,
						   (pid_t)notice->pid, &region));
	if (stored)
		patched = store_changes(notices, notice, stored, file, waited);
	if (file >= 0)
		release_fd(file);
	if (!notices->failed &&
	    planner_answer(notices->planner, notices->session, notice,
			   stored ? &stored->marks : NULL, patched))
		notices->failed = true;
}

static void take(struct notices *notices, struct cst_notice *notice)
{
	struct task_event event = { .pid = notice->pid,
				    .time_ns = notice->time_ns,
				    .parent_pid = notice->parent_pid };

	if (notice->type == CST_NOTICE_CODE) {
		take_code(notices, notice);
	} else if (notice->type == CST_NOTICE_FORK ||
		   notice->type == CST_NOTICE_EXEC) {
		watches_cut(&notices->watches, notice->pid, notice->time_ns, 0,
			    UINT64_MAX);
		event.type = notice->type == CST_NOTICE_FORK ? TASK_FORK :
							       TASK_EXEC;
	} else if (notice->type == CST_NOTICE_LOST) {
		event = (struct task_event){ TASK_LOST,
					     .bytes = CST_AMOUNT_UNKNOWN };
		notices->lost = true;
	}
	notices->ended |= notice->type == CST_NOTICE_END;
	if (event.type)
		writer_task(notices->store->writer, &event);
}

void notices_drain(struct notices *notices)
{
	struct writer *writer = notices->store->writer;
	struct cst_notice notice;

	while (!cst_session_next_notice(notices->session, &notice,
					sizeof(notice))) {
		take(notices, &notice);
		/* The code may be the one that takes the board down, or be decoded at once. */
		if (writer->durable || writer->tap)
			writer_flush_tasks(writer);
		/* However long this one took, those behind it have waited only since the last. */
		has_waited(notices, &notice);
		notices->progress_ns = now_ns();
	}
}
