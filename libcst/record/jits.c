// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "code-store.h"
#include "jit-files.h"

/* Each may take a descriptor. */
#define MAX_JITS 256
/* Of /proc/PID/stat, counted from the one after the name. */
#define START_TIME_FIELD 20

/* In seconds of the time of day, rounded down. */
static time_t start_of(uint32_t pid)
{
	char *field = NULL, *path = format("/proc/%u/stat", pid);
	struct bytes text = {};
	struct timespec up;
	time_t began = 0;
	int i;

	if (!read_file(path, BUFSIZ, &text)) {
		vec_push(&text);
		field = strrchr((char *)text.items, ')');
	}
	for (i = 0; field && i < START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	clock_gettime(CLOCK_BOOTTIME, &up);
	if (field)
		began = time(NULL) - up.tv_sec - 2 +
			(time_t)(strtoull(field, NULL, 10) /
				 sysconf(_SC_CLK_TCK));
	release(text.items);
	release(path);
	return began;
}

static struct jit *jit_of(struct jits *jits, uint32_t pid)
{
	struct stat status;
	char *path;

	vec_for_each(jit, jits)
		if (jit->pid == pid)
			return jit;
	if (jits->count == MAX_JITS)
		return NULL;
	path = format("/proc/%u", pid);
	*vec_push(jits) =
		(struct jit){ pid,
			      stat(path, &status) ? (uid_t)-1 : status.st_uid,
			      start_of(pid), -1 };
	release(path);
	return vec_last(jits);
}

void jits_see_process(struct jits *jits, uint32_t pid)
{
	jit_of(jits, pid);
}

void jits_see_file(struct jits *jits, int fd, const char *path)
{
	struct jit *jit = jit_pid_of(path) ? jit_of(jits, jit_pid_of(path)) :
					     NULL;

	if (jit && jit->dump < 0)
		jit->dump = track_fd(fcntl(fd, F_DUPFD_CLOEXEC, 0));
}

static void save(struct writer *writer, struct jit_header header, int fd,
		 const struct stat *status)
{
	struct bytes contents = {};

	if (status->st_size > MAX_JIT_BYTES)
		note("the JIT of process %u has written over %d MiB, which are left out; give the file with --image",
		     header.pid, MAX_JIT_BYTES >> 20);
	else if (read_range(fd, 0, status->st_size, &contents))
		writer_chunk(writer, CHUNK_JIT,
			     (struct mapped){ (const uint8_t *)&header,
					      sizeof(header) },
			     (struct mapped){ contents.items, contents.count });
	release(contents.items);
}

/* Anyone can put a file of that name into /tmp, or a link to one that they cannot read. */
static void save_map(struct writer *writer, const struct jit *jit)
{
	char *path = format("/tmp/perf-%u.map", jit->pid);
	int fd = track_fd(
		open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
	struct stat status;

	if (fd >= 0 && !fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    status.st_uid == jit->owner && status.st_mtime >= jit->began)
		save(writer, (struct jit_header){ jit->pid }, fd, &status);
	release_fd(fd);
	release(path);
}

void jits_save(const struct jits *jits, struct writer *writer)
{
	struct stat status;

	vec_for_each(jit, jits) {
		if (!fstat(jit->dump, &status))
			save(writer, (struct jit_header){ jit->pid, true },
			     jit->dump, &status);
		save_map(writer, jit);
	}
}

void jits_release(struct jits *jits)
{
	vec_for_each(jit, jits)
		release_fd(jit->dump);
	release(jits->items);
}
