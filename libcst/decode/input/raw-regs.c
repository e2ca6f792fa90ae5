// SPDX-License-Identifier: MIT
/*
 * A dump lacks the registers that say how its packets are formed. Some of that shows in the trace.
 * The rest is found by decoding a sample in each way, as a wrong one breaks the flow again and again.
 */
#include "raw-framing.h"
#include "readers.h"

#define ETMCR_CYCLES	   (1U << 12)
#define ETMCR_CONTEXT_ID   (3U << 14)
#define ETMCR_RETURN_STACK (1U << 29)
#define CONFIGR_CCI	   (1U << 4)
#define NR_CALLS	   16
#define TRIAL_BYTES	   (16 << 10)

/* Those of common cores, with the return stack on; see settle_return_stack(). */
static void add_usual_regs(struct source *source)
{
	static const struct {
		enum protocol protocol;
		/* The core's profile, or "" for any. */
		const char *profile;
		struct reg regs[5];
	} usual[] = {
		{ PROTOCOL_ETM4,
		  "-M",
		  { { "TRCIDR0", 0x280006e1 },
		    { "TRCIDR1", 0x4100f454 },
		    { "TRCIDR2", 4 },
		    { "TRCIDR8" },
		    { "TRCCONFIGR", 1 | CONFIGR_RS } } },
		{ PROTOCOL_ETM4,
		  "",
		  { { "TRCIDR0", 0x28000ea1 },
		    { "TRCIDR1", 0x4100f423 },
		    { "TRCIDR2", 0x488 },
		    { "TRCIDR8" },
		    { "TRCCONFIGR", 1 | CONFIGR_RS } } },
		{ PROTOCOL_ETE,
		  "",
		  { { "TRCIDR0", 0x2801cea1 },
		    { "TRCIDR1", 0x4100fff0 },
		    { "TRCIDR2", 0xd0001088 },
		    { "TRCIDR8" },
		    { "TRCCONFIGR", 1 | CONFIGR_RS } } },
		{ PROTOCOL_PTM,
		  "",
		  { { "ETMIDR", 0x411cf312 },
		    { "ETMCCER", 0x34c01ac2 },
		    { "ETMCR", ETMCR_RETURN_STACK } } },
		{ PROTOCOL_ETM3,
		  "-M",
		  { { "ETMIDR", 0x4114f242 },
		    { "ETMCCER", 0x18800 },
		    { "ETMCR" } } },
		{ PROTOCOL_ETM3,
		  "-R",
		  { { "ETMIDR", 0x4104f230 },
		    { "ETMCCER", 0x9ba },
		    { "ETMCR" } } },
		{ PROTOCOL_ETM3,
		  "",
		  { { "ETMIDR", 0x410cf250 },
		    { "ETMCCER", 0x344008f2 },
		    { "ETMCR" } } },
	};
	size_t i, j;

	for (i = 0; i < ARRAY_SIZE(usual); i++)
		if (usual[i].protocol == source->protocol &&
		    strcasestr(source->core, usual[i].profile))
			for (j = 0; j < ARRAY_SIZE(usual[i].regs) &&
				    usual[i].regs[j].name;
			     j++)
				if (!source_reg(source, usual[i].regs[j].name))
					source_add_reg(source,
						       usual[i].regs[j].name,
						       usual[i].regs[j].value);
}

static struct reg *own_reg(struct source *source, const char *name)
{
	return (struct reg *)source_reg(source, name);
}

/* After a sync comes a trace info packet, whose INFO repeats some of TRCCONFIGR. */
static uint64_t configr_shown(const struct bytes *stream)
{
	static const uint8_t info_header[13] = { [11] = 0x80, 0x01 };
	const uint8_t *found = stream->count < sizeof(info_header) + 2 ?
				       NULL :
				       memmem(stream->items, stream->count - 2,
					      info_header, sizeof(info_header));
	uint8_t info = found && (found[13] & 1) ? found[14] : 0;

	/* Cycle counts; conditional instructions; loads and stores. */
	return (info & 1 ? CONFIGR_CCI : 0) | (info >> 1 & 7) << 8 |
	       (info >> 4 & 3) << 1;
}

void raw_guess_regs(struct source *source, const struct bytes *stream)
{
	bool given = source_reg(source, "TRCCONFIGR");

	add_usual_regs(source);
	if (!given && source_reg(source, "TRCCONFIGR"))
		own_reg(source, "TRCCONFIGR")->value |= configr_shown(stream);
}

/* Each flips bits of a register. */
static const struct variation {
	const char *name;
	uint64_t bits;
	const char *meaning;
} variations[] = {
	{ "ETMCR", ETMCR_CYCLES, "cycle counts" },
	{ "ETMCR", ETMCR_CONTEXT_ID, "context IDs" },
	{ "ETMCR", ETMCR_CYCLES | ETMCR_CONTEXT_ID,
	  "cycle counts and context IDs" },
	{ "TRCIDR8", 0xff, "speculation" },
	{ "TRCIDR0", 1U << 29, "commits in its cycle counts" },
	/* From one byte to four. */
	{ "TRCIDR2", 5 << 10, "wide VMIDs" },
};

struct trial {
	bool counts_cycles;
	bool has_code;
	/* Where the next range must begin, or 0. */
	uint64_t next;
	/* Invalid packets; jumps with no branch, or to no code; and all the places reached. */
	unsigned int damage;
	unsigned int strays;
	unsigned int places;
	/* The latest calls' return addresses, and how many returns went to those. */
	uint64_t calls[NR_CALLS];
	unsigned int depth;
	bool returning;
	unsigned int predictable;
};

