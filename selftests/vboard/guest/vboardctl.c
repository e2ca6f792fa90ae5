// SPDX-License-Identifier: GPL-2.0-only
/* Talk to the virtual board from inside, through its control device. */
#define _GNU_SOURCE
#include <endian.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mailbox.h"

struct message {
	uint32_t words[MAILBOX_DATA_BYTES / 4];
	size_t bytes;
};

static int memory;
static uint32_t *mailbox;

static void map_mailbox(void)
{
	FILE *reg = fopen("/proc/device-tree" MAILBOX_NODE "/reg", "re");
	uint64_t address;

	if (!reg || fread(&address, sizeof(address), 1, reg) != 1)
		errx(1, "this is not the virtual board");
	fclose(reg);
	memory = open("/dev/mem", O_RDWR | O_SYNC | O_CLOEXEC);
	if (memory < 0)
		err(1, "/dev/mem");
	mailbox = mmap(NULL, MAILBOX_DATA + MAILBOX_DATA_BYTES,
		       PROT_READ | PROT_WRITE, MAP_SHARED, memory,
		       be64toh(address));
	if (mailbox == MAP_FAILED)
		err(1, "/dev/mem");
}

static uint32_t mailbox_read(size_t offset)
{
	return __atomic_load_n(&mailbox[offset / 4], __ATOMIC_ACQUIRE);
}

static void mailbox_write(size_t offset, uint32_t value)
{
	__atomic_store_n(&mailbox[offset / 4], value, __ATOMIC_RELEASE);
}

/* The reply takes the place of the message. */
static bool exchange(enum mailbox_command command, struct message *message)
{
	bool failed;

	flock(memory, LOCK_EX);
	for (size_t i = 0; i < message->bytes; i += 4)
		mailbox_write(MAILBOX_DATA + i, message->words[i / 4]);
	mailbox_write(MAILBOX_LENGTH, message->bytes);
	mailbox_write(MAILBOX_COMMAND, command);
	failed = mailbox_read(MAILBOX_COMMAND);
	message->bytes = mailbox_read(MAILBOX_LENGTH);
	for (size_t i = 0; i < message->bytes; i += 4)
		message->words[i / 4] = mailbox_read(MAILBOX_DATA + i);
	flock(memory, LOCK_UN);
	return !failed;
}

static int request(enum mailbox_command command, char **texts)
{
	for (; *texts; texts++) {
		struct message message = { .bytes = strlen(*texts) };

		if (message.bytes > sizeof(message.words))
			errx(2, "argument too long");
		memcpy(message.words, *texts, message.bytes);
		if (!exchange(command, &message))
			errx(1, "%s: %.*s", *texts, (int)message.bytes,
			     (char *)message.words);
		fwrite(message.words, 1, message.bytes, stdout);
	}
	return 0;
}

/* Forward what the pipe holds now; a stray child may never close it. */
static void forward(int pipe, enum mailbox_command command)
{
	struct message message;
	ssize_t bytes;
	int left = 0;

	for (ioctl(pipe, FIONREAD, &left); left > 0; left -= bytes) {
		bytes = read(pipe, message.words, sizeof(message.words));
		if (bytes <= 0)
			err(1, "read");
		message.bytes = bytes;
		exchange(command, &message);
	}
}

static pid_t spawn(char **argv, int out, int error)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (child)
		return child;
	dup2(out, STDOUT_FILENO);
	dup2(error, STDERR_FILENO);
	execvp(argv[0], argv);
	err(errno == ENOENT ? 127 : 126, "%s", argv[0]);
}

static int relay(char **argv)
{
	struct pollfd fds[3];
	int out[2], error[2], status;
	pid_t child;

	if (pipe2(out, O_CLOEXEC) || pipe2(error, O_CLOEXEC))
		err(1, "pipe");
	child = spawn(argv, out[1], error[1]);
	fds[0] = (struct pollfd){ pidfd_open(child, 0), POLLIN, 0 };
	fds[1] = (struct pollfd){ out[0], POLLIN, 0 };
	fds[2] = (struct pollfd){ error[0], POLLIN, 0 };
	if (fds[0].fd < 0)
		err(1, "pidfd_open");
	while (!fds[0].revents) {
		if (poll(fds, 3, -1) < 0 && errno != EINTR)
			err(1, "poll");
		forward(out[0], MAILBOX_STDOUT);
		forward(error[0], MAILBOX_STDERR);
	}
	waitpid(child, &status, 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* From one process's ID the board learns where the kernel keeps them all. */
static int introduce(void)
{
	char text[16];

	snprintf(text, sizeof(text), "%d", getpid());
	return request(MAILBOX_CALLER, (char *[]){ text, NULL });
}

static int set_log(const char *value)
{
	char text[32];

	snprintf(text, sizeof(text), "log=%s", value);
	return request(MAILBOX_SET, (char *[]){ text, NULL });
}

/* The board takes a script as one line. */
static int send_traffic(char **words)
{
	char line[MAILBOX_DATA_BYTES] = "";

	for (size_t used = 0; *words; words++) {
		used += snprintf(line + used, sizeof(line) - used, "%s%s",
				 used ? " " : "", *words);
		if (used >= sizeof(line))
			errx(2, "arguments too long");
	}
	return request(MAILBOX_TRAFFIC, (char *[]){ line, NULL });
}

static int wait_for_traffic(void)
{
	for (;; usleep(1000)) {
		struct message message = { .bytes = strlen("scripts") };

		memcpy(message.words, "scripts", message.bytes);
		if (!exchange(MAILBOX_GET, &message))
			return 1;
		if (*(char *)message.words == '0')
			return 0;
	}
}

static bool is_traffic(const char *verb)
{
	return !strcmp(verb, "burst") || !strcmp(verb, "steady") ||
	       !strcmp(verb, "random") || !strcmp(verb, "stop") ||
	       !strcmp(verb, "emu");
}

int main(int argc, char **argv)
{
	const char *verb = argc > 2 ? argv[1] : "";

	map_mailbox();
	if (argc == 2 && !strcmp(argv[1], "layout"))
		return request(MAILBOX_GET, argv + 1);
	if (argc == 2 && !strcmp(argv[1], "wait"))
		return wait_for_traffic();
	if (argc == 2 && !strcmp(argv[1], "reset"))
		return request(MAILBOX_RESET, argv + 1);
	if (argc > 1 && is_traffic(argv[1]))
		return send_traffic(argv + 1);
	if (!strcmp(verb, "set"))
		return request(MAILBOX_SET, argv + 2);
	if (!strcmp(verb, "get"))
		return request(MAILBOX_GET, argv + 2);
	if (!strcmp(verb, "log"))
		return set_log(argv[2]);
	if (!strcmp(verb, "mark"))
		return request(MAILBOX_MARK, argv + 2);
	/* These three are for init. */
	if (argc == 2 && !strcmp(argv[1], "introduce"))
		return introduce();
	if (!strcmp(verb, "relay"))
		return relay(argv + 2);
	if (!strcmp(verb, "exit"))
		return request(MAILBOX_EXIT, argv + 2);
	errx(2,
	     "usage: set KEY=VALUE... | get KEY... | log on|off | mark TEXT |\n"
	     "burst|steady|random PROBE [KEY=VALUE...] | wait | stop [PROBE] |\n"
	     "emu 0|1 | layout | reset");
}
