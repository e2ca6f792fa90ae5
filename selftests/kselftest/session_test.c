// SPDX-License-Identifier: GPL-2.0-only
/* Requests, states and ownership. */
#include <fcntl.h>

#include "fixture.h"

#define EXPECT_BAD(field, value, error, why)                 \
	do {                                                 \
		struct cst_session_args bad = own_process(); \
		bad.field = value;                           \
		EXPECT_REFUSED(OPEN(&bad), error, why);      \
	} while (0)

#define EXPECT_MALFORMED(field, value) \
	EXPECT_BAD(field, value, EINVAL, CST_CAUSE_REQUEST)

TEST_F(cst, malformed_requests)
{
	struct cst_filter empty[] = { { CST_FILTER_INCLUDE, 0, 0x1000, 0 } };
	struct cst_filter wraps[] = { { CST_FILTER_EXCLUDE, 0, ~1ULL, 4 } };
	struct cst_filter unknown[] = { { 99 } };
	struct cst_filter same[] = { { CST_FILTER_START, 0, 0x1000 },
				     { CST_FILTER_INCLUDE, 0, 0x1000, 4 },
				     { CST_FILTER_STOP, 0, 0x1000 } };

	EXPECT_MALFORMED(header.flags, CST_SESSION_PROCESS);
	EXPECT_MALFORMED(header.flags, CST_SESSION_USER);
	EXPECT_MALFORMED(timestamp_cycles, 1);
	EXPECT_MALFORMED(mode, 99);
	EXPECT_MALFORMED(buffer_bytes, 1024);
	EXPECT_MALFORMED(buffer_bytes, 4097);
	EXPECT_MALFORMED(sink[0], '\n');
	EXPECT_MALFORMED(filters.count, CST_MAX_FILTERS + 1);
	EXPECT_MALFORMED(filters, array_of(empty));
	EXPECT_MALFORMED(filters, array_of(wraps));
	EXPECT_MALFORMED(filters, array_of(unknown));
	EXPECT_MALFORMED(filters, array_of(same));
}

TEST_F(cst, impossible_requests)
{
	struct cst_source_desc no_cpu[] = { { .cpu = 100000 } };
	struct cst_source_desc no_name[] = { { .name = "no-such-source" } };
	struct cst_filter many[CST_MAX_FILTERS];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(many); i++)
		many[i] = (struct cst_filter){ CST_FILTER_INCLUDE, 0, i << 12,
					       4 };
	EXPECT_BAD(filters, array_of(many), EOPNOTSUPP, CST_CAUSE_UNSUPPORTED);
	EXPECT_BAD(sources, array_of(no_cpu), ENOENT, CST_CAUSE_NOT_FOUND);
	EXPECT_BAD(sources, array_of(no_name), ENOENT, CST_CAUSE_NOT_FOUND);
	EXPECT_BAD(sink[0], '@', ENOENT, CST_CAUSE_NOT_FOUND);

	/* Each of those must have given back what it had taken. */
	ASSERT_DONE(topology_get(self->fd, &self->topo));
	for (i = 0; i < self->topo.args.components.count; i++)
		EXPECT_EQ(0,
			  self->topo.components[i].status & CST_STATUS_IN_USE);
}

TEST_F(cst, process_needs_its_proof)
{
	EXPECT_BAD(pid, getppid(), ESRCH, CST_CAUSE_PROCESS);
	EXPECT_BAD(pid, -1, ESRCH, CST_CAUSE_PROCESS);
	EXPECT_BAD(mem_fd, -2, ESRCH, CST_CAUSE_PROCESS);
	/* This one is opened after a weaker check. */
	EXPECT_BAD(mem_fd, open("/proc/self/environ", O_RDONLY), ESRCH,
		   CST_CAUSE_PROCESS);
}

TEST_F(cst, states)
{
	struct cst_session_args args = own_process();

	ASSERT_DONE(OPEN(&args));
	EXPECT_EQ(CST_STATE_STOPPED, session_state(&self->session));
	ASSERT_DONE(RUN(CST_IOC_START));
	EXPECT_EQ(CST_STATE_RUNNING, session_state(&self->session));
	EXPECT_REFUSED(RUN(CST_IOC_START), EBADFD, CST_CAUSE_STATE);
	ASSERT_DONE(RUN(CST_IOC_PAUSE));
	EXPECT_EQ(CST_STATE_PAUSED, session_state(&self->session));
	ASSERT_DONE(RUN(CST_IOC_RESUME));
	ASSERT_DONE(RUN(CST_IOC_STOP));
	ASSERT_DONE(RUN(CST_IOC_STOP));
	EXPECT_EQ(CST_STATE_STOPPED, session_state(&self->session));

	EXPECT_REFUSED(RUN(CST_IOC_START), EBADFD, CST_CAUSE_STATE);
	EXPECT_LT(0, session_drain(&self->session)->bytes);
	ASSERT_DONE(RUN(CST_IOC_START));
}

