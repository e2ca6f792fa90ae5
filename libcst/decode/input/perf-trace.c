// SPDX-License-Identifier: MIT
/*
 * The trace in a perf.data. An AUXTRACE record holds bytes of one of the kernel's
 * buffers; AUX records cut those into the runs of the hardware, and name their threads.
 */
#include "engine.h"
#include "perf-data.h"

#define DEVARCH_VERSION	 0xf000
#define DEVARCH_ETE	 0x5000
#define ETMIDR_PTM	 0x100
#define MAX_CPUS	 4096
#define MAX_SOURCES	 65536
#define CHUNKS_IN_MEMORY 64
#define NOBODY		 UINT32_MAX

struct metadata {
	uint64_t magic;
	int cpu;
	uint64_t regs[8];
};

struct queue {
	uint32_t index;
	struct buffer *buffer;
};

/* Of an AUX record. */
struct hardware_run {
	uint64_t offset;
	uint64_t bytes;
	uint64_t flags;
	struct perf_origin origin;
	size_t number;
};

/* Of an AUXTRACE record. */
struct chunk {
	struct perf_auxtrace aux;
	struct mapped trace;
};

struct perf_trace {
	struct capture *capture;
	DECLARE_VEC(struct metadata) cpus;
	bool has_bad_metadata;
	DECLARE_VEC(struct hardware_run) runs;
	DECLARE_VEC(struct chunk) chunks;
	DECLARE_VEC(struct queue) queues;
};

const char *const *perf_metadata_regs(uint64_t magic)
{
	static const char *const etm3[] = { "ETMCR", "ETMTRACEIDR", "ETMCCER",
					    "ETMIDR", NULL };
	static const char *const etm4[] = { "TRCCONFIGR",    "TRCTRACEIDR",
					    "TRCIDR0",	     "TRCIDR1",
					    "TRCIDR2",	     "TRCIDR8",
					    "TRCAUTHSTATUS", NULL };
	static const char *const ete[] = {
		"TRCCONFIGR",	 "TRCTRACEIDR", "TRCIDR0",
		"TRCIDR1",	 "TRCIDR2",	"TRCIDR8",
		"TRCAUTHSTATUS", "TRCDEVARCH",	NULL
	};

	if (magic == MAGIC_ETM3)
		return etm3;
	return magic == MAGIC_ETM4 ? etm4 : magic == MAGIC_ETE ? ete : NULL;
}

/* From version 1 on, each CPU says how many registers it has. */
static bool read_metadata(struct perf_trace *reader,
			  const struct perf_record *record)
{
	uint64_t version = perf_field(record, 8, 8),
		 nr_cpus = perf_field(record, 16, 4), i, count;
	const char *const *names;
	struct metadata *cpu;
	size_t at = 32;

	while (nr_cpus-- && reader->cpus.count < MAX_CPUS) {
		names = perf_metadata_regs(perf_field(record, at, 8));
		if (!names)
			return false;
		cpu = vec_push(&reader->cpus);
		cpu->magic = perf_field(record, at, 8);
		cpu->cpu = (int)perf_field(record, at + 8, 2);
		count = perf_field(record, at + 16, 2);
		at += version ? 24 : 16;
		for (i = 0; names[i]; i++)
			cpu->regs[i] = perf_field(record, at + 8 * i, 8);
		at += 8 * (version ? count : i);
	}
	return reader->cpus.count;
}

/* Since Linux 6.4 the driver chooses the trace IDs, and reports them. */
static void read_hardware_id(struct perf_trace *reader,
			     const struct perf_record *record)
{
	vec_for_each(cpu, &reader->cpus)
		if ((uint32_t)cpu->cpu == record->origin.cpu)
			cpu->regs[1] = perf_field(record, 0, 1);
}

static enum protocol protocol_of(const struct metadata *cpu)
{
	if (cpu->magic == MAGIC_ETM3)
		return cpu->regs[3] & ETMIDR_PTM ? PROTOCOL_PTM : PROTOCOL_ETM3;
	return (cpu->regs[7] & DEVARCH_VERSION) == DEVARCH_ETE ? PROTOCOL_ETE :
								 PROTOCOL_ETM4;
}

static void add_source(struct capture *capture, const struct metadata *cpu,
		       const struct buffer *buffer)
{
	const char *const *names = perf_metadata_regs(cpu->magic);
	char *name = format("etm%d", cpu->cpu);
	struct source *source = capture_add_source(capture, name);
	size_t i;

	release(name);
	source->buffer = buffer;
	source->protocol = protocol_of(cpu);
	source->core =
		copy_text(cpu->magic == MAGIC_ETM3 ? "ARMv7-A" : "ARM-AA64");
	source->cpu = cpu->cpu;
	source->first_trace_id = cpu->regs[1] & 0x7f;
	for (i = 0; names[i]; i++)
		source_add_reg(source, names[i], cpu->regs[i]);
	/* As good as any for trace whose thread is not known. */
	source->space = capture->spaces.count ? *vec_last(&capture->spaces) :
						NULL;
}

