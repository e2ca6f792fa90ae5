// SPDX-License-Identifier: GPL-2.0-or-later
/* How a TBR fills its RAM. */
#include "tbr.h"

#define FRAME_WORDS (FRAME_BYTES / 4)

static void complete(struct tbr *tbr, enum tbr_state state)
{
	tbr->state = state;
	tbr->irq_status |= IRQ_COMPLETE;
}

static void store_frame(struct component *c, u8 *frame)
{
	struct tbr *tbr = to_tbr(c);

	if (tbr->state != TBR_RUNNING)
		return;
	memcpy(c->ram + tbr->wptr * 4, frame, FRAME_BYTES);
	tbr->frames_since_sequence++;
	tbr->frames_to_go -= !!tbr->frames_to_go;
	if (tbr->wptr + FRAME_WORDS < tbr_words(tbr)) {
		tbr->wptr += FRAME_WORDS;
		return;
	}
	if (tbr->opctrl & OPCTRL_STOP_FULL)
		complete(tbr, TBR_FULL);
	/* TI's driver waits for a wrap, and its register text says that there is none. */
	if (tbr->state == TBR_FULL && !board.settings.full_wraps &&
	    c->model == &tbr_model)
		return;
	tbr->wptr = 0;
	tbr->wrapped = true;
	if (tbr->state == TBR_RUNNING && tbr->ctrl & CTRL_SYNC_WRAP)
		atb_request_sync(c);
}

/* The pointers stay where they were: TI's driver has a separate call for them. */
void tbr_start(struct tbr *tbr)
{
	if (tbr->ctrl & CTRL_BRIDGE)
		violate(&tbr->c.region, "config", "bridge mode is not modelled");
	if (tbr->wptr % FRAME_WORDS)
		violate(&tbr->c.region, "config", "RAMWPTR is inside a frame");
	tbr->wptr &= -FRAME_WORDS;
	tbr->state = TBR_RUNNING;
	tbr->wrapped = false;
	tbr->unflushed = false;
	tbr->triggered = false;
	tbr->trigger_pending = false;
	tbr->flushing = false;
	tbr->frames_since_sequence = 0;
	tbr->formatter = (struct formatter){
		.id_repeat_frames = tbr->idperiod,
		.bypass = !(tbr->opctrl & OPCTRL_FORMAT),
		.store = store_frame,
		.owner = &tbr->c,
	};
}

/* Unformatted STP is padded with its own NULL packets. */
static void stop(struct tbr *tbr)
{
	if (!tbr->formatter.bypass)
		formatter_finish(&tbr->formatter);
	while (tbr->formatter.used)
		formatter_put(&tbr->formatter, 0, 0);
	complete(tbr, TBR_STOPPED);
}

void tbr_flush(struct tbr *tbr)
{
	if (tbr->state != TBR_DISABLED && !atb_flush_inputs(&tbr->c, BIT(0)))
		return;
	tbr->opctrl &= ~OPCTRL_FLUSH;
	tbr->flushing = false;
	tbr->unflushed = false;
	if (tbr->state == TBR_RUNNING && tbr->opctrl & OPCTRL_STOP_FLUSH)
		stop(tbr);
}

void tbr_disable(struct tbr *tbr)
{
	if (tbr->state == TBR_RUNNING) {
		if (tbr->unflushed && !tbr->c.stale)
			violate(&tbr->c.region, "order",
				"disabled without a flush");
		stop(tbr);
	}
	tbr->state = TBR_DISABLED;
	tbr->c.stale = false;
}

static void insert_sequence(struct tbr *tbr, u8 next_id)
{
	u32 period = field(tbr->seqcntl, 0, 10), id = field(tbr->seqcntl, 16, 7);

	if (!period || tbr->formatter.bypass)
		return;
	if (id == next_id)
		violate(&tbr->c.region, "config",
			"trace has the ID of the sequence bytes");
	if (tbr->frames_since_sequence < period)
		return;
	tbr->frames_since_sequence = 0;
	formatter_put(&tbr->formatter, id, tbr->sequence++);
}

static void take_trigger(struct tbr *tbr)
{
	if (!(tbr->opctrl & OPCTRL_TAKE_TRIGGER) || tbr->triggered)
		return;
	tbr->triggered = true;
	tbr->trigger_pending = true;
	tbr->frames_to_go =
		tbr->opctrl & OPCTRL_DELAY_TRIGGER ? tbr->trgcnt + 1 : 0;
}

/* A flush waits for tbr_resume(), as a source may be in the middle of a transfer. */
static void act_on_trigger(struct tbr *tbr)
{
	if (!tbr->trigger_pending || tbr->frames_to_go ||
	    tbr->state != TBR_RUNNING)
		return;
	tbr->trigger_pending = false;
	if (tbr->opctrl & OPCTRL_STOP_TRIGGER) {
		stop(tbr);
	} else if (tbr->opctrl & OPCTRL_FLUSH_TRIGGER) {
		tbr->flushing = true;
		board.resume_wanted = true;
	}
}

void tbr_trigger(struct component *c, enum trigger signal)
{
	struct tbr *tbr = to_tbr(c);

	if (tbr->state != TBR_RUNNING)
		return;
	if (signal == TRIGGER_TRIGIN)
		take_trigger(tbr);
	else if (signal == TRIGGER_FLUSHIN && tbr->opctrl & OPCTRL_FLUSH_FLUSHIN)
		tbr->flushing = true;
	board.resume_wanted = true;
}

void tbr_resume(struct component *c)
{
	struct tbr *tbr = to_tbr(c);

	act_on_trigger(tbr);
	if (tbr->flushing)
		tbr_flush(tbr);
}

void tbr_accept(struct component *c, unsigned int port, const struct beat *beat)
{
	struct tbr *tbr = to_tbr(c);

	if (tbr->state != TBR_RUNNING)
		return;
	tbr->unflushed = true;
	if (beat->id == ATB_TRIGGER_ID)
		take_trigger(tbr);
	insert_sequence(tbr, beat->id);
	for (unsigned int i = 0; i < beat->bytes; i++)
		formatter_put(&tbr->formatter, beat->id, beat->data[i]);
	act_on_trigger(tbr);
}

/* Neither filling up nor a trigger is software's doing, so they break no order of stopping. */
bool tbr_leads_to_sink(struct component *c, unsigned int port, u8 id)
{
	const struct tbr *tbr = to_tbr(c);

	return tbr->state == TBR_RUNNING || tbr->state == TBR_FULL ||
	       (tbr->state == TBR_STOPPED &&
		(tbr->triggered || tbr->opctrl & OPCTRL_FLUSH_FLUSHIN));
}
