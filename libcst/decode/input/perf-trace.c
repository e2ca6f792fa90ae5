// SPDX-License-Identifier: MIT
/*
 * The trace in a perf.data. An AUXTRACE record holds bytes of one of the kernel's
 * buffers; AUX records cut those into the runs of the hardware, and name their threads.
 */
#include "engine.h"
#include "perf-data.h"

#define RECORD_HARDWARE_ID 21
#define DEVARCH_VERSION	   0xf000
#define DEVARCH_ETE	   0x5000
#define ETMIDR_PTM	   0x100
#define MAX_CPUS	   4096
#define MAX_SOURCES	   65536
#define NOBODY		   UINT32_MAX

struct metadata {
	uint64_t magic;
	int cpu;
	uint64_t regs[8];
};

struct queue {
	uint32_t index;
	struct buffer *buffer;
};

struct reader {
	const struct perf_file *perf;
	DECLARE_VEC(struct metadata) cpus;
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
static bool read_metadata(struct reader *reader,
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
static void read_hardware_id(struct reader *reader,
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
static struct buffer *buffer_of(struct reader *reader,
				const struct perf_auxtrace *aux, bool framed)
{
	struct capture *capture = reader->perf->capture;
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

static void add_piece(struct reader *reader, const struct perf_auxtrace *aux,
		      struct piece piece, uint64_t flags)
{
	bool framed = !(flags & AUX_FLAG_UNFRAMED) &&
		      find_sync(PROTOCOL_ETM4, piece.data, piece.bytes);
	struct buffer *buffer = buffer_of(reader, aux, framed);

	piece.cut = flags & (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_OVERWRITE |
			     PERF_AUX_FLAG_PARTIAL);
	if (piece.cut)
		*vec_push(&reader->perf->capture->losses) = (struct loss){
			LOSS_WRAP,	CST_AMOUNT_UNKNOWN,
			buffer->name,	-1,
			piece.position, piece.slice ? piece.slice->is.tid : 0
		};
	*vec_push(&buffer->pieces) = piece;
}

/* A buffer is a CPU's or a thread's; in a file that cst wrote, both. */
static bool is_of(const struct perf_record *run, const struct perf_auxtrace *aux)
{
	bool any_thread = aux->cpu != NOBODY && run->origin.time_ns;

	return run->header.type == PERF_RECORD_AUX &&
	       (aux->cpu == NOBODY || run->origin.cpu == aux->cpu) &&
	       (any_thread || aux->tid == NOBODY || run->origin.tid == aux->tid);
}

static void read_auxtrace(struct reader *reader,
			  const struct perf_record *record)
{
	struct capture *capture = reader->perf->capture;
	struct perf_auxtrace aux = {};
	uint64_t offset, bytes, flags;
	bool found = false;

	memcpy(&aux.bytes, record->body,
	       MIN(record->bytes, sizeof(aux) - sizeof(aux.header)));
	vec_for_each(run, &reader->perf->records) {
		if (!is_of(run, &aux))
			continue;
		bytes = perf_field(run, 8, 8);
		flags = perf_field(run, 16, 8);
		/* In a snapshot, the record tells where the run ends. */
		if (flags & PERF_AUX_FLAG_OVERWRITE)
			bytes = MIN(bytes, record->trace.bytes);
		offset = perf_field(run, 0, 8) -
			 (flags & PERF_AUX_FLAG_OVERWRITE ? bytes : 0) -
			 aux.offset;
		if (!bytes || offset >= record->trace.bytes)
			continue;
		found = true;
		add_piece(reader, &aux,
			  (struct piece){
				  record->trace.data + offset,
				  MIN(bytes, record->trace.bytes - offset),
				  aux.offset + offset,
				  slice_of(capture, &run->origin) },
			  flags);
	}
	if (!found && record->trace.bytes)
		add_piece(reader, &aux,
			  (struct piece){ record->trace.data,
					  record->trace.bytes, aux.offset },
			  0);
}

static int read_all(struct reader *reader)
{
	const struct perf_file *perf = reader->perf;
	const char *path = perf->capture->path;
	uint64_t announced = 0;

	vec_for_each(record, &perf->records) {
		if (record->header.type == RECORD_AUXTRACE_INFO &&
		    perf_field(record, 0, 4) == AUXTRACE_CS_ETM &&
		    !read_metadata(reader, record))
			return fail("%s: the description of its trace units is damaged, or of an unknown kind",
				    path);
		if (record->header.type == RECORD_HARDWARE_ID)
			read_hardware_id(reader, record);
		if (record->header.type == PERF_RECORD_AUX)
			announced += perf_field(record, 8, 8);
	}
	if (!reader->cpus.count)
		return fail("%s has no CoreSight trace; that takes \"perf record -e cs_etm//\"",
			    path);
	vec_for_each(record, &perf->records) {
		if (record->header.type == RECORD_AUXTRACE)
			read_auxtrace(reader, record);
		if (reader->queues.count * reader->cpus.count > MAX_SOURCES)
			return fail("%s: the limit for its buffers times its CPUs is %d",
				    path, MAX_SOURCES);
	}
	if (!reader->queues.count && announced)
		*vec_push(&perf->capture->losses) =
			(struct loss){ LOSS_NOT_SAVED, announced,
				       .trace_id = -1 };
	return 0;
}

int perf_read_trace(const struct perf_file *perf)
{
	struct reader reader = { perf };
	int ret = read_all(&reader);

	release(reader.cpus.items);
	release(reader.queues.items);
	return ret;
}
