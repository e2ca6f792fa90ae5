// SPDX-License-Identifier: MIT
/*
 * Each path of calls with its own figures: as folded stacks, and for pprof. The readers of both
 * add up paths that are alike, so each input's are simply written after the last one's.
 */
#include <libdeflate.h>

#include "debug.h"
#include "export.h"
#include "output.h"
#include "profile.h"

/* Each path is spelt out, so a deep recursion would take the square of its depth. */
#define MAX_FRAMES 512
#define GZIP_LEVEL 6

/* The fields of pprof's profile.proto. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_TYPE,
};

enum {
	SAMPLE_LOCATION = 1,
	SAMPLE_VALUE,
	LOCATION_ID = 1,
	LOCATION_LINE = 4,
	LINE_FUNCTION = 1,
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_FILE = 4,
	FUNCTION_LINE,
	TYPE_NAME = 1,
	TYPE_UNIT,
};

enum {
	WIRE_NUMBER = 0,
	WIRE_BYTES = 2,
};

struct stacks {
	struct profile profile;
	FILE *out;
	enum time_unit unit;
	bool is_cut;
	/* For pprof. Each capture's symbols get IDs from @first_id on. */
	struct bytes message;
	uint64_t nr_strings;
	uint64_t first_id;
};

/* The innermost first. Returns how many there are. */
static size_t frames_of(struct stacks *stacks, const struct node *node,
			const struct symbol *frames[MAX_FRAMES])
{
	size_t count = 0;

	for (; node->function && count < MAX_FRAMES; node = node->parent)
		frames[count++] = node->function;
	if (node->function && !stacks->is_cut)
		note("paths of over %d calls lack their outermost", MAX_FRAMES);
	stacks->is_cut |= !!node->function;
	return count;
}

/* Time that cst held the program is not the program's. */
static uint64_t weigh(const struct cost *own, enum weight weight)
{
	if (weight == WEIGHT_INSTRUCTIONS)
		return own->instructions;
	return weight == WEIGHT_TIME ? own->time : cost_elapsed(own) - own->held;
}

static int check_unit(struct export_job *export, struct stacks *stacks,
		      const struct flow *flow)
{
	if (flow == &export->flow)
		stacks->unit = flow->clock.unit;
	if (stacks->unit != flow->clock.unit)
		return fail("%s counts time in %s and %s in %s, so their times do not add up",
			    export->flow.capture->path, unit_name(stacks->unit),
			    flow->capture->path, unit_name(flow->clock.unit));
	return 0;
}

static void forget_paths(struct stacks *stacks)
{
	profile_release(&stacks->profile);
	stacks->profile = (struct profile){};
}

/* The suffix is how flamegraph.pl knows an inlined function. */
static void write_frame(FILE *out, const struct symbol *function)
{
	const char *c;

	for (c = symbol_label(function); *c; c++)
		fputc(*c == ';' ? ':' : *c, out);
	if (function->inlined)
		fputs("_[i]", out);
}

static int write_folded(struct export_job *export, const struct flow *flow,
			void *context)
{
	const struct symbol *frames[MAX_FRAMES];
	struct stacks *stacks = context;
	uint64_t weight;
	size_t count;

	if (export->weight && flow->clock.unit == UNIT_INSTRUCTIONS)
		return fail("%s has no timestamps that advance, so only its instructions can be the weight",
			    flow->capture->path);
	if (export->weight && check_unit(export, stacks, flow))
		return -1;
	vec_for_each(node, &stacks->profile.paths.nodes) {
		weight = weigh(&(*node)->own, export->weight);
		for (count = weight ? frames_of(stacks, *node, frames) : 0;
		     count--;) {
			write_frame(stacks->out, frames[count]);
			if (count)
				fputc(';', stacks->out);
			else
				fprintf(stacks->out, " %" PRIu64 "\n", weight);
		}
	}
	forget_paths(stacks);
	return 0;
}

int export_folded(struct export_job *export)
{
	struct stacks stacks = {};
	struct output output;
	int ret;

	if (output_open(&output, export->path))
		return -1;
	stacks.out = output.file;
	ret = export_decode_all(export, &profile_observer, &stacks,
				write_folded);
	forget_paths(&stacks);
	return output_close(&output) ?: ret;
}

static void put_varint(struct bytes *message, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*vec_push(message) = number | 0x80;
	*vec_push(message) = number;
}

static void put_field(struct bytes *message, unsigned int field, uint64_t number)
{
	put_varint(message, field << 3 | WIRE_NUMBER);
	put_varint(message, number);
}

/* Frees @inner. */
static void put_inner(struct bytes *message, unsigned int field,
		      struct bytes *inner)
{
	put_varint(message, field << 3 | WIRE_BYTES);
	put_varint(message, inner->count);
	bytes_append(message, inner->items, inner->count);
	free(inner->items);
	*inner = (struct bytes){};
}

