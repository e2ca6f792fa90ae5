// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What all CoreSight components have in common: power, the software lock, claim
 * tags, ID registers and the trace bus. Offsets and ID layouts are those in
 * Linux's coresight-etm4x.h and AMD UG1087.
 */
#include "units/trace-unit.h"

#define OSLAR	 0x300
#define PDSR	 0x314
#define ITCTRL	 0xf00
#define CLAIMSET 0xfa0
#define CLAIMCLR 0xfa4
#define LAR	 0xfb0
#define LSR	 0xfb4
#define DEVID	 0xfc8
#define DEVTYPE	 0xfcc
#define PIDR4	 0xfd0
#define PIDR0	 0xfe0
#define CIDR0	 0xff0

#define CLAIM_BITS 0xf
#define LAR_KEY	   0xc5acce55
#define LSR_SLI	   BIT(0)
#define LSR_SLK	   BIT(1)
#define PID_ARM	   0x000bb000
#define PIDR4_ARM  0x04

/* What a wrong ID has flipped: of a part or type, and of TI's function code. */
#define OTHER_DEVAFF   0xfa8
#define OTHER_DEVARCH  0xfbc
#define WRONG_ID       0x5a
#define WRONG_FUNCTION (WRONG_ID << 16)

static const u32 component_ids[] = {
	[CLASS_CORESIGHT] = 0xb105900d,
	[CLASS_ROM] = 0xb105100d,
	[CLASS_PRIMECELL] = 0xb105f00d,
};

void coresight_reset(struct component *c)
{
	memset(c + 1, 0, c->model->state_bytes - sizeof(*c));
	if (c->model->trace_unit)
		link_leave(c);
	c->locked = true;
	c->stale = false;
	c->claim = 0;
	if (c->model->reset)
		c->model->reset(c);
}

bool coresight_enabled(struct component *c)
{
	return c->model->enabled && c->model->enabled(c);
}

bool coresight_idle(struct component *c)
{
	return c->locked && !c->claim && !coresight_enabled(c);
}

/* A trace unit's claim tags count as trace registers, not as management. */
static bool os_lock_forbids(struct component *c, u32 offset)
{
	if (!board.settings.os_lock_faults || !c->model->trace_unit ||
	    !c->model->trace_unit->os_locked(c))
		return false;
	return offset < OSLAR || (offset > PDSR && offset < ITCTRL) ||
	       offset == CLAIMSET || offset == CLAIMCLR;
}

static bool reachable(struct component *c, const char *access, u32 offset)
{
	if (c->powered && os_lock_forbids(c, offset))
		violate(&c->region, "locked", "%s 0x%03x under the OS lock",
			access, offset);
	if (c->powered && c->clocked)
		return !c->dead;
	violate(&c->region, "unpowered", "%s 0x%03x with the %s off", access,
		offset, c->powered ? "clock" : "power");
	return false;
}

static bool managed(const struct component *c, u32 offset)
{
	switch (c->model->management) {
	case MANAGE_ALL:
		return true;
	case MANAGE_LOCK_AND_CLAIMS:
		return offset <= LSR;
	case MANAGE_IDS:
		return offset >= PIDR4;
	case MANAGE_LOCK:
		return offset == LAR || offset == LSR;
	default:
		return false;
	}
}

static u32 id_error(const struct component *c, u32 offset)
{
	if (!c->wrong_id)
		return 0;
	if (c->model->management == MANAGE_NOTHING)
		return offset ? 0 : WRONG_FUNCTION;
	return offset == PIDR0 || offset == DEVTYPE || offset == DEVID ?
		       WRONG_ID :
		       0;
}

