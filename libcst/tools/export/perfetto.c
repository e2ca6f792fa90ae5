// SPDX-License-Identifier: MIT
/* The Fuchsia trace format, which Perfetto opens: records of 64-bit words. */
#include "table.h"
#include "export.h"
#include "output.h"

#define FXT_MAGIC      0x0016547846040010ULL
#define NR_STRINGS     0x7fff
#define NR_THREADS     0xff
#define MAX_TEXT_BYTES 4000
/* About 50 MB, which Perfetto opens in seconds. */
#define MAX_SLICES    1000000
#define INLINE_STRING 0x8000
/* Above every real one: for the buses, and for trace without a thread. */
#define BUS_ID		 5000000
#define FIRST_MADE_UP_ID (BUS_ID + 1)

enum {
	RECORD_INIT = 1,
	RECORD_STRING,
	RECORD_THREAD,
	RECORD_EVENT,
	RECORD_OBJECT = 7
};
enum {
	EVENT_INSTANT,
	EVENT_COUNTER,
	EVENT_BEGIN,
	EVENT_END
};
enum {
	OBJECT_PROCESS = 1,
	OBJECT_THREAD
};
enum {
	ARGUMENT_UINT64 = 4,
	ARGUMENT_DOUBLE,
	ARGUMENT_KOID = 8
};

struct fxt {
	FILE *out;
	DECLARE_VEC(uint64_t) words;
	/* Who has each place in the two tables; a later one takes it over. */
	const struct symbol *strings[NR_STRINGS];
	/* For a thread, one more than the number of its lane. */
	size_t threads[NR_THREADS];
	/* Shorter calls and waits are left out, and counted. */
	uint64_t least;
	uint64_t nr_left_out;
};

static void put_word(struct fxt *fxt, uint64_t word)
{
	*vec_push(&fxt->words) = word;
}

/* Returns the reference to it. */
static uint64_t put_string(struct fxt *fxt, const char *text)
{
	size_t bytes = MIN(strlen(text), MAX_TEXT_BYTES);

	memcpy(vec_extend(&fxt->words, howmany(bytes, 8)), text, bytes);
	return INLINE_STRING | bytes;
}

/* Writes the words so far as a record. @fields are those from bit 16 on. */
static void finish(struct fxt *fxt, unsigned int type, uint64_t fields)
{
	uint64_t header = type | (fxt->words.count + 1) << 4 | fields << 16;

	fwrite(&header, sizeof(header), 1, fxt->out);
	fwrite(fxt->words.items, sizeof(header), fxt->words.count, fxt->out);
	fxt->words.count = 0;
}

static void put_argument(struct fxt *fxt, unsigned int type, const char *name,
			 uint64_t value)
{
	size_t start = fxt->words.count;
	uint64_t reference;

	put_word(fxt, 0);
	reference = put_string(fxt, name);
	put_word(fxt, value);
	fxt->words.items[start] = type | (fxt->words.count - start) << 4 |
				  reference << 16;
}

static void name_process(struct fxt *fxt, uint64_t pid, const char *name)
{
	put_word(fxt, pid);
	finish(fxt, RECORD_OBJECT, OBJECT_PROCESS | put_string(fxt, name) << 8);
}

static void name_thread(struct fxt *fxt, uint64_t pid, uint64_t tid,
			const char *name)
{
	uint64_t reference;

	put_word(fxt, tid);
	reference = put_string(fxt, name);
	put_argument(fxt, ARGUMENT_KOID, "process", pid);
	finish(fxt, RECORD_OBJECT, OBJECT_THREAD | reference << 8 | 1 << 24);
}

/* Calls nest only within a lane, so a coroutine has a track of its own. */
static uint64_t thread_reference(struct flow *flow)
{
	const struct lane *lane = flow->lane;
	const struct thread *thread = &lane->thread->thread;
	uint64_t pid = thread->pid ?: FIRST_MADE_UP_ID,
		 slot = lane->number % NR_THREADS;
	uint64_t tid = thread->tid && !lane->coroutine ?
			       thread->tid :
			       FIRST_MADE_UP_ID + lane->number;
	struct fxt *fxt = flow->context;
	char *name;

	if (fxt->threads[slot] != lane->number + 1) {
		fxt->threads[slot] = lane->number + 1;
		name = lane_name(lane);
		name_process(fxt, pid, lane->thread->name ?: "trace");
		name_thread(fxt, pid, tid, name);
		free(name);
		put_word(fxt, pid);
		put_word(fxt, tid);
		finish(fxt, RECORD_THREAD, slot + 1);
	}
	return slot + 1;
}

/* Begins the event of a call's entry or end, and returns its fields. */
static uint64_t begin_edge(struct flow *flow, const struct symbol *function,
			   uint64_t time)
{
	uint64_t bytes, slot = function->index % NR_STRINGS,
			thread = thread_reference(flow);
	struct fxt *fxt = flow->context;
	char *name;

	if (fxt->strings[slot] != function) {
		fxt->strings[slot] = function;
		name = format("%s%s", symbol_label(function),
			      function->inlined ? " (inlined)" : "");
		bytes = put_string(fxt, name) & ~INLINE_STRING;
		free(name);
		finish(fxt, RECORD_STRING, (slot + 1) | bytes << 16);
	}
	put_word(fxt, time);
	return thread << 8 | (slot + 1) << 32;
}

