// SPDX-License-Identifier: GPL-2.0-only
/* Sessions of bus probes. CST_PROBE names one that is powered; else DDR's. */
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/cst_bus.h>
#include <poll.h>

#include "fixture.h"

FIXTURE(bus)
{
	int fd;
	struct topology topo;
	struct cst_probe_desc probe;
	struct cst_bus_args args;
	struct session session;
};

FIXTURE_SETUP(bus)
{
	const char *name = getenv("CST_PROBE") ?: "EMIF0_INITIATOR";
	unsigned int i;

	self->fd = open("/dev/cst", O_RDWR);
	if (self->fd < 0 || topology_get(self->fd, &self->topo))
		SKIP(return, "needs cst.ko and root");
	for (i = 0; i < self->topo.args.components.count; i++)
		if (!strcmp(self->topo.components[i].name, name) &&
		    self->topo.components[i].kind == CST_KIND_CPT2_PROBE)
			memcpy(self->probe.name, self->topo.components[i].name,
			       CST_NAME_LEN);
	if (!self->probe.name[0])
		SKIP(return, "needs a topology with the CP Tracer 2 probe %s",
			   name);
	self->probe.window_us = 1000;
	self->args.probes = (struct cst_array){ (uintptr_t)&self->probe, 1,
						sizeof(self->probe) };
}

FIXTURE_TEARDOWN(bus)
{
	close(self->fd);
}

#define OPEN_BUS()                                                        \
	session_map(call(self->fd, CST_IOC_NEW_BUS_SESSION, &self->args), \
		    &self->session)

/* Spoils one field of a request that is otherwise valid. */
#define EXPECT_INVALID(field, value)                                   \
	do {                                                           \
		typeof(self->field) was_ = self->field;                \
		self->field = value;                                   \
		EXPECT_REFUSED(OPEN_BUS(), EINVAL, CST_CAUSE_REQUEST); \
		self->field = was_;                                    \
	} while (0)

TEST_F(bus, malformed_requests_are_refused)
{
	EXPECT_INVALID(args.header.flags, 1U << 31);
	EXPECT_INVALID(args.reserved, 1);
	EXPECT_INVALID(args.mode, CST_MODE_STOP_WHEN_FULL);
	EXPECT_INVALID(args.probes.count, 0);
	EXPECT_INVALID(args.probes.element_bytes, sizeof(self->probe) - 1);
	EXPECT_INVALID(probe.name[0], '/');
	EXPECT_INVALID(probe.measure, CST_MEASURE_TRANSACTIONS);
	EXPECT_INVALID(probe.measure, 9);
	EXPECT_INVALID(probe.flags, 1U << 31);
	EXPECT_INVALID(probe.flags, CST_PROBE_EXCLUDE);
	EXPECT_INVALID(probe.window_cycles, 0xffff);
	EXPECT_INVALID(probe.address_low, 1);
	EXPECT_INVALID(probe.chosen.access, 4);
	EXPECT_INVALID(probe.masks[CST_ATTRIBUTE_QOS], 8);
	EXPECT_INVALID(probe.masks[CST_MAX_ATTRIBUTES - 1], 1);
	EXPECT_EQ(-EINVAL, call_sized(self->fd, CST_IOC_NEW_BUS_SESSION,
				      &self->args, sizeof(self->args) - 1));
	self->args.probes.pointer = 8;
	EXPECT_EQ(-EFAULT, OPEN_BUS());
}

TEST_F(bus, needs_perfmon)
{
	ASSERT_TRUE(drop_capability(CAP_SYS_ADMIN));
	ASSERT_TRUE(drop_capability(CAP_PERFMON));
	EXPECT_REFUSED(OPEN_BUS(), EPERM, CST_CAUSE_PRIVILEGE);
}

TEST_F(bus, a_probe_has_one_owner)
{
	ASSERT_DONE(OPEN_BUS());
	EXPECT_REFUSED(call(self->fd, CST_IOC_NEW_BUS_SESSION, &self->args),
		       EBUSY, CST_CAUSE_IN_USE);
	session_close(&self->session);
	ASSERT_DONE(OPEN_BUS());
}

TEST_F(bus, samples_come_in_order_and_only_while_running)
{
	const struct cst_record *records;
	uint32_t i, head;

	ASSERT_DONE(OPEN_BUS());
	records = self->session.records;
	EXPECT_EQ(0, self->session.control->data_bytes);
	ASSERT_DONE(RUN(CST_IOC_START));
	usleep(20000);
	ASSERT_DONE(RUN(CST_IOC_PAUSE));
	head = self->session.control->head;
	ASSERT_LT(1, head);
	usleep(5000);
	EXPECT_EQ(head, self->session.control->head);
	ASSERT_DONE(RUN(CST_IOC_RESUME));
	ASSERT_DONE(RUN(CST_IOC_STOP));

	ASSERT_LT(head, self->session.control->head);
	for (i = 0; i < self->session.control->head; i++) {
		ASSERT_EQ(CST_RECORD_SAMPLE, records[i].type);
		EXPECT_EQ(i == 0 || i == head,
			  records[i].sample.flags & CST_SAMPLE_FIRST);
		if (i) {
			EXPECT_LT(records[i - 1].sample.window,
				  records[i].sample.window);
			EXPECT_LT(records[i - 1].sample.end_ns,
				  records[i].sample.end_ns);
		}
	}
}