/* Returns its index. */
static uint64_t put_string(struct stacks *stacks, const char *text)
{
	struct bytes inner = {};

	text_add(&inner, "%s", text);
	put_inner(&stacks->message, PROFILE_STRING, &inner);
	return stacks->nr_strings++;
}

/* Returns the index of its name. */
static uint64_t put_type(struct stacks *stacks, const char *name,
			 const char *unit)
{
	uint64_t index = put_string(stacks, name);
	struct bytes type = {};

	put_field(&type, TYPE_NAME, index);
	put_field(&type, TYPE_UNIT, put_string(stacks, unit));
	put_inner(&stacks->message, PROFILE_SAMPLE_TYPE, &type);
	return index;
}

static void put_types(struct stacks *stacks)
{
	const char *unit = stacks->unit == UNIT_NS ? "nanoseconds" : "ticks";

	put_string(stacks, "");
	put_type(stacks, "calls", "count");
	put_field(&stacks->message, PROFILE_DEFAULT_TYPE,
		  put_type(stacks, "instructions", "count"));
	if (stacks->unit == UNIT_INSTRUCTIONS)
		return;
	put_type(stacks, "time", unit);
	put_type(stacks, "elapsed", unit);
}

/* Each function has one location, with the same ID. */
static void put_function(struct stacks *stacks, const struct capture *capture,
			 const struct symbol *symbol)
{
	struct bytes function = {}, location = {}, line = {};
	struct position at = debug_definition(capture, symbol);
	uint64_t id = stacks->first_id + symbol->index;

	put_field(&function, FUNCTION_ID, id);
	put_field(&function, FUNCTION_NAME,
		  put_string(stacks, symbol_label(symbol)));
	put_field(&function, FUNCTION_FILE,
		  put_string(stacks, at.file ?: symbol->image->path));
	put_field(&function, FUNCTION_LINE, at.line);
	put_inner(&stacks->message, PROFILE_FUNCTION, &function);
	put_field(&line, LINE_FUNCTION, id);
	put_field(&location, LOCATION_ID, id);
	put_inner(&location, LOCATION_LINE, &line);
	put_inner(&stacks->message, PROFILE_LOCATION, &location);
}

static void put_sample(struct stacks *stacks, const struct node *node)
{
	const struct symbol *frames[MAX_FRAMES];
	size_t i, count = frames_of(stacks, node, frames);
	struct bytes sample = {};

	for (i = 0; i < count; i++)
		put_field(&sample, SAMPLE_LOCATION,
			  stacks->first_id + frames[i]->index);
	put_field(&sample, SAMPLE_VALUE, node->calls);
	for (i = 0;
	     i <= (stacks->unit == UNIT_INSTRUCTIONS ? WEIGHT_INSTRUCTIONS :
						       WEIGHT_ELAPSED);
	     i++)
		put_field(&sample, SAMPLE_VALUE, weigh(&node->own, i));
	put_inner(&stacks->message, PROFILE_SAMPLE, &sample);
}

static int put_capture(struct export_job *export, const struct flow *flow,
		       void *context)
{
	const struct capture *capture = flow->capture;
	struct stacks *stacks = context;
	DECLARE_VEC(bool) told = {};
	char *text;

	if (check_unit(export, stacks, flow))
		return -1;
	if (!stacks->nr_strings)
		put_types(stacks);
	vec_for_each(node, &stacks->profile.paths.nodes) {
		if (!*vec_reach(&told, (*node)->function->index))
			put_function(stacks, capture, (*node)->function);
		told.items[(*node)->function->index] = true;
		put_sample(stacks, *node);
	}
	if (capture->partial)
		put_field(&stacks->message, PROFILE_COMMENT,
			  put_string(stacks, capture->partial));
	if (capture->losses.count) {
		text = format("%s has %zu losses", capture->path,
			      capture->losses.count);
		put_field(&stacks->message, PROFILE_COMMENT,
			  put_string(stacks, text));
		free(text);
	}
	stacks->first_id += told.count;
	free(told.items);
	forget_paths(stacks);
	return 0;
}

static int write_packed(const struct bytes *message, const char *path)
{
	struct libdeflate_compressor *compressor;
	struct output output;
	size_t bytes;
	void *packed;

	if (output_open(&output, path))
		return -1;
	compressor = must(libdeflate_alloc_compressor(GZIP_LEVEL));
	bytes = libdeflate_gzip_compress_bound(compressor, message->count);
	packed = must(malloc(bytes));
	fwrite(packed, 1,
	       libdeflate_gzip_compress(compressor, message->items,
					message->count, packed, bytes),
	       output.file);
	free(packed);
	libdeflate_free_compressor(compressor);
	return output_close(&output);
}

int export_pprof(struct export_job *export)
{
	struct stacks stacks = { .first_id = 1 };
	int ret = export_decode_all(export, &profile_observer, &stacks,
				    put_capture);

	if (!ret)
		ret = write_packed(&stacks.message, export->path);
	forget_paths(&stacks);
	free(stacks.message.items);
	return ret;
}