/* Whether a call is long enough shows only later. Its @serial says whether it has been begun. */
static void begin_call(struct flow *flow, struct call *call)
{
	if (!call->serial++)
		finish(flow->context, RECORD_EVENT,
		       EVENT_BEGIN |
			       begin_edge(flow, call->function, call->began));
}

/* All that lies around something is at least as long. */
static void begin_open_calls(struct flow *flow)
{
	const struct lane *lane = flow->lane;
	size_t i = lane->calls.count;

	while (i && !lane->calls.items[i - 1].serial)
		i--;
	for (; i < lane->calls.count; i++)
		begin_call(flow, &lane->calls.items[i]);
}

static bool is_long_enough(struct flow *flow, uint64_t time)
{
	struct fxt *fxt = flow->context;

	if (time < fxt->least) {
		fxt->nr_left_out++;
		return false;
	}
	begin_open_calls(flow);
	return true;
}

/* Most calls are all traced instructions, and their events stay small. */
static void end_call(struct flow *flow, struct call *call)
{
	uint64_t fields = begin_edge(flow, call->function, flow->lane->time);
	const struct cost *cost = &call->total;
	const struct {
		const char *name;
		uint64_t time;
	} parts[] = {
		{ "traced", cost->time },
		{ flow->knows_off ? "untraced" : "unseen",
		  cost->untraced + (flow->knows_off ? 0 : cost->off) },
		{ "off_cpu", cost->off },
		{ "held_by_cst", cost->held },
	};
	size_t i, count = flow->knows_off ? ARRAY_SIZE(parts) : 2;

	if (cost->time == cost_elapsed(cost))
		count = 0;
	for (i = 0; i < count; i++)
		put_argument(flow->context, ARGUMENT_UINT64, parts[i].name,
			     parts[i].time);
	finish(flow->context, RECORD_EVENT, EVENT_END | count << 4 | fields);
}

static void on_leave(struct flow *flow, struct call *call)
{
	if (!call->serial && !is_long_enough(flow, cost_elapsed(&call->total)))
		return;
	begin_call(flow, call);
	end_call(flow, call);
}

static void write_named(struct flow *flow, unsigned int kind, uint64_t time,
			const char *text)
{
	uint64_t thread = thread_reference(flow);
	struct fxt *fxt = flow->context;

	put_word(fxt, time);
	finish(fxt, RECORD_EVENT,
	       kind | thread << 8 | put_string(fxt, text) << 32);
}

/* The trace does not tell in which order the parts came. */
static void on_wait(struct flow *flow, const struct cost *wait)
{
	const struct {
		const char *name;
		uint64_t time;
	} parts[] = {
		{ flow->knows_off ? "[untraced]" : "[unseen]", wait->untraced },
		{ "[off the CPU]", wait->off - wait->held },
		{ "[held by cst]", wait->held },
	};
	uint64_t time = flow->lane->time;
	size_t i;

	for (i = 0;
	     flow->clock.unit != UNIT_INSTRUCTIONS && i < ARRAY_SIZE(parts);
	     time += parts[i++].time) {
		/* A call through a stub begins in the past, and must not cross these. */
		if (!parts[i].time || flow->lane->leading ||
		    !is_long_enough(flow, parts[i].time))
			continue;
		write_named(flow, EVENT_BEGIN, time, parts[i].name);
		write_named(flow, EVENT_END, time + parts[i].time,
			    parts[i].name);
	}
}

static void on_element(struct flow *flow, const struct element *element,
		       const struct symbol *function)
{
	char text[64];

	if (element->type != ELEMENT_STM_DATA)
		return;
	snprintf(text, sizeof(text), "marker 0x%" PRIx64 " (channel %u)",
		 element->number, element->channel);
	write_named(flow, EVENT_INSTANT, element->time, text);
}

static void on_gap(struct flow *flow, enum gap gap)
{
	if (gap != GAP_FILTERED)
		write_named(flow, EVENT_INSTANT, flow->lane->time,
			    gap_text(gap));
}

/* Begins an event that has its thread in it. Returns the reference to its name. */
static uint64_t begin_other(struct fxt *fxt, uint64_t time, const char *name)
{
	put_word(fxt, time);
	put_word(fxt, BUS_ID);
	put_word(fxt, BUS_ID);
	return put_string(fxt, name);
}

static void write_losses(struct fxt *fxt, const struct losses *losses)
{
	char *text;

	vec_for_each(loss, losses) {
		text = loss_describe(loss);
		finish(fxt, RECORD_EVENT,
		       EVENT_INSTANT | begin_other(fxt, 0, text) << 32);
		free(text);
	}
}