TEST_F(cst, sources_have_their_own_valid_ids)
{
	struct cst_session_args args = own_process();
	struct cst_source_info info = {};
	bool taken[0x70] = {};
	uint32_t id;

	ASSERT_DONE(OPEN(&args));
	for (; !call(self->session.fd, CST_IOC_SOURCE_INFO, &info);
	     info.index++) {
		ASSERT_LE(1, info.first_trace_id);
		ASSERT_GE(0x70, info.first_trace_id + info.nr_trace_ids);
		EXPECT_LT(0, info.nr_regs);
		for (id = 0; id < info.nr_trace_ids; id++) {
			EXPECT_FALSE(taken[info.first_trace_id + id]);
			taken[info.first_trace_id + id] = true;
		}
	}
	EXPECT_EQ(CST_CAUSE_NOT_FOUND, explanation.cause);
	EXPECT_LT(0, info.index);
}

TEST_F(cst, one_owner_until_it_dies)
{
	struct cst_session_args args = own_process();
	int ready[2];
	pid_t owner;
	char byte;

	ASSERT_EQ(0, pipe(ready));
	owner = fork();
	if (!owner) {
		args = own_process();
		if (!OPEN(&args) && !RUN(CST_IOC_START) &&
		    write(ready[1], "", 1) == 1)
			pause();
		_exit(1);
	}
	close(ready[1]);
	ASSERT_EQ(1, read(ready[0], &byte, 1));
	EXPECT_REFUSED(OPEN(&args), EBUSY, CST_CAUSE_IN_USE);
	kill(owner, SIGKILL);
	waitpid(owner, NULL, 0);
	ASSERT_DONE(OPEN(&args));
	ASSERT_DONE(RUN(CST_IOC_START));
}

/* Tries each ETF with its own sources, which works where clusters have one. */
TEST_F(cst, disjoint_routes_run_side_by_side)
{
	struct session sessions[2];
	size_t i, count = 0;

	for (i = 0; count < 2 && i < self->topo.args.components.count; i++) {
		struct cst_session_args args = { .header.flags =
							 CST_SESSION_KERNEL };

		memcpy(args.sink, self->topo.components[i].name, CST_NAME_LEN);
		if (self->topo.components[i].kind == CST_KIND_TMC_ETF &&
		    !session_open(self->fd, &args, &sessions[count]))
			count++;
	}
	if (count < 2)
		SKIP(return, "needs two ETFs with separate sources");
	for (i = 0; i < 2; i++)
		ASSERT_DONE(command(&sessions[i], CST_IOC_START));
	for (i = 0; i < 2; i++) {
		ASSERT_DONE(command(&sessions[i], CST_IOC_STOP));
		EXPECT_LT(0, session_drain(&sessions[i])->bytes);
	}
}

static uint64_t kernel_symbol(const char *wanted)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	uint64_t address = 0;
	char line[512];

	while (file && !address && fgets(line, sizeof(line), file))
		if (strlen(line) > 19 && !strcmp(line + 19, wanted))
			address = strtoull(line, NULL, 16);
	if (file)
		fclose(file);
	return address;
}

TEST_F(cst, kernel_code_but_no_data)
{
	struct cst_session_args args = own_process();
	uint64_t code = kernel_symbol("schedule\n"), words[2] = {};
	struct cst_text_args text = { .address = code,
				      .buffer = (uintptr_t)words,
				      .bytes = sizeof(words) };

	if (!code)
		SKIP(return, "needs the addresses in /proc/kallsyms");
	ASSERT_DONE(OPEN(&args));
	EXPECT_REFUSED(call(self->session.fd, CST_IOC_READ_TEXT, &text), EPERM,
		       CST_CAUSE_PRIVILEGE);
	session_close(&self->session);

	args.header.flags |= CST_SESSION_KERNEL;
	ASSERT_DONE(OPEN(&args));
	ASSERT_DONE(call(self->session.fd, CST_IOC_READ_TEXT, &text));
	EXPECT_EQ(sizeof(words), text.bytes);
	EXPECT_NE(0, words[0] | words[1]);

	/* Read-only data follows the code, within an alignment of 64 KiB. */
	text.address = kernel_symbol("_etext\n") + 0x10000;
	ASSERT_DONE(call(self->session.fd, CST_IOC_READ_TEXT, &text));
	EXPECT_EQ(0, text.bytes);

	/* The virtual board's tests give an address whose page table is gone. */
	text.address = strtoull(getenv("CST_NO_CODE_AT") ?: "-4096", NULL, 0);
	text.bytes = sizeof(words);
	ASSERT_DONE(call(self->session.fd, CST_IOC_READ_TEXT, &text));
	EXPECT_EQ(0, text.bytes);

	text.address = (uintptr_t)spin;
	text.bytes = sizeof(words);
	ASSERT_DONE(call(self->session.fd, CST_IOC_READ_TEXT, &text));
	EXPECT_EQ(0, text.bytes);
}

TEST_HARNESS_MAIN
