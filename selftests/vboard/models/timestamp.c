// SPDX-License-Identifier: GPL-2.0-or-later
/* CoreSight's time: SoC-400's timestamp generator, or a clock that always runs. */
#include "tree.h"

#define CNTCR	0x000
#define CNTCVL	0x008
#define CNTCVU	0x00c
#define CNTFID0 0x020

/* In the frame that can only be read. */
#define READER_CNTCVL 0x000
#define READER_CNTCVU 0x004

#define CNTCR_EN   BIT(0)
#define CNTCR_BITS 0x3

/* Not the rate of the CPU's counter: ETMv4.0 promises no relation to that. */
#define PERIOD_NS 8

struct generator {
	struct component c;
	u32 control, frequency, low_written;
	/* The count when it was last started, stopped or written. */
	u64 count, since_ns;
};

static struct generator *generator;

static u64 count_now(void)
{
	if (!(generator->control & CNTCR_EN))
		return generator->count;
	return generator->count +
	       (vboard_host_time_ns() - generator->since_ns) / PERIOD_NS;
}

u64 timestamp_now(void)
{
	if (board.settings.zero_timestamps)
		return 0;
	/* On K3 it is the GTC's count, as in the bus probes' messages. */
	if (board.machine.counter_hz)
		return vboard_host_time_ns() /
		       (NS_PER_SECOND / board.machine.counter_hz);
	return generator ? count_now() : vboard_host_time_ns() / PERIOD_NS;
}

static u32 generator_read(struct component *c, u32 offset)
{
	switch (offset) {
	case CNTCR:
		return generator->control;
	case CNTCVL:
		return count_now();
	case CNTCVU:
		return count_now() >> 32;
	case CNTFID0:
		return generator->frequency;
	default:
		return 0;
	}
}

/* The count takes both halves when the upper one is written. */
static void generator_write(struct component *c, u32 offset, u32 value)
{
	if (offset == CNTCR) {
		generator->count = count_now();
		generator->since_ns = vboard_host_time_ns();
		generator->control = value & CNTCR_BITS;
	} else if (offset == CNTFID0) {
		generator->frequency = value;
	} else if (offset != CNTCVL && offset != CNTCVU) {
		return;
	} else if (generator->control & CNTCR_EN) {
		violate(&c->region, "enabled",
			"the count is written while it runs");
	} else if (offset == CNTCVL) {
		generator->low_written = value;
	} else {
		generator->count = (u64)value << 32 | generator->low_written;
	}
}

static bool generator_enabled(struct component *c)
{
	return generator->control & CNTCR_EN;
}

static void generator_leave_running(struct component *c)
{
	c->claim = 0;
	generator_write(c, CNTCR, CNTCR_EN);
}

static void generator_describe(struct component *c, int node)
{
	generator = (struct generator *)c;
}

const struct model timestamp_model = {
	.name = "timestamp-generator",
	.state_bytes = sizeof(struct generator),
	.part = 0x101,
	.class = CLASS_PRIMECELL,
	.management = MANAGE_IDS,
	.describe = generator_describe,
	.read = generator_read,
	.write = generator_write,
	.enabled = generator_enabled,
	.leave_running = generator_leave_running,
};

static u32 reader_read(struct component *c, u32 offset)
{
	if (offset == READER_CNTCVL)
		return count_now();
	return offset == READER_CNTCVU ? count_now() >> 32 : 0;
}

static void reader_write(struct component *c, u32 offset, u32 value)
{
}

/* The generator's second frame has the same IDs (Arm DDI 0480, table 3-246). */
const struct model timestamp_reader_model = {
	.name = "timestamp-reader",
	.state_bytes = sizeof(struct component),
	.part = 0x101,
	.class = CLASS_PRIMECELL,
	.management = MANAGE_IDS,
	.read = reader_read,
	.write = reader_write,
};
