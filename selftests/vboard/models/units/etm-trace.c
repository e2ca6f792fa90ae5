// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * From what the CPU does to trace elements. Their order follows captures from
 * Juno (Cortex-A53 and A72) and Pixel 5 silicon.
 */
#include "etm.h"

/* The core delays requested timestamps (TRCAUXCTLR.TSNODELAY is clear). */
#define REQUESTED_TIMESTAMP_CYCLES 64
#define MAX_CYCLE_COUNT		   0xfff
#define TRFCR_TS		   0x60
/* Of QEMU's generic counter. */
#define COUNTER_PERIOD_NS 16

static void synchronize(struct etm *etm)
{
	etm_put_sync(etm);
	etm->flow.sync_wanted = false;
	etm->flow.timestamp_wanted = true;
	etm->flow.returns.count = 0;
}

static bool sync_due(const struct etm *etm)
{
	u32 period = etm_reg(etm, TRCSYNCPR);

	return etm->flow.sync_wanted ||
	       (period && etm->encoder.bytes_since_sync >= BIT(period));
}

/*
 * TRCSTALLCTLR.LEVEL goes from 0, which never stalls, to 3, which does so soonest. The
 * thresholds are not published, so each level here keeps another quarter of the FIFO free.
 */
static unsigned int stall_bytes(const struct etm *etm)
{
	u32 control = etm_reg(etm, TRCSTALLCTLR);
	unsigned int level = field(control, STALLCTLR_LEVEL_SHIFT, 2);

	if (!(control & STALLCTLR_ISTALL) || !level)
		return 0;
	return FIFO_BYTES - level * FIFO_BYTES / 4;
}

void etm_trace_start(struct etm *etm)
{
	etm->flow = (struct etm_flow){ .sync_wanted = true };
	etm->fifo.owner = &etm->c;
	etm->fifo.id = etm_reg(etm, TRCTRACEIDR);
	etm->fifo.stall_bytes = stall_bytes(etm);
	if (!board.settings.lazy_sync)
		synchronize(etm);
}

/* An overflow is reported when it ends. */
static void recover(struct etm *etm)
{
	if (!fifo_recovers(&etm->fifo))
		return;
	etm_put_overflow(etm);
	etm->flow.sync_wanted = true;
	etm->flow.previous_traced = false;
}

bool etm_trace_flush(struct component *c)
{
	struct etm *etm = to_etm(c);

	etm_put_waiting_atoms(etm);
	fifo_drain(&etm->fifo, true);
	etm->fifo.blocks_to_lose = 0;
	recover(etm);
	return fifo_drain(&etm->fifo, true);
}

/* Cortex-A53 errata 852071 and 853172: a running unit answers before it is empty. */
bool etm_answer_flush(struct component *c)
{
	return (board.settings.hasty_flush && to_etm(c)->running) ||
	       etm_trace_flush(c);
}

/* The core waits for its trace to leave (TRCAUXCTLR.IDLEACK is clear). */
void etm_cpu_stops(struct component *c)
{
	struct etm *etm = to_etm(c);

	etm_trace_flush(c);
	etm->flow.located = false;
	etm->flow.previous_traced = false;
}

static void begin_tracing(struct etm *etm, u64 pc)
{
	struct etm_flow *flow = &etm->flow;
	bool gap = !flow->previous_traced || pc != flow->pc;
	bool sync = sync_due(etm);

	if (sync)
		synchronize(etm);
	if (gap) {
		etm_put_trace_on(etm);
		flow->cycles_since_count = 0;
		flow->returns.count = 0;
	}
	if (gap || sync)
		etm_put_address_and_context(etm, with_isa(pc, flow->isa));
	flow->block_traced = true;
}

static void pass_time(struct etm *etm, u64 cycles)
{
	etm->flow.cycles_since_timestamp += cycles;
	etm->flow.cycles_since_count += cycles;
	link_pass_time(&etm->c, cycles);
}

/* TRFCR has a bit for EL0 and one for the kernel's level. */
static bool is_prohibited(const struct etm *etm, unsigned int el)
{
	return !(etm->flow.trfcr & BIT(el != 0));
}

/*
 * Tracing starts at the very instruction, but only a branch or an exception can
 * end it: the protocol has no other way to say where execution got to.
 */
static void execute_until(struct etm *etm, u64 end)
{
	struct etm_flow *flow = &etm->flow;
	u64 cycles = 0, run;

	for (u64 pc = flow->pc; pc < end;
	     pc += run * instruction_bytes(flow->isa, pc)) {
		run = flow->isa == VBOARD_T32 ? 1 : (end - pc + 3) / 4;
		if (etm_filter_run(etm, pc, &run) && !flow->block_traced &&
		    !is_prohibited(etm, flow->context.el))
			begin_tracing(etm, pc);
		cycles += run;
	}
	pass_time(etm, cycles);
}

/* No guest runs, so the VMID proper is zero. */
static u32 vmid(const struct etm *etm, const struct vboard_event *event)
{
	if (!(etm_reg(etm, TRCCONFIGR) & CONFIGR_VMIDOPT) ||
	    board.settings.zero_context_ids)
		return 0;
	return event->context_id_el2;
}