static void write_counters(const struct bus_input *input,
			   const struct bus_row *row, void *context)
{
	uint64_t name, value,
		time = to_integer(
			MAX(row->time * (input->ticks_per_s ? 1e9 : 1), 0));
	struct fxt *fxt = context;
	const struct column *column;
	struct cell cell;
	double real;

	if (row->after_gap)
		finish(fxt, RECORD_EVENT,
		       EVENT_INSTANT |
			       begin_other(fxt, time, "gap: windows missed")
				       << 32);
	for (column = columns_of(row->record->type); column->name; column++) {
		if (!column->graph)
			continue;
		column_cell(column, input, row, 1, &cell);
		if (!cell.is_number)
			continue;
		real = strtod(cell.text, NULL);
		memcpy(&value, &real, sizeof(value));
		name = begin_other(fxt, time, row->probe->info.name);
		put_argument(fxt, ARGUMENT_DOUBLE, column->graph, value);
		/* The counter's ID. */
		put_word(fxt, 0);
		finish(fxt, RECORD_EVENT, EVENT_COUNTER | 1 << 4 | name << 32);
	}
}

/* By the number of bits in their lengths. */
struct census {
	uint64_t slices[65];
};

static void count_slice(struct flow *flow, uint64_t time)
{
	struct census *census = flow->context;

	census->slices[time ? 64 - __builtin_clzll(time) : 0]++;
}

static void count_call(struct flow *flow, struct call *call)
{
	count_slice(flow, cost_elapsed(&call->total));
}

static void count_wait(struct flow *flow, const struct cost *wait)
{
	count_slice(flow, cost_elapsed(wait));
}

/* A pass of its own finds the unit of time, and the least length that leaves few enough slices. */
static int find_least(struct export_job *export, struct fxt *fxt)
{
	static const struct observer observer = { .only_sums = true,
						  .shows_inlined = true,
						  .leave = count_call,
						  .wait = count_wait };
	const char *given = export->least_duration;
	struct capture *capture = export->flow.capture;
	size_t bits = 64, nr_losses = capture->losses.count;
	struct census census = {};
	struct flow scout = { capture, export->flow.selection, &observer,
			      &census, .abandoned = given };
	int ret = flow_run(&scout);
	uint64_t sum = 0;

	while (bits && (sum += census.slices[bits]) <= MAX_SLICES)
		bits--;
	if (bits || sum + census.slices[0] > MAX_SLICES)
		fxt->least = UINT64_C(1) << MIN(bits, 63);
	if (!ret)
		ret = flow_read_time(&scout, given, &fxt->least);
	flow_release(&scout);
	capture->losses.count = nr_losses;
	return ret;
}

static void tell_left_out(const struct export_job *export, struct fxt *fxt)
{
	char *text;

	if (!fxt->nr_left_out)
		return;
	text = format("%" PRIu64 " calls and waits of under %" PRIu64
		      " %s are left out",
		      fxt->nr_left_out, fxt->least,
		      unit_name(export->flow.clock.unit));
	finish(fxt, RECORD_EVENT,
	       EVENT_INSTANT | begin_other(fxt, 0, text) << 32);
	note("%s; --min-duration sets that, and --from, --to or --call take a part",
	     text);
	free(text);
}

static int write_trace(struct export_job *export, struct fxt *fxt)
{
	static const struct observer observer = { .only_sums = true,
						  .element = on_element,
						  .wait = on_wait,
						  .shows_inlined = true,
						  .leave = on_leave,
						  .gap = on_gap };
	const uint64_t magic = FXT_MAGIC;

	fwrite(&magic, sizeof(magic), 1, fxt->out);
	put_word(fxt, 1000000000);
	finish(fxt, RECORD_INIT, 0);
	name_process(fxt, BUS_ID, "cst");
	name_thread(fxt, BUS_ID, BUS_ID, "losses");
	if (export->flow.capture) {
		export->flow.markers_suffice = true;
		if (find_least(export, fxt) ||
		    export_decode(export, &observer, fxt))
			return -1;
		tell_left_out(export, fxt);
		write_losses(fxt, &export->flow.capture->losses);
		if (export->flow.capture->partial)
			finish(fxt, RECORD_EVENT,
			       EVENT_INSTANT |
				       begin_other(fxt, 0,
						   export->flow.capture->partial)
					       << 32);
		if (export->flow.clock.unit != UNIT_NS)
			note("nothing tells the time, so what Perfetto shows as nanoseconds are %s",
			     unit_name(export->flow.clock.unit));
	}
	if (export->bus) {
		bus_input_run(export->bus, false, write_counters, fxt);
		write_losses(fxt, &export->bus->losses);
	}
	return 0;
}

int export_perfetto(struct export_job *export)
{
	struct fxt *fxt;
	struct output output;
	int ret;

	if (output_open(&output, export->path))
		return -1;
	fxt = allocate(struct fxt);
	fxt->out = output.file;
	ret = write_trace(export, fxt);
	free(fxt->words.items);
	free(fxt);
	if (ret)
		output_close(&output);
	return ret ?: output_close(&output);
}
