// SPDX-License-Identifier: GPL-2.0-only
/* The rules that every ioctl shares: sizes, flags, pointers and privilege. */
#include <linux/capability.h>
#include <linux/cst_bus.h>
#include <linux/cst_code.h>
#include <linux/cst_inspect.h>
#include <sys/ioctl.h>

#include "fixture.h"

static const struct {
	unsigned int cmd;
	size_t size;
	bool on_session;
	/* If it has grown since it was released. */
	size_t first_size;
} ioctls[] = {
	{ CST_IOC_SET_TOPOLOGY, sizeof(struct cst_topology_args) },
	{ CST_IOC_GET_TOPOLOGY, sizeof(struct cst_topology_args) },
	{ CST_IOC_NEW_SESSION, sizeof(struct cst_session_args) },
	{ CST_IOC_NEW_BUS_SESSION, sizeof(struct cst_bus_args) },
	{ CST_IOC_OPEN_MARKERS, sizeof(struct cst_markers_args) },
	{ CST_IOC_CHECK, sizeof(struct cst_check_args) },
	{ CST_IOC_IDENTIFY, sizeof(struct cst_identify_args), false,
	  offsetof(struct cst_identify_args, supplies) },
	{ CST_IOC_SNAPSHOT, sizeof(struct cst_header) },
	{ CST_IOC_RECOVER, sizeof(struct cst_recover_args) },
	{ CST_IOC_TRIGGER, sizeof(struct cst_header), true },
	{ CST_IOC_PROBE_INFO, sizeof(struct cst_probe_info), true },
	{ CST_IOC_SET_PROBES, sizeof(struct cst_bus_args), true },
	{ CST_IOC_START, sizeof(struct cst_header), true },
	{ CST_IOC_STOP, sizeof(struct cst_header), true },
	{ CST_IOC_PAUSE, sizeof(struct cst_header), true },
	{ CST_IOC_RESUME, sizeof(struct cst_header), true },
	{ CST_IOC_SESSION_INFO, sizeof(struct cst_session_info), true,
	  offsetof(struct cst_session_info, trampoline) },
	{ CST_IOC_SOURCE_INFO, sizeof(struct cst_source_info), true },
	{ CST_IOC_READ_TEXT, sizeof(struct cst_text_args), true },
	{ CST_IOC_NEXT_NOTICE, sizeof(struct cst_notice), true },
	{ CST_IOC_OPEN_CODE, sizeof(struct cst_header), true },
	{ CST_IOC_SET_FILTERS, sizeof(struct cst_filters_args), true },
};

/* With a session open, even a zeroed SET_TOPOLOGY changes nothing. */
TEST_F(cst, every_argument_is_checked)
{
	struct cst_session_args args = own_process();
	union {
		struct cst_header header;
		uint8_t bytes[2048];
	} buffer;
	size_t i;

	ASSERT_DONE(OPEN(&args));
	for (i = 0; i < ARRAY_SIZE(ioctls); i++) {
		int fd = ioctls[i].on_session ? self->session.fd : self->fd;
		int other = ioctls[i].on_session ? self->fd : self->session.fd;
		unsigned int cmd = ioctls[i].cmd;
		size_t size = ioctls[i].size;

		memset(&buffer, 0, sizeof(buffer));
		EXPECT_EQ(-ENOTTY, call_sized(other, cmd, &buffer, size));
		EXPECT_EQ(-EINVAL,
			  call_sized(fd, cmd, &buffer,
				     (ioctls[i].first_size ?: size) - 1));
		EXPECT_EQ(-1, ioctl(fd, cmd, NULL));
		EXPECT_EQ(EFAULT, errno);

		buffer.bytes[size + 3] = 1;
		EXPECT_EQ(-E2BIG, call_sized(fd, cmd, &buffer, size + 8));
		buffer.bytes[size + 3] = 0;

		/* The longer size passes, so it is the flag that is refused. */
		buffer.header.flags = 1U << 31;
		EXPECT_REFUSED(call_sized(fd, cmd, &buffer, size + 8), EINVAL,
			       CST_CAUSE_REQUEST);
	}
}

TEST_F(cst, array_elements_can_grow)
{
	struct {
		struct cst_component_desc desc;
		uint64_t later;
	} elements[2];
	struct cst_topology_args args = { .components = array_of(elements) };

	memset(elements, 0xff, sizeof(elements));
	ASSERT_DONE(call(self->fd, CST_IOC_GET_TOPOLOGY, &args));
	EXPECT_EQ(self->topo.args.components.count, args.components.count);
	EXPECT_STREQ(self->topo.components[1].name, elements[1].desc.name);
	EXPECT_EQ(0, elements[1].later);

	args.components = array_of(elements);
	args.components.element_bytes = sizeof(elements->desc) - 1;
	EXPECT_REFUSED(call(self->fd, CST_IOC_GET_TOPOLOGY, &args), EINVAL,
		       CST_CAUSE_REQUEST);
}

TEST_F(cst, bad_array_pointer)
{
	self->topo.args.links.pointer = 8;
	EXPECT_EQ(-EFAULT,
		  call(self->fd, CST_IOC_SET_TOPOLOGY, &self->topo.args));
	EXPECT_EQ(-EFAULT,
		  call(self->fd, CST_IOC_GET_TOPOLOGY, &self->topo.args));
}

TEST_F(cst, check_reads_a_component)
{
	struct cst_check_args args = { .name = "none such" };

	EXPECT_REFUSED(call(self->fd, CST_IOC_CHECK, &args), EINVAL,
		       CST_CAUSE_REQUEST);
	memcpy(args.name, self->etm->name, sizeof(args.name));
	ASSERT_DONE(call(self->fd, CST_IOC_CHECK, &args));
	EXPECT_EQ(0, args.finding.cause);
	EXPECT_LT(0, args.nr_regs);
}

TEST_F(cst, topology_needs_rawio)
{
	struct cst_identify_args identify = { .address = self->etm->address };

	ASSERT_TRUE(drop_capability(CAP_SYS_RAWIO));
	EXPECT_REFUSED(call(self->fd, CST_IOC_SET_TOPOLOGY, &self->topo.args),
		       EPERM, CST_CAUSE_PRIVILEGE);
	EXPECT_REFUSED(call(self->fd, CST_IOC_IDENTIFY, &identify), EPERM,
		       CST_CAUSE_PRIVILEGE);
}

TEST_F(cst, capture_needs_perfmon)
{
	struct cst_markers_args markers = {};
	struct cst_check_args check = {};
	struct cst_session_args args = own_process();

	ASSERT_TRUE(drop_capability(CAP_SYS_ADMIN));
	ASSERT_TRUE(drop_capability(CAP_SYS_RAWIO));
	ASSERT_DONE(OPEN(&args));
	session_close(&self->session);
	ASSERT_TRUE(drop_capability(CAP_PERFMON));
	EXPECT_REFUSED(OPEN(&args), EPERM, CST_CAUSE_PRIVILEGE);
	EXPECT_REFUSED(call(self->fd, CST_IOC_OPEN_MARKERS, &markers), EPERM,
		       CST_CAUSE_PRIVILEGE);
	EXPECT_REFUSED(call(self->fd, CST_IOC_CHECK, &check), EPERM,
		       CST_CAUSE_PRIVILEGE);
	EXPECT_REFUSED(topology_get(self->fd, &self->topo), EPERM,
		       CST_CAUSE_PRIVILEGE);
}

TEST_HARNESS_MAIN