/* A new context ID counts from the next context synchronization. */
static void follow(struct etm *etm, const struct vboard_event *event)
{
	struct etm_flow *flow = &etm->flow;

	if (!flow->located || event->type >= VBOARD_EVENT_ISB) {
		flow->context.el = event->to_el;
		flow->context.aarch32 = event->to_isa != VBOARD_A64;
		flow->trfcr = event->trfcr;
		flow->context.id =
			board.settings.zero_context_ids ? 0 : event->context_id;
		flow->context.vmid = vmid(etm, event);
	}
	flow->pc = event->to;
	flow->isa = event->to_isa;
	flow->located = true;
}

static bool context_changed(const struct etm *etm)
{
	const struct etm_context *sent = &etm->encoder.context;

	return sent->el != etm->flow.context.el ||
	       sent->aarch32 != etm->flow.context.aarch32 ||
	       (etm_reg(etm, TRCCONFIGR) & CONFIGR_CID &&
		sent->id != etm->flow.context.id) ||
	       (etm_reg(etm, TRCCONFIGR) & CONFIGR_VMID &&
		sent->vmid != etm->flow.context.vmid);
}

static bool target_needed(struct etm *etm, const struct vboard_event *event)
{
	if (etm_reg(etm, TRCCONFIGR) & CONFIGR_RS &&
	    return_stack_follow(&etm->flow.returns, event))
		return false;
	if (event->type == VBOARD_EVENT_DIRECT)
		return etm_filter_broadcasts(etm, event->from);
	return event->type != VBOARD_EVENT_NOT_TAKEN &&
	       event->type != VBOARD_EVENT_ISB;
}

static void count_cycles(struct etm *etm)
{
	u32 cycles = MIN(etm->flow.cycles_since_count, MAX_CYCLE_COUNT);
	u32 threshold = etm_reg(etm, TRCCCCTLR);

	if (!(etm_reg(etm, TRCCONFIGR) & CONFIGR_CCI) || cycles < threshold)
		return;
	etm_put_cycle_count(etm, cycles - threshold);
	etm->flow.cycles_since_count = 0;
}

/* TRFCR_EL1.TS can put the CPU's counter in the place of CoreSight's time. */
static u64 timestamp(const struct etm *etm)
{
	if (etm->flow.trfcr & TRFCR_TS && !board.machine.counter_hz &&
	    !board.settings.zero_timestamps)
		return vboard_host_time_ns() / COUNTER_PERIOD_NS;
	return timestamp_now();
}

static void stamp_time(struct etm *etm)
{
	struct etm_flow *flow = &etm->flow;

	if (flow->timestamp_requested &&
	    flow->cycles_since_timestamp >= REQUESTED_TIMESTAMP_CYCLES)
		flow->timestamp_wanted = true;
	if (!flow->timestamp_wanted || !(etm_reg(etm, TRCCONFIGR) & CONFIGR_TS))
		return;
	etm_put_timestamp(etm, timestamp(etm));
	flow->timestamp_wanted = false;
	flow->timestamp_requested = false;
	flow->cycles_since_timestamp = 0;
}

/* Silicon gives the target even if filters hide the code there, but not TRFCR. */
static void end_traced_block(struct etm *etm, const struct vboard_event *event)
{
	bool needed = target_needed(etm, event);
	u64 target = with_isa(event->to, event->to_isa);

	if (event->type == VBOARD_EVENT_EXCEPTION)
		etm_put_exception(etm, event->exception,
				  with_isa(event->from, event->from_isa));
	else
		etm_put_atom(etm, event->type != VBOARD_EVENT_NOT_TAKEN);

	if (is_prohibited(etm, event->to_el))
		etm->flow.block_traced = false;
	else if (context_changed(etm))
		etm_put_address_and_context(etm, target);
	else if (needed)
		etm_put_address(etm, target);

	if (event->type == VBOARD_EVENT_RETURN)
		etm_put_exception_return(etm);
	if (event->type >= VBOARD_EVENT_ISB)
		etm->flow.timestamp_wanted = true;
	count_cycles(etm);
	stamp_time(etm);
}

static void report_events(struct etm *etm)
{
	if (!etm->flow.events)
		return;
	if (etm->flow.sync_wanted)
		synchronize(etm);
	etm_put_events(etm, etm->flow.events);
	etm->flow.events = 0;
}

static void drive_outputs(struct etm *etm)
{
	for (unsigned int n = 0; etm->flow.outputs >> n; n++)
		if (etm->flow.outputs & BIT(n))
			cti_raise(&etm->c, TRIGGER_EXTOUT0 + n);
	etm->flow.outputs = 0;
}

void etm_event(struct component *c, const struct vboard_event *event)
{
	struct etm *etm = to_etm(c);
	struct etm_flow *flow = &etm->flow;
	bool exception = event->type == VBOARD_EVENT_EXCEPTION;
	u64 end = event->from + (exception ? 0 : event->bytes);
	u32 stalled;

	if (!etm->running)
		return;
	recover(etm);

	/* An exception with no instruction before it goes with the last one. */
	flow->block_traced = flow->previous_traced && end == flow->pc;
	if (flow->located)
		execute_until(etm, end);
	follow(etm, event);
	if (flow->block_traced) {
		if (fifo_count_block(&etm->fifo)) {
			etm_put_waiting_atoms(etm);
			fifo_inject_overflow(&etm->fifo);
		}
		end_traced_block(etm, event);
	}
	flow->previous_traced = flow->block_traced;
	report_events(etm);
	fifo_drain(&etm->fifo, false);
	stalled = fifo_stall(&etm->fifo);
	flow->cycles_since_timestamp += stalled;
	flow->cycles_since_count += stalled;
	drive_outputs(etm);
}