TEST_F(bus, a_slow_reader_is_told)
{
	struct pollfd polled = { .events = POLLIN };
	struct cst_ring_control *control;

	self->probe.window_us = 100;
	ASSERT_DONE(OPEN_BUS());
	control = self->session.control;
	ASSERT_DONE(RUN(CST_IOC_START));
	polled.fd = self->session.fd;
	ASSERT_EQ(1, poll(&polled, 1, 60000));
	while (control->head < control->nr_records * 15 / 16)
		usleep(10000);
	usleep(200000);
	ASSERT_DONE(RUN(CST_IOC_STOP));
	EXPECT_LT(0, session_drain(&self->session)->records_dropped);
}

TEST_F(bus, probes_change_only_at_rest)
{
	struct cst_probe_info info = {};

	ASSERT_DONE(OPEN_BUS());
	ASSERT_DONE(RUN(CST_IOC_START));
	self->probe.chosen.access = CST_ACCESS_WRITE;
	EXPECT_REFUSED(call(self->session.fd, CST_IOC_SET_PROBES, &self->args),
		       EBADFD, CST_CAUSE_STATE);
	ASSERT_DONE(RUN(CST_IOC_PAUSE));
	ASSERT_DONE(call(self->session.fd, CST_IOC_SET_PROBES, &self->args));
	ASSERT_DONE(call(self->session.fd, CST_IOC_PROBE_INFO, &info));
	EXPECT_EQ(CST_ACCESS_WRITE, info.access);
	EXPECT_EQ(0x3ff, info.window_cycles & 0x3ff);
	info.index = 1;
	EXPECT_REFUSED(call(self->session.fd, CST_IOC_PROBE_INFO, &info),
		       ENOENT, CST_CAUSE_NOT_FOUND);

	self->probe.chosen.access = CST_ACCESS_READ | CST_ACCESS_WRITE;
	EXPECT_REFUSED(call(self->session.fd, CST_IOC_SET_PROBES, &self->args),
		       EOPNOTSUPP, CST_CAUSE_UNSUPPORTED);
	EXPECT_REFUSED(RUN(CST_IOC_RESUME), EBADFD, CST_CAUSE_STATE);
	EXPECT_EQ(CST_STATE_PAUSED, session_state(&self->session));
}

TEST_F(bus, a_full_buffer_stops_the_session)
{
	struct pollfd polled = { .events = POLLIN };
	const struct drained *drained;

	self->probe.window_us = 20;
	self->args.header.flags = CST_BUS_TRACED;
	self->args.mode = CST_MODE_STOP_WHEN_FULL;
	ASSERT_DONE(OPEN_BUS());
	ASSERT_DONE(RUN(CST_IOC_START));
	polled.fd = self->session.fd;
	ASSERT_EQ(1, poll(&polled, 1, 60000));
	EXPECT_EQ(CST_STATE_STOPPED, session_state(&self->session));
	drained = session_drain(&self->session);
	/* Where the pointer does not wrap, the last frame may not have been written. */
	EXPECT_GE(16, self->session.control->data_bytes - drained->bytes);
	EXPECT_EQ(1, drained->losses[CST_LOSS_FULL]);
}

TEST_F(bus, wrong_properties_and_fields_are_refused)
{
	struct cst_property_desc property = { .key = CST_PROPERTY_DIVIDER };
	struct cst_field_desc field = { "window", .nr_pieces = 1,
					.pieces = { { 2, 1, 0 } } };
	struct cst_topology_args args = self->topo.args;

	args.properties =
		(struct cst_array){ (uintptr_t)&property, 1, sizeof(property) };
	EXPECT_REFUSED(call(self->fd, CST_IOC_SET_TOPOLOGY, &args), EINVAL,
		       CST_CAUSE_REQUEST);
	property = (struct cst_property_desc){ args.components.count,
					       CST_PROPERTY_DIVIDER, 1 };
	EXPECT_REFUSED(call(self->fd, CST_IOC_SET_TOPOLOGY, &args), EINVAL,
		       CST_CAUSE_REQUEST);

	args = self->topo.args;
	args.fields = (struct cst_array){ (uintptr_t)&field, 1, sizeof(field) };
	EXPECT_REFUSED(call(self->fd, CST_IOC_SET_TOPOLOGY, &args), EINVAL,
		       CST_CAUSE_REQUEST);
	ASSERT_DONE(OPEN_BUS());
}

TEST_HARNESS_MAIN
