// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A CP Tracer 2 aggregator, which turns its probes' messages into STP. It spans
 * its 32 ports too, so it answers for those that have no probe.
 */
#include "cpt2.h"

#define AGGREGATOR_ID	  0x000
#define AGGREGATOR_CNTL	  0x004
#define AGGREGATOR_OWN	  0x008
#define STP_TRACE_CONTROL 0x100
#define STP_TRACE_ID	  0x104
#define STP_SYNC_CONTROL  0x110
#define STP_FLUSH_CONTROL 0x114
#define STP_FEATURES	  0x118
#define FIRST_PORT	  0x20000
#define PORT_BYTES	  0x1000

#define FUNCTION_AGGREGATOR 0x281
#define CNTL_EN		    BIT(0)
#define CONTROL_TIMESTAMPS  BIT(1)
#define SYNC_COUNT	    0xfff
#define SYNC_MODE	    BIT(12)
#define FLUSH_AUTOMATIC	    BIT(0)
/* From the register descriptions of Code Composer Studio. */
#define CONTROL_SYNCEN BIT(2)
#define SYNC_AT_RESET  0x1780
#define FLUSH_ASYNCPE  BIT(1)
#define FLUSH_FORCE    BIT(5)
#define FEATURES_STP2  1

#define TI_TRACE_ID	  0x30
#define FIRST_RESERVED_ID 0x70

#define INDEX(offset)		(((offset)-STP_TRACE_CONTROL) / 4)
#define REG(aggregator, offset) ((aggregator)->registers[INDEX(offset)])

struct aggregator {
	struct component c;
	bool enabled, sync_wanted, had_sink;
	u32 registers[INDEX(STP_FEATURES)], written;
	struct stp stp;
};

static struct aggregator *to_aggregator(struct component *c)
{
	return (struct aggregator *)c;
}

static u32 writable_bits(u32 offset)
{
	switch (offset) {
	case STP_TRACE_CONTROL:
		return CONTROL_TIMESTAMPS;
	case STP_TRACE_ID:
		return 0x7f;
	case STP_SYNC_CONTROL:
		return SYNC_MODE | SYNC_COUNT;
	case STP_FLUSH_CONTROL:
		return FLUSH_AUTOMATIC | FLUSH_ASYNCPE;
	default:
		return 0;
	}
}

static void refuse_access(struct component *c, const char *access, u32 offset)
{
	if (offset >= FIRST_PORT)
		violate(&c->region, "empty", "%s port %u, which has no probe",
			access, (offset - FIRST_PORT) / PORT_BYTES);
	else
		violate(&c->region, "unknown", "%s 0x%03x", access, offset);
}

static u32 aggregator_read(struct component *c, u32 offset)
{
	struct aggregator *aggregator = to_aggregator(c);

	if (offset == AGGREGATOR_ID)
		return cpt2_id(c, FUNCTION_AGGREGATOR);
	if (offset == AGGREGATOR_CNTL)
		return aggregator->enabled;
	if (offset == AGGREGATOR_OWN)
		return cpt2_read_owner(c);
	if (offset == STP_FEATURES)
		return cpt2_layout.stp_version << 4 | FEATURES_STP2;
	if (offset == STP_TRACE_CONTROL)
		return REG(aggregator, offset) | CONTROL_SYNCEN;
	if (writable_bits(offset))
		return REG(aggregator, offset);
	refuse_access(c, "read of", offset);
	return 0;
}

static void check_probes_are_quiet(struct component *c, const char *change)
{
	for (struct component **other = board.components; *other; other++) {
		const struct monitor *m = (struct monitor *)*other;

		if ((*other)->collector == c && m->running && m->exporting &&
		    !m->c.stale)
			violate(&c->region, "order", "%s while %s has TRACE_EN",
				change, m->c.region.name);
	}
}

static const char *misconfiguration(struct aggregator *aggregator)
{
	u8 id = REG(aggregator, STP_TRACE_ID);

	if (!id || id >= FIRST_RESERVED_ID)
		return "the trace ID is reserved";
	for (struct component **c = board.components; *c; c++)
		if ((*c)->model == &aggregator_model &&
		    (*c)->outputs[0].to == aggregator->c.outputs[0].to &&
		    to_aggregator(*c)->enabled && !(*c)->stale &&
		    to_aggregator(*c)->stp.id == id)
			return "another aggregator of its cell has that trace ID";
	return NULL;
}

static void check_configuration(struct aggregator *aggregator)
{
	struct component *c = &aggregator->c;
	const char *error = misconfiguration(aggregator);

	for (u32 offset = STP_TRACE_CONTROL; offset < STP_FEATURES; offset += 4)
		if (writable_bits(offset) &&
		    !(aggregator->written & BIT(INDEX(offset))))
			violate(&c->region, "unprogrammed",
				"enabled with 0x%03x unwritten", offset);
	if (error)
		violate(&c->region, "config", "%s", error);
	if (!atb_leads_to_sink(c->outputs, REG(aggregator, STP_TRACE_ID)))
		violate(&c->region, "order", "enabled before its way to a sink");
	check_probes_are_quiet(c, "enabled");
}

static void start(struct aggregator *aggregator)
{
	aggregator->enabled = true;
	aggregator->sync_wanted = false;
	aggregator->had_sink = false;
	stp_start(&aggregator->stp, &aggregator->c, cpt2_layout.stp_version,
		  REG(aggregator, STP_TRACE_ID), 0);
}