static u32 read_register(struct component *c, u32 offset)
{
	/* With a wrong ID, TI's buffer stands for a part of another type, which has these. */
	if (c->wrong_id && c->model->management == MANAGE_LOCK_AND_CLAIMS &&
	    (offset == OTHER_DEVARCH || offset == OTHER_DEVAFF ||
	     offset == OTHER_DEVAFF + 4))
		return 0;
	if (!managed(c, offset))
		return c->model->read(c, offset);
	switch (offset) {
	case CLAIMSET:
		return CLAIM_BITS;
	case CLAIMCLR:
		return c->claim | (c->debugger ? CLAIM_EXTERNAL : 0);
	case LSR:
		return (c->model->hides_lock ? 0 : LSR_SLI) |
		       (c->locked ? LSR_SLK : 0);
	case DEVTYPE:
		return c->devtype;
	case PIDR4:
		return PIDR4_ARM;
	case PIDR0 ... PIDR0 + 12:
		return field(PID_ARM | c->part, (offset - PIDR0) * 2, 8);
	case CIDR0 ... CIDR0 + 12:
		return field(component_ids[c->model->class],
			     (offset - CIDR0) * 2, 8);
	default:
		return c->model->read(c, offset);
	}
}

u32 coresight_read(struct vboard_region *region, u32 offset)
{
	struct component *c = (struct component *)region;
	u32 value;

	if (!reachable(c, "read of", offset))
		return 0;
	value = read_register(c, offset) ^ id_error(c, offset);
	if (!c->stuck || c->stuck->offset != offset)
		return value;
	return c->stuck_value ? value | c->stuck->mask : value & ~c->stuck->mask;
}

static bool writable(struct component *c, u32 offset, u32 value)
{
	if (c->locked) {
		if (!offset || offset != c->model->excused_offset)
			violate(&c->region, "locked", "write to 0x%03x", offset);
		return false;
	}
	/* Linux clears the OS lock before it looks at the claim tags. */
	if (c->model->trace_unit && offset == OSLAR)
		return true;
	/* Setting one's own tag and withdrawing it is how a claim is tried. */
	if (c->debugger && offset != CLAIMSET &&
	    (offset != CLAIMCLR || value & CLAIM_EXTERNAL))
		violate(&c->region, "claimed",
			"write to 0x%03x under a debugger's claim", offset);
	return true;
}

void coresight_write(struct vboard_region *region, u32 offset, u32 value)
{
	struct component *c = (struct component *)region;

	if (!reachable(c, "write to", offset) || c->ignore_writes)
		return;
	if (c->model->management >= MANAGE_IDS)
		c->model->write(c, offset, value);
	else if (offset == LAR)
		c->locked = value != LAR_KEY;
	else if (!writable(c, offset, value))
		return;
	else if (offset == CLAIMSET && managed(c, offset))
		c->claim |= value & CLAIM_BITS;
	else if (offset == CLAIMCLR && managed(c, offset))
		c->claim &= ~value;
	else
		c->model->write(c, offset, value);
}

/* An output that leads nowhere is tied off as ready. */
bool atb_ready(const struct link *link, u8 id)
{
	struct component *c = link->to;

	if (!c)
		return true;
	if (!c->clocked && coresight_enabled(c)) {
		violate(&c->region, "unpowered",
			"trace arrives with the clock off");
		return false;
	}
	return c->model->ready(c, link->port, id);
}

bool atb_always_ready(struct component *c, unsigned int port, u8 id)
{
	return true;
}

void atb_send(const struct link *link, const struct beat *beat)
{
	if (link->to)
		link->to->model->accept(link->to, link->port, beat);
}

bool atb_flush_inputs(struct component *c, u32 ports)
{
	bool done = true;

	for (unsigned int port = 0; port < MAX_INPUTS; port++) {
		struct component *input = c->inputs[port];

		if (!input || !input->powered || !(ports & BIT(port)))
			continue;
		if (!input->clocked && coresight_enabled(input))
			done = false;
		else
			done &= input->model->flush(input);
	}
	return done;
}

bool atb_leads_to_sink(const struct link *link, u8 id)
{
	struct component *c = link->to;

	return c && c->model->leads_to_sink &&
	       c->model->leads_to_sink(c, link->port, id);
}

void atb_request_sync(struct component *c)
{
	if (c->model->request_sync)
		c->model->request_sync(c);
	for (unsigned int port = 0; port < MAX_INPUTS; port++)
		if (c->inputs[port])
			atb_request_sync(c->inputs[port]);
}
