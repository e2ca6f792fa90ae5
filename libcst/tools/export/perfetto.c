// SPDX-License-Identifier: MIT
/* The Fuchsia trace format, which Perfetto opens: records of 64-bit words. */
#include "table.h"
#include "export.h"
#include "output.h"

#define FXT_MAGIC      0x0016547846040010ULL
#define NR_STRINGS     0x7fff
#define NR_THREADS     0xff
#define MAX_TEXT_BYTES 4000
#define INLINE_STRING  0x8000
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

struct writer {
	FILE *out;
	DECLARE_VEC(uint64_t) words;
	/* Who has each place in the two tables; a later one takes it over. */
	const struct symbol *strings[NR_STRINGS];
	/* For a thread, one more than the number of its lane. */
	size_t threads[NR_THREADS];
};

static void put_word(struct writer *writer, uint64_t word)
{
	*vec_push(&writer->words) = word;
}

/* Returns the reference to it. */
static uint64_t put_string(struct writer *writer, const char *text)
{
	size_t bytes = MIN(strlen(text), MAX_TEXT_BYTES);

	memcpy(vec_extend(&writer->words, howmany(bytes, 8)), text, bytes);
	return INLINE_STRING | bytes;
}

/* Writes the words so far as a record. @fields are those from bit 16 on. */
static void finish(struct writer *writer, unsigned int type, uint64_t fields)
{
	uint64_t header = type | (writer->words.count + 1) << 4 | fields << 16;

	fwrite(&header, sizeof(header), 1, writer->out);
	fwrite(writer->words.items, sizeof(header), writer->words.count,
	       writer->out);
	writer->words.count = 0;
}

static void put_argument(struct writer *writer, unsigned int type,
			 const char *name, uint64_t value)
{
	size_t start = writer->words.count;
	uint64_t reference;

	put_word(writer, 0);
	reference = put_string(writer, name);
	put_word(writer, value);
	writer->words.items[start] = type | (writer->words.count - start) << 4 |
				     reference << 16;
}

static void name_process(struct writer *writer, uint64_t pid, const char *name)
{
	put_word(writer, pid);
	finish(writer, RECORD_OBJECT,
	       OBJECT_PROCESS | put_string(writer, name) << 8);
}

static void name_thread(struct writer *writer, uint64_t pid, uint64_t tid,
			const char *name)
{
	uint64_t reference;

	put_word(writer, tid);
	reference = put_string(writer, name);
	put_argument(writer, ARGUMENT_KOID, "process", pid);
	finish(writer, RECORD_OBJECT, OBJECT_THREAD | reference << 8 | 1 << 24);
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
	struct writer *writer = flow->context;
	char *name;

	if (writer->threads[slot] != lane->number + 1) {
		writer->threads[slot] = lane->number + 1;
		name = lane_name(lane);
		name_process(writer, pid, lane->thread->name ?: "trace");
		name_thread(writer, pid, tid, name);
		free(name);
		put_word(writer, pid);
		put_word(writer, tid);
		finish(writer, RECORD_THREAD, slot + 1);
	}
	return slot + 1;
}

/* Begins the event of a call's entry or end, and returns its fields. */
static uint64_t begin_edge(struct flow *flow, const struct symbol *function,
			   uint64_t time)
{
	uint64_t bytes, slot = function->index % NR_STRINGS,
			thread = thread_reference(flow);
	struct writer *writer = flow->context;

	if (writer->strings[slot] != function) {
		writer->strings[slot] = function;
		bytes = put_string(writer, symbol_label(function)) &
			~INLINE_STRING;
		finish(writer, RECORD_STRING, (slot + 1) | bytes << 16);
	}
	put_word(writer, time);
	return thread << 8 | (slot + 1) << 32;
}

static void on_enter(struct flow *flow, struct call *call)
{
	finish(flow->context, RECORD_EVENT,
	       EVENT_BEGIN | begin_edge(flow, call->function, call->began));
}