/* A shared sink has the trace of any CPU; a CPU's own has no frames. */
static struct buffer *buffer_of(struct perf_trace *reader,
				const struct perf_auxtrace *aux, bool framed)
{
	struct capture *capture = reader->capture;
	struct buffer *buffer;
	char *name;

	vec_for_each(queue, &reader->queues)
		if (queue->index == aux->index)
			return queue->buffer;
	name = format("AUX_%zu", reader->queues.count);
	buffer = capture_add_buffer(capture, name);
	release(name);
	buffer->framing = framed ? FRAMING_MEMORY : FRAMING_NONE;
	buffer->pieces_stand_alone = true;
	*vec_push(&reader->queues) = (struct queue){ aux->index, buffer };
	vec_for_each(cpu, &reader->cpus)
		if (framed || aux->cpu == NOBODY ||
		    (uint32_t)cpu->cpu == aux->cpu)
			add_source(capture, cpu, buffer);
	return buffer;
}

static const struct slice *slice_of(struct capture *capture,
				    const struct perf_origin *origin)
{
	struct slice *slice;

	if (origin->tid == NOBODY)
		return NULL;
	slice = allocate(struct slice);
	slice->is.pid = origin->pid;
	slice->is.tid = origin->tid;
	/* The record is written as the run ends, when all its code is mapped. */
	slice->begin_ns = origin->time_ns ?: UINT64_MAX;
	slice->end_ns = slice->begin_ns;
	*vec_push(&capture->loose_slices) = slice;
	return slice;
}

static void add_loss(struct perf_trace *reader, enum loss_kind kind,
		     const struct buffer *buffer, const struct piece *piece,
		     uint64_t position)
{
	*vec_push(&reader->capture->losses) = (struct loss){
		kind,	      CST_AMOUNT_UNKNOWN,
		buffer->name, -1,
		position,     piece->slice ? piece->slice->is.tid : 0
	};
}

/*
 * A shared sink that fills loses the beginning of a run. A TRBE stops instead, so what it loses
 * comes after the run.
 */
static void add_piece(struct perf_trace *reader, const struct perf_auxtrace *aux,
		      struct piece piece, uint64_t flags)
{
	bool framed = !(flags & AUX_FLAG_UNFRAMED) &&
		      find_sync(PROTOCOL_ETM4, piece.data,
				MIN(piece.bytes, SYNC_BYTES));
	struct buffer *buffer = buffer_of(reader, aux, framed);
	bool stopped = buffer->framing == FRAMING_NONE &&
		       (flags & PERF_AUX_FLAG_TRUNCATED);

	piece.cut_after = stopped || (flags & AUX_FLAG_COLLISION);
	piece.cut =
		(!stopped && (flags & PERF_AUX_FLAG_TRUNCATED)) ||
		(flags & (PERF_AUX_FLAG_OVERWRITE | PERF_AUX_FLAG_PARTIAL)) ||
		(framed && piece.bytes >= FRAME_BYTES &&
		 !memcmp(piece.data, WRAP_MARK, FRAME_BYTES));
	if (piece.cut)
		add_loss(reader, LOSS_WRAP, buffer, &piece, piece.position);
	if (piece.cut_after)
		add_loss(reader, LOSS_COLLISION, buffer, &piece,
			 piece.position + piece.bytes);
	*vec_push(&buffer->pieces) = piece;
}

/* A buffer is a CPU's or a thread's; in a file that cst wrote, both. */
static bool is_of(const struct hardware_run *run,
		  const struct perf_auxtrace *aux)
{
	bool any_thread = aux->cpu != NOBODY && run->origin.time_ns;

	return (aux->cpu == NOBODY || run->origin.cpu == aux->cpu) &&
	       (any_thread || aux->tid == NOBODY || run->origin.tid == aux->tid);
}

