// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "files.h"
#include "output.h"

struct pending {
	char *temporary;
	char *path;
};

static DECLARE_VEC(struct pending) pending;
/* The input, or else a stand-in that all may read. */
static struct stat source = { .st_mode = 0666, .st_gid = (gid_t)-1 };

/*
 * A process that is killed cannot clean up after itself. So a child is told each temporary
 * name, and removes them all when the pipe closes. A directory that has been filled stays.
 */
static pid_t janitor;
static int to_janitor = -1;

static __attribute__((noreturn)) void be_janitor(int fd)
{
	DECLARE_VEC(char *) paths = {};
	FILE *names = fdopen(fd, "r");
	size_t size = 0;

	setsid();
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	while (names && getdelim(vec_push(&paths), &size, '\0', names) > 0)
		size = 0;
	for (paths.count -= !!paths.count; paths.count--;)
		remove(paths.items[paths.count]);
	_exit(EXIT_SUCCESS);
}

static void await_janitor(void)
{
	close(to_janitor);
	waitpid(janitor, NULL, 0);
}

static void end_by(int number)
{
	await_janitor();
	signal(number, SIG_DFL);
	raise(number);
}

static const int endings[] = { SIGHUP,	SIGINT,	 SIGQUIT,
			       SIGPIPE, SIGTERM, SIGXFSZ };

static int start_janitor(void)
{
	int ends[2];
	size_t i;

	if (pipe2(ends, O_CLOEXEC))
		return -1;
	janitor = fork();
	if (!janitor) {
		close(ends[1]);
		be_janitor(ends[0]);
	}
	close(ends[0]);
	to_janitor = ends[1];
	if (janitor < 0)
		return -1;
	for (i = 0; i < ARRAY_SIZE(endings); i++)
		if (signal(endings[i], end_by) == SIG_IGN)
			signal(endings[i], SIG_IGN);
	return atexit(await_janitor);
}

/* Returns -1 with errno set. */
static int tell_janitor(const char *path)
{
	if (!janitor && start_janitor())
		return -1;
	return write(to_janitor, path, strlen(path) + 1) < 0 ? -1 : 0;
}

void outputs_derive_from(const char *input)
{
	char *inside = format("%s/snapshot.ini", input);
	struct stat index, earlier = source;

	if (!stat(input, &source) && !stat(inside, &index))
		source.st_mode &= index.st_mode;
	if (earlier.st_nlink)
		source.st_mode &= earlier.st_gid == source.st_gid ?
					  earlier.st_mode :
					  earlier.st_mode & ~0070;
	free(inside);
}

/* What @model gives its group is no right of another group, which counts as others. */
static mode_t mode_within(const struct stat *own, const struct stat *model)
{
	mode_t others = model->st_mode & 0007;

	return 0700 | others |
	       (own->st_gid == model->st_gid ? model->st_mode & 0070 :
					       others << 3);
}

/* The owner can always write an output, and others as far as the earlier one let them. */
static void set_mode(int fd, const char *path)
{
	mode_t mask = umask(0), mode;
	struct stat own, earlier;

	umask(mask);
	if (fstat(fd, &own))
		return;
	mode = 0666 & ~mask & mode_within(&own, &source);
	if (!stat(path, &earlier))
		mode &= mode_within(&own, &earlier);
	fchmod(fd, mode);
}

static FILE *open_temporary(const char *path)
{
	char *temporary = format("%s.%d.part", path, getpid());
	int fd = tell_janitor(temporary) ?:
					   open(temporary,
						O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0) {
		free(temporary);
		return NULL;
	}
	*vec_push(&pending) = (struct pending){ temporary, must(strdup(path)) };
	set_mode(fd, path);
	return fdopen(fd, "w");
}

int output_open(struct output *output, const char *path)
{
	/* Through a link, so that the link stays. */
	*output = (struct output){ .path = realpath(path, NULL) ?:
						   must(strdup(path)) };
	if (!strcmp(path, "-"))
		output->file = fdopen(dup(STDOUT_FILENO), "w");
	else if (is_special_file(path) || is_descriptor_path(path))
		output->file = fopen(path, "we");
	else
		output->file = open_temporary(output->path);
	if (output->file)
		return 0;
	note("%s: %s", path, strerror(errno));
	free(output->path);
	return -1;
}

int output_close(struct output *output)
{
	bool failed = fflush(output->file) || ferror(output->file);
	int ret = 0;

	if (fclose(output->file) || failed)
		ret = fail("%s: %s", output->path, strerror(errno));
	free(output->path);
	return ret;
}

int output_make_directory(const char *path)
{
	/* The names of its files say what ran. */
	mode_t mode = source.st_mode & 0004 ? 0777 : 0700;

	if (mkdir(path, mode) ? errno != EEXIST : tell_janitor(path))
		return fail("%s: %s", path, strerror(errno));
	return 0;
}

int outputs_commit(void)
{
	sigset_t all, before;
	int ret = 0;

	/* So that an interrupt cannot leave some new files among the old. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	vec_for_each(file, &pending) {
		if (!ret && rename(file->temporary, file->path))
			ret = fail("%s: %s", file->path, strerror(errno));
		free(file->temporary);
		free(file->path);
	}
	pending.count = 0;
	sigprocmask(SIG_SETMASK, &before, NULL);
	return ret;
}
