// SPDX-License-Identifier: MIT
/* What a recording needs of the kernel besides the driver, for this user. */
#include <errno.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rights.h"
#include "tasks.h"

/* Above this, Debian's and Android's kernels keep perf from all but CAP_SYS_ADMIN. */
#define MAINLINE_MOST_PARANOID 2
/* Enough to get past the symbols that some kernels give the address 0. */
#define SYMBOLS_TO_TRY 2000

#define refuse(obstacle, what_to_do, ...)                           \
	(snprintf((obstacle)->message, sizeof((obstacle)->message), \
		  __VA_ARGS__),                                     \
	 (obstacle)->advice = (what_to_do), true)

static long read_sysctl(const char *path)
{
	struct bytes text = {};
	long value;

	read_file(path, 64, &text);
	vec_push(&text);
	value = strtol((char *)text.items, NULL, 10);
	free(text.items);
	return value;
}

/* The driver tells of the code of a process that it follows. Of all others, perf does. */
static bool perf_is_refused(struct obstacle *obstacle)
{
	int fd = tasks_open_event(sched_getcpu(), true);
	int error = errno;
	long paranoid;

	if (fd >= 0) {
		close(fd);
		return false;
	}
	if (error == ENOSYS)
		return refuse(
			obstacle, "use a kernel that has it",
			"this kernel lacks CONFIG_PERF_EVENTS, which tracing user mode needs");
	paranoid = read_sysctl("/proc/sys/kernel/perf_event_paranoid");
	if (error == EACCES && paranoid > MAINLINE_MOST_PARANOID)
		return refuse(
			obstacle,
			"have root run \"sysctl kernel.perf_event_paranoid=2\", which is Linux's own default; a line in /etc/sysctl.d keeps it",
			"kernel.perf_event_paranoid is %ld, so without CAP_SYS_ADMIN perf will not tell which code runs on a CPU",
			paranoid);
	return refuse(
		obstacle,
		"allow perf_event_open() in the seccomp filter or the security module that confines cst",
		"perf will not tell which code runs on a CPU: %s",
		strerror(error));
}

static bool ptrace_is_refused(struct obstacle *obstacle)
{
	int answer[2], error = 0;
	pid_t child;

	/* A pipe, as the exit status is lost where SIGCHLD is ignored. */
	if (pipe(answer))
		return false;
	child = fork();
	if (!child) {
		error = ptrace(PTRACE_TRACEME, 0, 0L, 0L) ? errno : 0;
		_exit(write(answer[1], &error, sizeof(error)) < 0);
	}
	close(answer[1]);
	if (read(answer[0], &error, sizeof(error)) != sizeof(error))
		error = 0;
	close(answer[0]);
	if (child > 0)
		waitpid(child, NULL, 0);
	return error &&
	       refuse(obstacle,
		      "give cst CAP_SYS_PTRACE, or have kernel.yama.ptrace_scope at 0 or 1; and do not run it under a debugger that follows children",
		      "cst may not use ptrace to hold a program at its start: %s",
		      strerror(error));
}

static bool symbols_are_hidden(struct obstacle *obstacle)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	bool hidden = true;
	unsigned int i;
	char line[1024];

	if (!file)
		return refuse(
			obstacle, "use a kernel with CONFIG_KALLSYMS",
			"/proc/kallsyms, which says where the kernel's code is: %s",
			strerror(errno));
	for (i = 0;
	     hidden && i < SYMBOLS_TO_TRY && fgets(line, sizeof(line), file);
	     i++)
		hidden = !strtoull(line, NULL, 16);
	fclose(file);
	return hidden &&
	       refuse(obstacle,
		      "give cst CAP_SYSLOG, and have kernel.kptr_restrict at 0 or 1",
		      "/proc/kallsyms hides where the kernel's code is");
}

bool rights_find_obstacle(unsigned int flags, bool starts,
			  struct obstacle *obstacle)
{
	if ((flags & CST_SESSION_USER) && !(flags & CST_SESSION_PROCESS) &&
	    perf_is_refused(obstacle))
		return true;
	if (starts && ptrace_is_refused(obstacle))
		return true;
	return (flags & CST_SESSION_KERNEL) && symbols_are_hidden(obstacle);
}

/* Asked first, as such a user may not even read the device tree. */
bool rights_may_apply_topology(struct cst_error *err)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	if (syscall(SYS_capget, &header, sets) ||
	    (sets[CAP_TO_INDEX(CAP_SYS_RAWIO)].effective &
	     CAP_TO_MASK(CAP_SYS_RAWIO)))
		return true;
	*err = (struct cst_error){
		.cause = CST_CAUSE_PRIVILEGE,
		.message =
			"telling the driver where the hardware is needs CAP_SYS_RAWIO",
	};
	return false;
}