static void write_control(struct aggregator *aggregator, bool enable)
{
	struct component *c = &aggregator->c;

	if (enable && !aggregator->enabled) {
		check_configuration(aggregator);
		start(aggregator);
	} else if (!enable && aggregator->enabled) {
		check_probes_are_quiet(c, "disabled");
		if (REG(aggregator, STP_FLUSH_CONTROL) & FLUSH_AUTOMATIC)
			stp_drain(&aggregator->stp);
		aggregator->enabled = false;
		c->stale = false;
	}
}

static void aggregator_write(struct component *c, u32 offset, u32 value)
{
	struct aggregator *aggregator = to_aggregator(c);
	u32 kept = value & writable_bits(offset);

	if (offset == AGGREGATOR_OWN) {
		cpt2_write_owner(c, value);
	} else if (offset != AGGREGATOR_CNTL && !writable_bits(offset)) {
		refuse_access(c, "write to", offset);
	} else if (!cpt2_may_write(c, offset)) {
		return;
	} else if (offset == AGGREGATOR_CNTL) {
		write_control(aggregator, value & CNTL_EN);
	} else if (aggregator->enabled && offset != STP_FLUSH_CONTROL) {
		violate(&c->region, "enabled", "write to 0x%03x", offset);
	} else {
		REG(aggregator, offset) = kept;
		aggregator->written |= BIT(INDEX(offset));
		if (offset == STP_FLUSH_CONTROL && value & FLUSH_FORCE)
			stp_drain(&aggregator->stp);
	}
}

static bool sync_is_due(const struct aggregator *aggregator)
{
	u32 control = REG(aggregator, STP_SYNC_CONTROL);
	u64 period = control & SYNC_MODE ? 1ULL << (12 + field(control, 8, 4)) :
					   control & SYNC_COUNT;

	return aggregator->sync_wanted ||
	       (period && aggregator->stp.bytes_since_sync >= period);
}

static void send_word(struct aggregator *aggregator, unsigned int master,
		      const struct message *message, unsigned int index)
{
	const struct format *format = message->format;
	bool stamped = index == format->timestamp_word;
	struct stp_packet packet = {
		.master = master,
		.channel = format->channel == NONE ? 0 : format->channel,
		.bits = format->word_bits[index],
		.data = message->words[index],
		.time = gtc_count(bus_now_ns),
		.marked = stamped && cpt2_layout.marks_timestamps,
		.timed = stamped && REG(aggregator, STP_TRACE_CONTROL) &
					    CONTROL_TIMESTAMPS,
	};

	if (sync_is_due(aggregator)) {
		aggregator->sync_wanted = false;
		stp_sync(&aggregator->stp);
	}
	stp_send(&aggregator->stp, &packet);
}

void aggregator_send(struct component *c, unsigned int master,
		     const struct message *message)
{
	struct aggregator *aggregator = to_aggregator(c);

	if (!aggregator->enabled)
		return;
	if (!message->format->words)
		stp_overflow(&aggregator->stp, master);
	for (unsigned int i = 0; i < message->format->words; i++)
		if (board.settings.odd_messages != ODD_LENGTHS ||
		    i == message->format->timestamp_word ||
		    !__builtin_parityll(message->words[i]))
			send_word(aggregator, master, message, i);
}

static void aggregator_reset(struct component *c)
{
	REG(to_aggregator(c), STP_SYNC_CONTROL) = SYNC_AT_RESET;
}

static bool aggregator_enabled(struct component *c)
{
	return to_aggregator(c)->enabled;
}

/* As TI's driver leaves it. */
static void aggregator_leave_running(struct component *c)
{
	struct aggregator *aggregator = to_aggregator(c);

	REG(aggregator, STP_TRACE_CONTROL) = CONTROL_TIMESTAMPS;
	REG(aggregator, STP_TRACE_ID) = TI_TRACE_ID;
	REG(aggregator, STP_SYNC_CONTROL) = SYNC_MODE;
	REG(aggregator, STP_FLUSH_CONTROL) = FLUSH_AUTOMATIC;
	start(aggregator);
}

static bool aggregator_flush(struct component *c)
{
	stp_drain(&to_aggregator(c)->stp);
	return true;
}

/* This follows every access, so it sees whichever one breaks the way. */
static void aggregator_resume(struct component *c)
{
	struct aggregator *aggregator = to_aggregator(c);
	bool has_sink;

	if (!aggregator->enabled || c->stale)
		return;
	has_sink = atb_leads_to_sink(c->outputs, aggregator->stp.id);
	if (aggregator->had_sink && !has_sink)
		violate(&c->region, "order",
			"its way to a sink was stopped first");
	aggregator->had_sink = has_sink;
}

static void aggregator_request_sync(struct component *c)
{
	to_aggregator(c)->sync_wanted |= board.settings.sync_requests;
}

static const struct status_bit aggregator_status_bits[] = {
	{ "OWN", AGGREGATOR_OWN, OWN_APPLICATION, false },
	{ "EN", AGGREGATOR_CNTL, CNTL_EN, false },
	{},
};

const struct model aggregator_model = {
	.name = "aggregator",
	.state_bytes = sizeof(struct aggregator),
	.status_bits = aggregator_status_bits,
	.management = MANAGE_NOTHING,
	.reset = aggregator_reset,
	.read = aggregator_read,
	.write = aggregator_write,
	.enabled = aggregator_enabled,
	.leave_running = aggregator_leave_running,
	.flush = aggregator_flush,
	.resume = aggregator_resume,
	.request_sync = aggregator_request_sync,
};
