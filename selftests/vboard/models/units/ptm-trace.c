// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * From what the CPU does to the packets of a PTM, which reports branches, or an
 * ETMv3, which reports each instruction. Their order follows a capture from TC2.
 */
#include "ptm.h"

/* The instructions of the block that has just run. */
struct block {
	bool traced, empty;
	u32 last_pc;
};

static void synchronize(struct ptm *ptm)
{
	ptm_put_async(ptm);
	ptm->flow.sync_wanted = false;
}

void ptm_trace_start(struct ptm *ptm)
{
	/* ProgBit does not clear the untraced overflow flag (IHI 0014, ETMSR). */
	ptm->flow =
		(struct ptm_flow){ .sync_wanted = true,
				   .after_overflow = ptm->flow.after_overflow };
	ptm->encoder = (struct ptm_encoder){};
	ptm->fifo.owner = &ptm->c;
	ptm->fifo.id = ptm_reg(ptm, ETMTRACEIDR);
	if (!board.settings.lazy_sync)
		synchronize(ptm);
}

/* Only the next I-sync tells of an overflow. */
static void recover(struct ptm *ptm)
{
	if (!fifo_recovers(&ptm->fifo))
		return;
	ptm->encoder = (struct ptm_encoder){};
	ptm->flow.after_overflow = true;
	ptm->flow.sync_wanted = true;
	ptm->flow.previous_traced = false;
}

bool ptm_trace_flush(struct component *c)
{
	struct ptm *ptm = to_ptm(c);

	ptm_put_waiting_atoms(ptm);
	fifo_drain(&ptm->fifo, true);
	ptm->fifo.blocks_to_lose = 0;
	recover(ptm);
	return !ptm->fifo.bytes;
}

void ptm_cpu_stops(struct component *c)
{
	ptm_trace_flush(c);
	to_ptm(c)->flow.located = false;
	to_ptm(c)->flow.previous_traced = false;
}

static void begin_tracing(struct ptm *ptm, u32 pc)
{
	struct ptm_flow *flow = &ptm->flow;
	u32 period = ptm_reg(ptm, ETMSYNCFR);
	bool gap = !flow->previous_traced || pc != flow->pc;
	bool sync = flow->sync_wanted ||
		    (period && ptm->encoder.bytes_since_sync >= period);
	enum isync_reason reason = gap ? ISYNC_ENABLE : ISYNC_PERIODIC;

	if (!gap && !sync)
		return;
	if (sync)
		synchronize(ptm);
	ptm_put_isync(ptm, with_isa(pc, flow->isa),
		      flow->after_overflow ? ISYNC_OVERFLOW : reason);
	ptm_put_timestamp(ptm);
	flow->after_overflow = false;
	flow->returns.count = 0;
}

/* As in the ETMv4, trace starts at any instruction and ends only with a block. */
static void execute(struct ptm *ptm, const struct vboard_event *event,
		    struct block *block)
{
	bool exception = event->type == VBOARD_EVENT_EXCEPTION;
	u64 end = event->from + (exception ? 0 : event->bytes), next;
	u64 steady_until = 0;

	for (u64 pc = ptm->flow.pc; pc < end; pc = next) {
		bool is_branch = !exception && pc == event->from;

		next = is_branch ? end :
				   pc + instruction_bytes(ptm->flow.isa, pc);
		if (pc >= steady_until &&
		    ptm_filter_step(ptm, pc, &steady_until) && !block->traced) {
			begin_tracing(ptm, pc);
			block->traced = true;
		}
		ptm->encoder.cycles++;
		link_pass_time(&ptm->c, 1);
		if (block->traced && is_etm3(ptm) && !is_branch)
			ptm_put_atom(ptm, true);
		block->empty = false;
		block->last_pc = pc;
	}
}

/* A new context ID counts from the next context synchronization. */
static void follow(struct ptm_flow *flow, const struct vboard_event *event)
{
	if (!flow->located || event->type >= VBOARD_EVENT_ISB) {
		flow->el = event->to_el;
		flow->context_id =
			board.settings.zero_context_ids ? 0 : event->context_id;
	}
	flow->pc = event->to;
	flow->isa = event->to_isa;
	flow->located = true;
}

static bool target_needed(struct ptm *ptm, const struct vboard_event *event)
{
	u32 control = ptm_reg(ptm, ETMCR);

	if (control & CR_RETURN_STACK &&
	    return_stack_follow(&ptm->flow.returns, event))
		return false;
	/* An ETMv3's decoder takes the instruction set from packets alone. */
	if (event->type == VBOARD_EVENT_DIRECT)
		return control & CR_BROADCAST ||
		       (is_etm3(ptm) && event->to_isa != event->from_isa);
	return event->type != VBOARD_EVENT_NOT_TAKEN &&
	       event->type != VBOARD_EVENT_ISB;
}

/* In PFT a branch's address stands for its atom too. */
static void end_ptm_block(struct ptm *ptm, const struct vboard_event *event,
			  const struct block *block)
{
	if (event->type == VBOARD_EVENT_EXCEPTION && !block->empty)
		ptm_put_waypoint_update(ptm, with_isa(block->last_pc,
						      event->from_isa));
	if (target_needed(ptm, event))
		ptm_put_branch(ptm, event);
	else
		ptm_put_atom(ptm, event->type != VBOARD_EVENT_NOT_TAKEN);
	if (event->type == VBOARD_EVENT_RETURN)
		ptm_put_exception_return(ptm);
}

static void end_etm3_block(struct ptm *ptm, const struct vboard_event *event)
{
	if (event->type != VBOARD_EVENT_EXCEPTION)
		ptm_put_atom(ptm, event->type != VBOARD_EVENT_NOT_TAKEN);
	if (event->type == VBOARD_EVENT_RETURN)
		ptm_put_exception_return(ptm);
	if (target_needed(ptm, event))
		ptm_put_branch(ptm, event);
}

static void end_block(struct ptm *ptm, const struct vboard_event *event,
		      const struct block *block)
{
	if (fifo_count_block(&ptm->fifo)) {
		ptm_put_waiting_atoms(ptm);
		fifo_inject_overflow(&ptm->fifo);
	}
	if (is_etm3(ptm))
		end_etm3_block(ptm, event);
	else
		end_ptm_block(ptm, event, block);
	ptm_put_context_id(ptm);
	if (event->type >= VBOARD_EVENT_ISB || ptm->flow.timestamp_wanted)
		ptm_put_timestamp(ptm);
	ptm->flow.timestamp_wanted = false;
}

void ptm_event(struct component *c, const struct vboard_event *event)
{
	struct ptm *ptm = to_ptm(c);
	struct ptm_flow *flow = &ptm->flow;
	struct block block = { .empty = true };

	if (!ptm->running)
		return;
	recover(ptm);
	if (flow->located)
		execute(ptm, event, &block);
	/* An exception with no instruction before it goes with the last one. */
	if (block.empty)
		block.traced = flow->previous_traced;
	follow(flow, event);
	if (block.traced)
		end_block(ptm, event, &block);
	flow->previous_traced = block.traced;
	if (flow->trigger_wanted)
		ptm_put_trigger(ptm);
	flow->trigger_wanted = false;
	fifo_drain(&ptm->fifo, false);
}