/* Most calls are all traced instructions, and their events stay small. */
static void on_leave(struct flow *flow, struct call *call)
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

static void write_named(struct flow *flow, unsigned int kind, uint64_t time,
			const char *text)
{
	uint64_t thread = thread_reference(flow);
	struct writer *writer = flow->context;

	put_word(writer, time);
	finish(writer, RECORD_EVENT,
	       kind | thread << 8 | put_string(writer, text) << 32);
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
		if (!parts[i].time || flow->lane->leading)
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
static uint64_t begin_other(struct writer *writer, uint64_t time,
			    const char *name)
{
	put_word(writer, time);
	put_word(writer, BUS_ID);
	put_word(writer, BUS_ID);
	return put_string(writer, name);
}

static void write_losses(struct writer *writer, const struct losses *losses)
{
	char *text;

	vec_for_each(loss, losses) {
		text = loss_describe(loss);
		finish(writer, RECORD_EVENT,
		       EVENT_INSTANT | begin_other(writer, 0, text) << 32);
		free(text);
	}
}

static void write_counters(const struct bus_input *input,
			   const struct bus_row *row, void *context)
{
	uint64_t name, value,
		time = to_integer(
			MAX(row->time * (input->ticks_per_s ? 1e9 : 1), 0));
	struct writer *writer = context;
	const struct column *column;
	struct cell cell;
	double real;

	if (row->after_gap)
		finish(writer, RECORD_EVENT,
		       EVENT_INSTANT |
			       begin_other(writer, time, "gap: windows missed")
				       << 32);
	for (column = columns_of(row->record->type); column->name; column++) {
		if (!column->graph)
			continue;
		column_cell(column, input, row, 1, &cell);
		if (!cell.is_number)
			continue;
		real = strtod(cell.text, NULL);
		memcpy(&value, &real, sizeof(value));
		name = begin_other(writer, time, row->probe->info.name);
		put_argument(writer, ARGUMENT_DOUBLE, column->graph, value);
		/* The counter's ID. */
		put_word(writer, 0);
		finish(writer, RECORD_EVENT,
		       EVENT_COUNTER | 1 << 4 | name << 32);
	}
}

static int write_trace(struct export_job *export, struct writer *writer)
{
	static const struct observer observer = { .only_sums = true,
						  .element = on_element,
						  .wait = on_wait,
						  .enter = on_enter,
						  .leave = on_leave,
						  .gap = on_gap };
	const uint64_t magic = FXT_MAGIC;

	fwrite(&magic, sizeof(magic), 1, writer->out);
	put_word(writer, 1000000000);
	finish(writer, RECORD_INIT, 0);
	name_process(writer, BUS_ID, "cst");
	name_thread(writer, BUS_ID, BUS_ID, "losses");
	if (export->flow.capture) {
		export->flow.markers_suffice = true;
		if (export_decode(export, &observer, writer))
			return -1;
		write_losses(writer, &export->flow.capture->losses);
		if (export->flow.capture->partial)
			finish(writer, RECORD_EVENT,
			       EVENT_INSTANT |
				       begin_other(writer, 0,
						   export->flow.capture->partial)
					       << 32);
		if (export->flow.clock.unit != UNIT_NS)
			note("nothing tells the time, so what Perfetto shows as nanoseconds are %s",
			     unit_name(export->flow.clock.unit));
	}
	if (export->bus) {
		bus_input_run(export->bus, false, write_counters, writer);
		write_losses(writer, &export->bus->losses);
	}
	return 0;
}

int export_perfetto(struct export_job *export)
{
	struct writer *writer;
	struct output output;
	int ret;

	if (output_open(&output, export->path))
		return -1;
	writer = allocate(struct writer);
	writer->out = output.file;
	ret = write_trace(export, writer);
	free(writer->words.items);
	free(writer);
	if (ret)
		output_close(&output);
	return ret ?: output_close(&output);
}
