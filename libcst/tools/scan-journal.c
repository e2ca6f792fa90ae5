// SPDX-License-Identifier: MIT
/* The journal is text, with one address a line, for the user to edit. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"
#include "numbers.h"
#include "scan.h"

#define MAX_JOURNAL_BYTES (1 << 20)

static int journal_fail(const struct journal *journal)
{
	return fail("%s: %s", journal->path, strerror(errno));
}

static int parse(struct journal *journal, char *text)
{
	int number = 0;
	char *line;

	while ((line = strsep(&text, "\n"))) {
		number++;
		line = trim(strsep(&line, "#;"));
		if (*line && !parse_number(line, vec_push(&journal->addresses)))
			return fail("%s:%d: expected an address, like 0x20010000",
				    journal->path, number);
	}
	return 0;
}

/* A new file's name has to be on the disk too. */
static int open_durably(const char *path)
{
	char *copy = must(strdup(path)), *parent = dirname(copy);
	int directory, fd;

	mkdir(parent, 0755);
	directory = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	free(copy);
	if (directory < 0)
		return -1;
	fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
	if (fd >= 0)
		syncfs(directory);
	close(directory);
	return fd;
}

int journal_open(struct journal *journal, const char *path)
{
	struct bytes text = {};
	int ret;

	*journal = (struct journal){ .path = path, .fd = open_durably(path) };
	if (journal->fd < 0 || read_file(path, MAX_JOURNAL_BYTES, &text)) {
		journal_fail(journal);
		free(text.items);
		return 1;
	}
	journal->settled_bytes = (off_t)text.count;
	vec_push(&text);
	ret = parse(journal, (char *)text.items);
	free(text.items);
	return ret;
}

bool journal_has(const struct journal *journal, uint64_t address)
{
	vec_for_each(known, &journal->addresses)
		if (*known == address)
			return true;
	return false;
}

int journal_add(struct journal *journal, uint64_t address)
{
	/* An editor may have left the last line open. */
	if (dprintf(journal->fd, "\n%#" PRIx64 "\n", address) < 0 ||
	    fsync(journal->fd))
		return journal_fail(journal);
	return 0;
}

static int journal_withdraw(struct journal *journal)
{
	if (ftruncate(journal->fd, journal->settled_bytes) || fsync(journal->fd))
		return journal_fail(journal);
	return 0;
}

/* An interrupt between the journal's two writes would blame the address. */
int journal_identify(struct journal *journal, struct cst_identify_args *id,
		     struct cst_error *err)
{
	sigset_t all, before;
	int ret;

	if (!journal)
		return !!cst_component_identify(id, sizeof(*id), err);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	ret = journal_add(journal, id->address);
	if (!ret) {
		ret = !!cst_component_identify(id, sizeof(*id), err);
		ret = journal_withdraw(journal) ?: ret;
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return ret;
}

void journal_close(struct journal *journal)
{
	if (journal->fd >= 0)
		close(journal->fd);
	free(journal->addresses.items);
}
