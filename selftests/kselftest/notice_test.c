// SPDX-License-Identifier: GPL-2.0-only
/* Notices of mapped code, and the filters of each process. */
#include <fcntl.h>
#include <linux/cst_code.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "fixture.h"

#define PAGE_BYTES  sysconf(_SC_PAGESIZE)
#define PATIENCE_MS 60000
#define COOKIE	    0x1234567890ULL

/* A followed process that does as it is told, and answers each order when it is done. */
struct subject {
	pid_t pid;
	int orders;
	int answers;
	/* The file that it maps. */
	int file;
};

static void obey(int orders, int answers, int file)
{
	char order, *page = NULL;

	while (read(orders, &order, 1) == 1) {
		if (order == 'm')
			page = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC,
				    MAP_PRIVATE, file, PAGE_BYTES);
		if (order == 'w' &&
		    !mprotect(page, PAGE_BYTES,
			      PROT_READ | PROT_WRITE | PROT_EXEC))
			*page = 'w';
		if (order == 'f' && fork())
			_exit(0);
		if (order == 'x')
			execl("/proc/self/exe", "subject", "-l", NULL);
		if (write(answers, &page, sizeof(page)) < 0)
			break;
	}
	_exit(0);
}

static struct subject subject_start(int cpu)
{
	struct subject subject = { .file = memfd_create("code", 0) };
	int orders[2], answers[2];

	if (ftruncate(subject.file, 2 * PAGE_BYTES) || pipe(orders) ||
	    pipe(answers))
		return subject;
	subject.pid = fork();
	if (!subject.pid) {
		close(orders[1]);
		close(STDERR_FILENO);
		pin_to(cpu);
		obey(orders[0], answers[1], subject.file);
	}
	close(orders[0]);
	close(answers[1]);
	subject.orders = orders[1];
	subject.answers = answers[0];
	return subject;
}

static bool tell(const struct subject *subject, char order)
{
	return write(subject->orders, &order, 1) == 1;
}

/* Returns the subject's page, or 0 if it has not answered in time. */
static uintptr_t answer(const struct subject *subject, int timeout_ms)
{
	struct pollfd polled = { subject->answers, POLLIN };
	uintptr_t page = 0;

	if (poll(&polled, 1, timeout_ms) <= 0 ||
	    read(subject->answers, &page, sizeof(page)) < 0)
		return 0;
	return page;
}

/* Its type is 0 if none came. */
static struct cst_notice next(const struct session *session, int timeout_ms)
{
	struct pollfd polled = { session->fd, POLLPRI };
	struct cst_notice notice = {};

	while (call(session->fd, CST_IOC_NEXT_NOTICE, &notice) == -EAGAIN &&
	       poll(&polled, 1, timeout_ms) > 0)
		continue;
	return notice;
}

/* Returns how many ranges of code the subject had. */
static int follow(int fd, struct session *session, const struct subject *subject)
{
	struct cst_session_args args = other_process(subject->pid);
	int count = 0;

	args.header.flags |= CST_SESSION_NOTICES | CST_SESSION_CHILDREN;
	if (explained(session_open(fd, &args, session)))
		return -1;
	while (next(session, 0).type == CST_NOTICE_CODE)
		count++;
	return count;
}

static int open_code(const struct session *session, unsigned int flags)
{
	struct cst_header header = { .flags = flags };

	return call(session->fd, CST_IOC_OPEN_CODE, &header);
}

static int set_filter(const struct session *session, uint32_t type)
{
	struct cst_filter filters[] = { { type } };
	struct cst_filters_args args = { .filters = array_of(filters),
					 .cookie = COOKIE };

	return call(session->fd, CST_IOC_SET_FILTERS, &args);
}

TEST_F(cst, a_process_waits_until_its_code_is_seen)
{
	struct subject subject = subject_start(self->etm->cpu);
	struct stat own, mapped;
	struct cst_notice notice;

	ASSERT_LT(0, follow(self->fd, &self->session, &subject));
	EXPECT_REFUSED(open_code(&self->session, 0), ENOENT,
		       CST_CAUSE_NOT_FOUND);
	ASSERT_TRUE(tell(&subject, 'm'));
	notice = next(&self->session, PATIENCE_MS);
	ASSERT_EQ(CST_NOTICE_CODE, notice.type);
	EXPECT_EQ(subject.pid, notice.pid);
	EXPECT_EQ(CST_CODE_FILE, notice.flags);
	EXPECT_EQ(PAGE_BYTES, notice.offset);
	EXPECT_EQ(PAGE_BYTES, notice.bytes);
	ASSERT_EQ(0, fstat(open_code(&self->session, 0), &mapped));
	ASSERT_EQ(0, fstat(subject.file, &own));
	EXPECT_EQ(own.st_ino, mapped.st_ino);

	EXPECT_EQ(0, answer(&subject, 100));
	EXPECT_EQ(0, next(&self->session, 0).type);
	EXPECT_EQ(notice.start, answer(&subject, PATIENCE_MS));

	/* Closing the session lets it go too. */
	ASSERT_TRUE(tell(&subject, 'm'));
	notice = next(&self->session, PATIENCE_MS);
	session_close(&self->session);
	EXPECT_EQ(notice.start, answer(&subject, 5000));
}