/* Returns whether @run lies in @chunk. In a snapshot, its record tells where it ends. */
static bool take_run(struct perf_trace *reader, const struct chunk *chunk,
		     const struct hardware_run *run)
{
	bool overwrites = run->flags & PERF_AUX_FLAG_OVERWRITE;
	uint64_t bytes = overwrites ? MIN(run->bytes, chunk->trace.bytes) :
				      run->bytes;
	uint64_t offset =
		run->offset - (overwrites ? bytes : 0) - chunk->aux.offset;

	if (!is_of(run, &chunk->aux) || offset >= chunk->trace.bytes)
		return false;
	add_piece(reader, &chunk->aux,
		  (struct piece){ chunk->trace.data + offset,
				  MIN(bytes, chunk->trace.bytes - offset),
				  chunk->aux.offset + offset,
				  slice_of(reader->capture, &run->origin) },
		  run->flags);
	return true;
}

static void read_chunk(struct perf_trace *reader, const struct chunk *chunk)
{
	size_t i =
		vec_search(run, &reader->runs, run->offset < chunk->aux.offset);
	bool found = false;

	for (; i < reader->runs.count &&
	       (reader->runs.items[i].offset - chunk->aux.offset) / 2 <
		       chunk->trace.bytes;
	     i++)
		found |= take_run(reader, chunk, &reader->runs.items[i]);
	if (!found)
		add_piece(reader, &chunk->aux,
			  (struct piece){ chunk->trace.data, chunk->trace.bytes,
					  chunk->aux.offset },
			  0);
}

struct perf_trace *perf_trace_new(struct capture *capture)
{
	struct perf_trace *reader = allocate(struct perf_trace);

	reader->capture = capture;
	return reader;
}

/* A TRBE that finds no room at all reports a run of no bytes. */
static void read_run(struct perf_trace *reader, const struct perf_record *record)
{
	struct hardware_run run = { perf_field(record, 0, 8),
				    perf_field(record, 8, 8),
				    perf_field(record, 16, 8), record->origin,
				    reader->runs.count };

	if (run.bytes)
		*vec_push(&reader->runs) = run;
	else if (run.flags & (PERF_AUX_FLAG_TRUNCATED | AUX_FLAG_COLLISION))
		*vec_push(&reader->capture->losses) = (struct loss){
			LOSS_COLLISION,
			CST_AMOUNT_UNKNOWN,
			"the AUX buffer",
			-1,
			run.offset,
			run.origin.tid == NOBODY ? 0 : run.origin.tid
		};
}

void perf_trace_take(struct perf_trace *reader, const struct perf_record *record)
{
	struct chunk *chunk;

	if (record->header.type == RECORD_AUXTRACE_INFO &&
	    perf_field(record, 0, 4) == AUXTRACE_CS_ETM)
		reader->has_bad_metadata |= !read_metadata(reader, record);
	if (record->header.type == RECORD_HARDWARE_ID)
		read_hardware_id(reader, record);
	if (record->header.type == PERF_RECORD_AUX)
		read_run(reader, record);
	if (record->header.type != RECORD_AUXTRACE || !record->trace.bytes)
		return;
	chunk = vec_push(&reader->chunks);
	memcpy(&chunk->aux.bytes, record->body,
	       MIN(record->bytes,
		   sizeof(chunk->aux) - sizeof(chunk->aux.header)));
	chunk->trace = record->trace;
}

static int compare_runs(const void *a, const void *b)
{
	const struct hardware_run *left = a, *right = b;

	return COMPARE(left->offset, right->offset) ?:
		       COMPARE(left->number, right->number);
}

int perf_trace_finish(struct perf_trace *reader)
{
	struct capture *capture = reader->capture;
	uint64_t announced = 0;

	if (reader->has_bad_metadata)
		return fail("%s: the description of its trace units is damaged, or of an unknown kind",
			    capture->path);
	if (!reader->cpus.count)
		return fail("%s has no CoreSight trace; that takes \"perf record -e cs_etm//\"",
			    capture->path);
	vec_sort(&reader->runs, compare_runs);
	vec_for_each(chunk, &reader->chunks) {
		read_chunk(reader, chunk);
		/* The kernel maps many pages around each one that is looked at. */
		if (!((chunk - reader->chunks.items + 1) % CHUNKS_IN_MEMORY))
			forget_pages(capture->files.items);
		if (reader->queues.count * reader->cpus.count > MAX_SOURCES)
			return fail("%s: the limit for its buffers times its CPUs is %d",
				    capture->path, MAX_SOURCES);
	}
	vec_for_each(run, &reader->runs)
		announced += run->bytes;
	if (!reader->queues.count && announced)
		*vec_push(&capture->losses) = (struct loss){ LOSS_NOT_SAVED,
							     announced,
							     .trace_id = -1 };
	return 0;
}

void perf_trace_free(struct perf_trace *reader)
{
	release(reader->cpus.items);
	release(reader->runs.items);
	release(reader->chunks.items);
	release(reader->queues.items);
	release(reader);
}
