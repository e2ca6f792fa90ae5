// SPDX-License-Identifier: MIT
/*
 * Between two timestamps with nothing but traced instructions, those share the time
 * equally. Where untraced code ran too, they get only what they would take at the pace
 * of their neighbours, and the rest lies at the break. So a system call never makes the
 * code around it look slow.
 */
#include <math.h>

#include "insn.h"
#include "pace.h"

/* How much of the sums each new interval leaves. */
#define KEPT 0.875
/* One interval can raise the pace only so far; a slower one may have waited for an event. */
#define OUTLIER 8

#define A64_WFE	   0xd503205f
#define A64_WFI	   0xd503207f
#define A32_WFE	   0xe320f002
#define A32_WFI	   0xe320f003
#define WORD_BYTES 4

/* The first measure takes this many intervals, if it finds them in so many bytes. */
#define FIRST_INTERVALS 4
#define FIRST_BYTES	65536
#define STRETCH_BYTES	8192

/* How the time of an interval is shared out. */
struct shares {
	double per_instruction;
	size_t nr_breaks;
	/* What each break gets, and what the last one, or the @sleeper, gets besides. */
	uint64_t each;
	uint64_t rest;
	const struct waiter *sleeper;
	double resolution;
};

/* With nothing measured, it is one unit of time. */
static double per_instruction(const struct pace *pace)
{
	return pace->instructions > 0 ? pace->time / pace->instructions : 1;
}

static void pace_learn(struct pace *pace, uint64_t time, uint64_t instructions)
{
	double most = pace->time > 0 ? OUTLIER * per_instruction(pace) *
					       (double)instructions :
				       INFINITY;

	if (!instructions)
		return;
	pace->time = KEPT * pace->time + MIN((double)time, most);
	pace->instructions = KEPT * pace->instructions + (double)instructions;
	pace->intervals = KEPT * pace->intervals + 1;
}

struct sampler {
	const struct clock *clock;
	struct pace pace;
	/* The last timestamp, unless a break has come since. */
	uint64_t ticks;
	uint64_t instructions;
};

static void sample_element(const struct element *element, void *context)
{
	struct sampler *sampler = context;

	if (element->type == ELEMENT_RANGE) {
		sampler->instructions += element->number;
	} else if (element_is_break(element->type)) {
		sampler->ticks = 0;
	} else if (element->type == ELEMENT_TIMESTAMP) {
		if (sampler->ticks && element->number >= sampler->ticks &&
		    sampler->pace.intervals < FIRST_INTERVALS)
			pace_learn(&sampler->pace,
				   clock_time(sampler->clock, element->number) -
					   clock_time(sampler->clock,
						      sampler->ticks),
				   sampler->instructions);
		sampler->ticks = element->number;
		sampler->instructions = 0;
	}
}

struct pace pace_at_first(const struct capture *capture,
			  const struct streams *streams,
			  const struct clock *clock)
{
	struct sampler sampler = { clock };
	struct trace trace;
	size_t bytes = 0;

	vec_for_each(stretch, &streams->stretches) {
		if (bytes >= FIRST_BYTES || sampler.pace.intervals > 0)
			break;
		if (!stretch->stream || !stretch->stream->decoded ||
		    stretch->stream->source->protocol >= PROTOCOL_STM)
			continue;
		trace = stretch_synced(stretch, capture);
		trace.bytes = MIN(trace.bytes, STRETCH_BYTES);
		/* Each try has a cost of its own. */
		bytes += MAX(trace.bytes, STRETCH_BYTES / 8);
		sampler.ticks = 0;
		engine_decode_one(capture->options->engine.kind, &trace,
				  sample_element, &sampler);
	}
	return sampler.pace;
}

/* Breaks with no instruction between them are one. */
static size_t count_breaks(const struct interval *interval)
{
	bool in_break = interval->from_slice;
	const struct waiter *waiter;
	size_t count = in_break;

	if (!interval->has_break && !interval->to_slice)
		return count;
	for (waiter = interval->first; waiter < interval->end; waiter++) {
		count += waiter_is_break(waiter) && !in_break;
		in_break = !waiter->last_bytes &&
			   (in_break || waiter_is_break(waiter));
	}
	return count + (interval->to_slice && !in_break);
}

bool code_sleeps(const uint8_t *code, size_t bytes, enum isa isa)
{
	uint32_t word;
	size_t at;

	for (at = 0; at + WORD_BYTES <= bytes; at += WORD_BYTES) {
		memcpy(&word, code + at, sizeof(word));
		if (isa == ISA_A64 ? word == A64_WFI || word == A64_WFE :
				     word == A32_WFI || word == A32_WFE)
			return true;
	}
	return false;
}