TEST_F(cst, writable_code_outlasts_its_process)
{
	struct subject subject = subject_start(self->etm->cpu);
	char byte = '?';
	int pages;

	ASSERT_LT(0, follow(self->fd, &self->session, &subject));
	ASSERT_TRUE(tell(&subject, 'm') && tell(&subject, 'w'));
	ASSERT_EQ(CST_NOTICE_CODE, next(&self->session, PATIENCE_MS).type);
	EXPECT_EQ(-ENOENT, open_code(&self->session, CST_CODE_PINNED));
	EXPECT_EQ(CST_CODE_FILE | CST_CODE_WRITABLE | CST_CODE_PINNED,
		  next(&self->session, PATIENCE_MS).flags);
	pages = open_code(&self->session, CST_CODE_PINNED);
	ASSERT_EQ(1, pread(pages, &byte, 1, 0));
	EXPECT_EQ(0, byte);

	close(subject.orders);
	EXPECT_EQ(CST_NOTICE_END, next(&self->session, PATIENCE_MS).type);
	waitpid(subject.pid, NULL, 0);
	session_close(&self->session);
	ASSERT_EQ(1, pread(pages, &byte, 1, 0));
	EXPECT_EQ('w', byte);
	EXPECT_EQ(0, pread(pages, &byte, 1, PAGE_BYTES));
}

TEST_F(cst, filters_pass_to_a_child_and_end_at_an_exec)
{
	struct subject subject = subject_start(self->etm->cpu);
	struct cst_notice notice;
	pid_t child;

	ASSERT_LT(0, follow(self->fd, &self->session, &subject));
	EXPECT_REFUSED(set_filter(&self->session, CST_FILTER_START), ENOENT,
		       CST_CAUSE_NOT_FOUND);
	ASSERT_TRUE(tell(&subject, 'm') && tell(&subject, 'f'));
	ASSERT_EQ(CST_NOTICE_CODE, next(&self->session, PATIENCE_MS).type);
	EXPECT_REFUSED(set_filter(&self->session, CST_FILTER_TRIGGER), EINVAL,
		       CST_CAUSE_REQUEST);
	ASSERT_DONE(set_filter(&self->session, CST_FILTER_START));

	notice = next(&self->session, PATIENCE_MS);
	ASSERT_EQ(CST_NOTICE_FORK, notice.type);
	EXPECT_EQ(subject.pid, notice.parent_pid);
	EXPECT_EQ(COOKIE, notice.cookie);
	child = notice.pid;

	/* The parent has gone, and the child keeps the session alive. */
	waitpid(subject.pid, NULL, 0);
	ASSERT_TRUE(tell(&subject, 'x'));
	notice = next(&self->session, PATIENCE_MS);
	EXPECT_EQ(CST_NOTICE_EXEC, notice.type);
	EXPECT_EQ(child, notice.pid);
	EXPECT_EQ(0, notice.cookie);
	do {
		notice = next(&self->session, PATIENCE_MS);
	} while (notice.type == CST_NOTICE_CODE);
	EXPECT_EQ(CST_NOTICE_END, notice.type);
}

TEST_F(cst, a_file_needs_the_readers_own_right)
{
	struct subject subject = subject_start(self->etm->cpu);

	ASSERT_LT(0, follow(self->fd, &self->session, &subject));
	ASSERT_EQ(0, fchmod(subject.file, 0700));
	ASSERT_TRUE(tell(&subject, 'm'));
	ASSERT_EQ(CST_NOTICE_CODE, next(&self->session, PATIENCE_MS).type);
	ASSERT_TRUE(become_tracer(1000));
	EXPECT_REFUSED(open_code(&self->session, 0), EPERM, CST_CAUSE_PRIVILEGE);
}

TEST_F(cst, notices_are_of_another_process)
{
	struct cst_session_args args = own_process();
	struct cst_notice notice = {};

	ASSERT_DONE(OPEN(&args));
	EXPECT_REFUSED(call(self->session.fd, CST_IOC_NEXT_NOTICE, &notice),
		       EINVAL, CST_CAUSE_REQUEST);
	session_close(&self->session);
	args.header.flags |= CST_SESSION_NOTICES;
	EXPECT_REFUSED(OPEN(&args), EINVAL, CST_CAUSE_REQUEST);
}

TEST_HARNESS_MAIN
