// SPDX-License-Identifier: GPL-2.0-only
/* The ring and its modes, on each kind of sink. */
#include <poll.h>
#include <sys/mman.h>

#include "fixture.h"

FIXTURE(sink)
{
	int fd;
	struct topology topo;
	struct cst_session_args args;
	struct session session;
};

FIXTURE_VARIANT(sink)
{
	uint32_t kind;
	uint64_t buffer_bytes;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(sink, etb) { CST_KIND_TMC_ETB };
FIXTURE_VARIANT_ADD(sink, etf) { CST_KIND_TMC_ETF };
FIXTURE_VARIANT_ADD(sink, etr) { CST_KIND_TMC_ETR, 5 << 10 };
/* clang-format on */

FIXTURE_SETUP(sink)
{
	const char *obstacle = open_device(&self->fd, &self->topo);
	const struct cst_component_desc *sink;
	struct cst_source_info source = {};

	if (obstacle)
		SKIP(return, "%s", obstacle);
	sink = topology_find(&self->topo, variant->kind);
	if (!sink)
		SKIP(return, "the board has no such sink");
	self->args = own_process();
	self->args.buffer_bytes = variant->buffer_bytes;
	memcpy(self->args.sink, sink->name, CST_NAME_LEN);

	ASSERT_DONE(OPEN(&self->args));
	ASSERT_DONE(call(self->session.fd, CST_IOC_SOURCE_INFO, &source));
	ASSERT_TRUE(pin_to(source.cpu));
	session_close(&self->session);
}

FIXTURE_TEARDOWN(sink)
{
	close(self->fd);
}

static void overfill(const struct session *session)
{
	spin(session->control->data_bytes * 64);
}

static bool readable(const struct session *session, int timeout_ms)
{
	struct pollfd polled = { session->fd, POLLIN };

	return poll(&polled, 1, timeout_ms) == 1;
}

TEST_F(sink, short_trace_arrives_whole)
{
	const struct drained *drained;

	ASSERT_DONE(OPEN(&self->args));
	ASSERT_DONE(RUN(CST_IOC_START));
	EXPECT_FALSE(readable(&self->session, 0));
	ASSERT_DONE(RUN(CST_IOC_STOP));
	EXPECT_TRUE(readable(&self->session, 0));

	drained = session_drain(&self->session);
	EXPECT_FALSE(readable(&self->session, 0));
	EXPECT_LT(0, drained->bytes);
	EXPECT_EQ(0, drained->bytes % 16);
	EXPECT_EQ(0, drained->losses[CST_LOSS_WRAP]);
	ASSERT_LT(0, drained->nr_slices);
	EXPECT_LT(0, drained->named[drained->slices[0].trace_id]);
}

TEST_F(sink, circular_reports_its_wrap)
{
	const struct drained *drained;
	int round;

	ASSERT_DONE(OPEN(&self->args));
	/* The second capture is short, and must show nothing of the first. */
	for (round = 0; round < 2; round++) {
		ASSERT_DONE(RUN(CST_IOC_START));
		if (!round)
			overfill(&self->session);
		ASSERT_DONE(RUN(CST_IOC_STOP));
		drained = session_drain(&self->session);
		EXPECT_EQ(!round,
			  drained->bytes == self->session.control->data_bytes);
		EXPECT_EQ(!round, drained->losses[CST_LOSS_WRAP]);
		EXPECT_EQ(0, drained->losses[CST_LOSS_FULL]);
	}
}

TEST_F(sink, stops_by_itself_when_full)
{
	const struct drained *drained;

	if (!topology_find(&self->topo, CST_KIND_ETM4) ||
	    !(topology_find(&self->topo, CST_KIND_ETM4)->features &
	      CST_FEATURE_TRIGGER))
		SKIP(return, "needs a trace unit that can send a trigger");
	self->args.mode = CST_MODE_STOP_WHEN_FULL;
	ASSERT_DONE(OPEN(&self->args));
	ASSERT_DONE(RUN(CST_IOC_START));
	overfill(&self->session);
	ASSERT_TRUE(readable(&self->session, -1));
	EXPECT_EQ(CST_STATE_STOPPED, session_state(&self->session));

	drained = session_drain(&self->session);
	EXPECT_LE(self->session.control->data_bytes - 256, drained->bytes);
	EXPECT_EQ(1, drained->losses[CST_LOSS_FULL]);
	EXPECT_EQ(0, drained->losses[CST_LOSS_WRAP]);
}

TEST_F(sink, mapping_is_fresh_and_read_only)
{
	const struct cst_ring_control *control;
	uint64_t i;

	ASSERT_DONE(OPEN(&self->args));
	control = self->session.control;
	for (i = 0; i < control->data_bytes; i++)
		ASSERT_EQ(0, self->session.data[i]);
	EXPECT_EQ(-1, mprotect((void *)self->session.data, 1, PROT_WRITE));
	EXPECT_EQ(-1, mprotect((void *)self->session.records, 1, PROT_WRITE));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 1, PROT_WRITE, MAP_SHARED,
				   self->session.fd, control->data_offset));
	EXPECT_EQ(MAP_FAILED,
		  mmap(NULL, control->data_bytes + (1 << 16), PROT_READ,
		       MAP_SHARED, self->session.fd, control->data_offset));
}

TEST_F(sink, mapping_outlives_its_descriptor)
{
	struct session next;

	ASSERT_DONE(OPEN(&self->args));
	ASSERT_DONE(RUN(CST_IOC_START));
	close(self->session.fd);
	ASSERT_DONE(session_open(self->fd, &self->args, &next));
	EXPECT_LT(0, session_drain(&self->session)->bytes);
}

TEST_F(cst, slow_reader_is_counted)
{
	struct cst_session_args args = own_process();
	const struct drained *drained;
	uint64_t readings, counted;
	uint32_t i;

	ASSERT_DONE(OPEN(&args));
	ASSERT_DONE(RUN(CST_IOC_START));
	for (i = 0; i < self->session.control->nr_records; i++) {
		ASSERT_DONE(RUN(CST_IOC_PAUSE));
		ASSERT_DONE(RUN(CST_IOC_RESUME));
	}
	EXPECT_TRUE(readable(&self->session, 0));
	ASSERT_DONE(RUN(CST_IOC_STOP));

	drained = session_drain(&self->session);
	EXPECT_LT(0, drained->bytes);
	EXPECT_LT(0, drained->records_dropped);
	/* Where there is a counter, each pause and resume reads it too. */
	readings = drained->nr_clocks ? 2 * (uint64_t)i : 0;
	counted = drained->nr_slices + drained->nr_clocks +
		  drained->records_dropped;
	EXPECT_LE(drained->slices_claimed + readings, counted);
	/* The others tell of its time off the CPU, which on PREEMPT_RT each ioctl can bring. */
	EXPECT_GE(drained->slices_claimed + readings + 2 * (uint64_t)i, counted);
}

TEST_F(cst, scribbled_control_page_is_harmless)
{
	struct cst_session_args args = own_process();

	ASSERT_DONE(OPEN(&args));
	ASSERT_DONE(RUN(CST_IOC_START));
	memset(self->session.control, 0xa5, sizeof(*self->session.control));
	usleep(1000);
	EXPECT_EQ(0, RUN(CST_IOC_STOP));
}

TEST_HARNESS_MAIN