static bool sleeps(struct view *view, const struct waiter *range)
{
	struct place place;

	return range->isa <= ISA_A32 &&
	       view_locate(view, range->address, &place) &&
	       code_sleeps(place.code,
			   MIN(place.bytes, range->end - range->address),
			   range->isa);
}

/* A core that waits for an interrupt or an event counts no cycles, and so sends no timestamp. A function whose ranges are joined has no such instruction. */
static const struct waiter *find_sleeper(const struct interval *interval,
					 struct view *view)
{
	const struct waiter *waiter = interval->end;

	while (waiter-- > interval->first)
		if (waiter->last_bytes && !waiter->function &&
		    sleeps(view, waiter))
			return waiter;
	return NULL;
}

/*
 * Timestamps are periodic, and one that falls due in untraced code comes right after it.
 * So of several breaks, only the last can be longer than a period.
 */
static void share_among_breaks(const struct pace *pace, struct shares *shares,
			       double spare)
{
	double unsure = pace->intervals > 0 ?
				MIN(spare, pace->time / pace->intervals) :
				spare;

	shares->each = to_integer(unsure) / shares->nr_breaks;
	shares->rest = to_integer(spare) - shares->each * shares->nr_breaks;
	if (shares->nr_breaks > 1 || !(pace->intervals > 0))
		shares->resolution += unsure;
}

static struct shares share_out(struct pace *pace,
			       const struct interval *interval, uint64_t span,
			       struct view *view)
{
	struct shares shares = { .nr_breaks = count_breaks(interval) };
	double count = (double)interval->instructions;
	double traced = MIN((double)span, per_instruction(pace) * count);

	if (!shares.nr_breaks && (double)span > OUTLIER * traced)
		shares.sleeper = find_sleeper(interval, view);
	if (shares.sleeper) {
		shares.rest = span - MIN(span, (uint64_t)to_integer(traced));
	} else if (!shares.nr_breaks && count > 0) {
		traced = (double)span;
		pace_learn(pace, span, interval->instructions);
	}
	shares.per_instruction = count > 0 ? traced / count : 0;
	shares.resolution = traced;
	if (shares.nr_breaks)
		share_among_breaks(pace, &shares, floor((double)span - traced));
	return shares;
}

static uint64_t pass_break(struct shares *shares)
{
	if (!shares->nr_breaks)
		return 0;
	return shares->each + (--shares->nr_breaks ? 0 : shares->rest);
}

/* What hand_out() does, for an interval that has nothing but ranges. */
static uint64_t hand_out_evenly(const struct interval *interval,
				const struct shares *shares, uint64_t from)
{
	const double per_instruction = shares->per_instruction;
	const float resolution = (float)shares->resolution;
	struct waiter *waiter, *end = interval->end;
	int64_t instructions = 0;
	uint64_t next, time = from;

	for (waiter = interval->first; waiter < end; waiter++, time = next) {
		instructions += waiter->number;
		next = from + (int64_t)(per_instruction * (double)instructions);
		waiter->time = time;
		waiter->duration = next - time;
		waiter->resolution = resolution;
	}
	return time;
}

static bool is_even(const struct interval *interval, const struct shares *shares)
{
	return !interval->has_other && !interval->from_slice &&
	       !shares->sleeper &&
	       shares->per_instruction * (double)interval->instructions < 0x1p62;
}

static uint64_t hand_out(const struct interval *interval, struct shares *shares,
			 uint64_t from)
{
	bool in_break = interval->from_slice;
	uint64_t time, instructions = 0;
	struct waiter *waiter;

	if (in_break)
		from += pass_break(shares);
	for (time = from, waiter = interval->first; waiter < interval->end;
	     waiter++) {
		waiter->time = time;
		waiter->resolution = (float)shares->resolution;
		if (likely(waiter->last_bytes)) {
			instructions += waiter->number;
			in_break = false;
		} else if (waiter_is_break(waiter) && !in_break) {
			from += pass_break(shares);
			in_break = true;
		}
		if (unlikely(waiter == shares->sleeper))
			from += shares->rest;
		time = from + to_integer(shares->per_instruction *
					 (double)instructions);
		waiter->duration = time - waiter->time;
	}
	return time;
}

uint64_t pace_settle(struct pace *pace, const struct interval *interval,
		     struct view *view)
{
	double usual = per_instruction(pace) * (double)interval->instructions;
	struct shares shares = { .per_instruction = per_instruction(pace),
				 .resolution = usual };
	uint64_t from = interval->from;

	if (interval->has_from && interval->has_to)
		shares = share_out(pace, interval,
				   interval->to - MIN(interval->to, from), view);
	else if (interval->has_to)
		from = interval->to -
		       MIN(interval->to, (uint64_t)to_integer(usual));
	from = is_even(interval, &shares) ?
		       hand_out_evenly(interval, &shares, from) :
		       hand_out(interval, &shares, from);
	return interval->has_to ? MAX(from, interval->to) : from;
}