static void follow_calls(struct trial *trial, const struct element *range)
{
	if (trial->returning && trial->depth &&
	    trial->calls[(trial->depth - 1) % NR_CALLS] == range->address) {
		trial->predictable++;
		trial->depth--;
	}
	trial->returning = range->branch == BRANCH_RETURN ||
			   range->branch == BRANCH_INDIRECT_JUMP;
	if (range->branch == BRANCH_CALL)
		trial->calls[trial->depth++ % NR_CALLS] = range->end;
}

static void count_faults(const struct element *element, void *context)
{
	struct trial *trial = context;

	trial->places += element->type == ELEMENT_RANGE ||
			 element->type == ELEMENT_NO_CODE;
	if (element->type == ELEMENT_RANGE) {
		follow_calls(trial, element);
		trial->strays += trial->next && trial->next != element->address;
		trial->next = element->branch == BRANCH_NONE ? element->end : 0;
	} else if (element->type == ELEMENT_CYCLES) {
		trial->damage += !trial->counts_cycles;
	} else if (element->type != ELEMENT_TIMESTAMP &&
		   element->type != ELEMENT_CONTEXT) {
		trial->damage += element->type == ELEMENT_BAD_TRACE;
		trial->strays += element->type == ELEMENT_NO_CODE &&
				 trial->has_code;
		trial->next = 0;
	}
}

static struct trial try_decoding(const struct trace *trace)
{
	const struct reg *etmcr = source_reg(trace->source, "ETMCR");
	struct trial trial = { !etmcr || (etmcr->value & ETMCR_CYCLES),
			       trace->scope.kernel->mappings.count };

	opencsd_decode(trace, 0, count_faults, &trial);
	return trial;
}

/*
 * Real damage and missing code count against the right reading too, so only a far better one is
 * taken. A reading that gives up, or holds its elements back, strays little and is no better.
 */
static bool is_far_better(const struct trial *trial, const struct trial *than)
{
	if (than->damage > 2 * trial->damage + 1)
		return true;
	return trial->damage <= than->damage &&
	       than->strays > 2 * trial->strays + 1 &&
	       trial->places - trial->strays >= than->places - than->strays &&
	       trial->places > trial->strays;
}

static bool is_given(const struct capture *capture, const char *name)
{
	vec_for_each(reg, &capture->options->regs)
		if (!strcasecmp(reg->name, name))
			return true;
	return false;
}

static const struct variation *best_variation(const struct capture *capture,
					      const struct trace *trace)
{
	struct trial trial, bar = try_decoding(trace);
	const struct variation *variation, *best = NULL;
	struct reg *reg;

	for (variation = variations;
	     (bar.damage || bar.strays) &&
	     variation < variations + ARRAY_SIZE(variations);
	     variation++) {
		reg = own_reg((struct source *)trace->source, variation->name);
		if (!reg || is_given(capture, variation->name))
			continue;
		reg->value ^= variation->bits;
		trial = try_decoding(trace);
		reg->value ^= variation->bits;
		if (is_far_better(&trial, &bar)) {
			best = variation;
			bar = trial;
		}
	}
	return best;
}

/*
 * Trace made without the return stack gives every target's address, so it reads the same with the
 * stack on, and that is the guess. But where the code is not quite what ran, the stack would
 * invent returns. So it is turned off if the trace spells out the returns that it would predict.
 */
static void settle_return_stack(const struct capture *capture,
				const struct trace *trace)
{
	bool is_ptm = trace->source->protocol == PROTOCOL_PTM;
	struct reg *reg = own_reg((struct source *)trace->source,
				  is_ptm ? "ETMCR" : "TRCCONFIGR");
	uint64_t bit = is_ptm ? ETMCR_RETURN_STACK : CONFIGR_RS;
	unsigned int with_stack;

	if (!reg || is_given(capture, reg->name))
		return;
	with_stack = try_decoding(trace).predictable;
	reg->value ^= bit;
	if (2 * try_decoding(trace).predictable <= with_stack)
		reg->value ^= bit;
}

static void settle(const struct capture *capture, struct source *source,
		   const struct bytes *stream)
{
	size_t sync = find_sync(source->protocol, stream->items, stream->count);
	struct trace trace = { source, MIN(stream->count - sync, TRIAL_BYTES),
			       stream->items + sync,
			       .scope = { NULL, &capture->kernel, 0,
					  UINT64_MAX } };
	const struct variation *variation;
	struct reg *reg;

	while ((variation = best_variation(capture, &trace))) {
		reg = own_reg(source, variation->name);
		reg->value ^= variation->bits;
		note("%s has %s, so it is read with --reg %s=%#" PRIx64,
		     source->name, variation->meaning, reg->name, reg->value);
	}
	settle_return_stack(capture, &trace);
}

void raw_settle_regs(struct capture *capture)
{
	struct raw_streams streams;
	const struct bytes *stream;

	raw_split_buffer(&streams, *vec_last(&capture->buffers),
			 capture->files.items);
	vec_for_each(source, &capture->sources) {
		stream = &streams.by_id[(*source)->buffer->framing ?
						(*source)->first_trace_id :
						0];
		if ((*source)->buffer == *vec_last(&capture->buffers) &&
		    (*source)->protocol < PROTOCOL_STM && stream->count)
			settle(capture, *source, stream);
	}
	raw_streams_release(&streams);
}
