/* SPDX-License-Identifier: MIT */
/* A capture in memory, whichever kind of input it came from. */
#ifndef CST_CAPTURE_H
#define CST_CAPTURE_H

#include "cstfile.h"
#include "loss.h"
#include "space.h"
#include "protocol.h"

#define NR_TRACE_IDS 0x80
#define FRAME_BYTES  16
/* A frame of syncs, which Linux's drivers write over the oldest of a buffer that has wrapped. */
#define WRAP_MARK \
	"\xff\xff\xff\x7f\xff\xff\xff\x7f\xff\xff\xff\x7f\xff\xff\xff\x7f"

enum framing {
	FRAMING_NONE,
	FRAMING_MEMORY,
	FRAMING_PORT,
};

struct piece {
	const uint8_t *data;
	size_t bytes;
	uint64_t position;
	/* From perf.data, where each piece stands alone: its thread, or NULL. */
	const struct slice *slice;
	/* Whether trace is missing before it, and after it. */
	bool cut;
	bool cut_after;
};

/* A position at which the sink was stopped. No slice lies across it. */
struct seam {
	uint64_t position;
	/* Whether what follows has lost its beginning. */
	bool wrapped;
};

/* What one sink delivered. Where positions skip, the file has a hole. */
struct buffer {
	char *name;
	enum framing framing;
	DECLARE_VEC(struct piece) pieces;
	/* In order. */
	DECLARE_VEC(struct seam) seams;
	bool beginning_lost;
	bool end_lost;
	bool pieces_stand_alone;
};

struct reg {
	char *name;
	uint64_t value;
};

/* See &struct excerpt_header. */
struct excerpt {
	uint32_t flags;
	/* In order. */
	DECLARE_VEC(struct excerpt_entry) entries;
	bool has_bytes;
};

/* The time for which a source traced one thread; see <linux/cst_ring.h>. */
struct slice {
	struct cst_record_slice is;
	uint64_t begin_ns;
	uint64_t end_ns;
	/* NULL unless the thread changed its code in it: see split.h. */
	struct split *split;
	/* NULL unless the capture has only a part of it. */
	struct excerpt *excerpt;
};

static inline bool excerpt_has(const struct excerpt *excerpt,
			       const struct excerpt_entry *wanted)
{
	size_t i = vec_search(entry, &excerpt->entries,
			      entry->offset < wanted->offset ||
				      (entry->offset == wanted->offset &&
				       entry->ordinal < wanted->ordinal));

	return i < excerpt->entries.count &&
	       !memcmp(&excerpt->entries.items[i], wanted, sizeof(*wanted));
}

/* At a seam from @first to @last, the source had used @number slices. */
struct bound {
	uint64_t first;
	uint64_t last;
	uint64_t number;
};

struct source {
	char *name;
	enum protocol protocol;
	/* As in a snapshot: "Cortex-A53", "ARMv8-A". */
	char *core;
	int cpu;
	const struct buffer *buffer;
	unsigned int first_trace_id;
	unsigned int nr_trace_ids;
	DECLARE_VEC(struct reg) regs;
	/* For trace that belongs to no slice; may be NULL. */
	const struct space *space;
	/* In order, with those missing that the recorder did not get. */
	DECLARE_VEC(struct slice) slices;
	/* Those with CST_SLICE_HELD, which have no number and no trace. */
	DECLARE_VEC(struct slice) held;
	/* In order. */
	DECLARE_VEC(struct bound) bounds;
	/* The next number and the first position for it; and whether that is the end. */
	uint64_t nr_slices;
	uint64_t next_position;
	bool closed;
	/* If it is set, OpenCSD runs in that process. */
	struct helper *helper;
};

enum engine_kind {
	ENGINE_AUTO,
	ENGINE_OWN,
	ENGINE_OPENCSD,
};

struct engine_options {
	enum engine_kind kind;
	/* 0 for one on each CPU. */
	unsigned int threads;
};

/* What the user says beyond an input: of a raw dump, and of where code is. */
struct input_options {
	const char *trace;
	enum protocol protocol;
	/* One more than the index in framing_names, or 0 to find it out. */
	unsigned int framing;
	/* One more than the number of bytes before the first frame, or 0 to find it out. */
	size_t skip;
	/* 0 for every ID that has a sync point. */
	unsigned int trace_id;
	bool has_id;
	const char *core;
	DECLARE_VEC(struct reg) regs;
	/* FILE or FILE@ADDRESS */
	DECLARE_VEC(const char *) images;
	DECLARE_VEC(const char *) sysroots;
	/* Where source files are, if not where they were compiled. */
	DECLARE_VEC(const char *) sources;
	/* Of the timestamps, for an input that does not tell it; or 0. */
	uint64_t timestamp_hz;
	/* Of a flight recorder's, counted from 1; or 0 for all. */
	unsigned int snapshot;
	/* Whether any loss is a failure. */
	bool strict;
	/* Whether an index is not to be kept in the user's cache; see seek.h. */
	bool forgets_index;
	struct engine_options engine;
	/* If it is set, OpenCSD runs in that process. */
	struct helper *helper;
};

struct thread_name {
	uint32_t tid;
	uint32_t pid;
};

/* Code that a process could write to, with what it held at each end of that time, or NULL. */
struct rewrite {
	struct space *space;
	uint64_t start;
	uint64_t bytes;
	uint64_t from_ns;
	uint64_t to_ns;
	const uint8_t *before;
	const uint8_t *after;
};

struct absence_record {
	struct cst_record_absence is;
	uint64_t time_ns;
};

struct absence_records {
	struct absence_record *items;
	size_t count;
	size_t room;
};

struct capture {
	const char *path;
	const struct input_options *options;
	DECLARE_VEC(struct buffer *) buffers;
	DECLARE_VEC(struct source *) sources;
	DECLARE_VEC(struct image *) images;
	/* In order of time. */
	DECLARE_VEC(struct space *) spaces;
	/* The last of each process, as a tree for tsearch(). */
	void *latest_spaces;
	/* With the images that the user supplied, which every process has too. */
	struct space kernel;
	/* For the trace of no known process, where a source's @space points to it. */
	struct space anyone;
	/* Until rewrites_resolve() has made patches and splits of them. */
	DECLARE_VEC(struct rewrite) rewrites;
	DECLARE_VEC(struct split *) splits;
	/* If there are any, context IDs in the trace name these threads. In order of ID. */
	DECLARE_VEC(struct thread_name) threads;
	DECLARE_VEC(struct slice *) loose_slices;
	size_t nr_symbols;
	/* The last of those, which are made as debug information is read. */
	DECLARE_VEC(const struct symbol *) inlined;
	struct losses losses;
	/* How often decoding has met code that it does not know. */
	uint64_t nr_absences;
	/* With --function, its names. Their symbols are roots. */
	char *function;
	/* Format 1 has the entry instead, and whether hardware stopped at each return. */
	uint64_t function_address;
	bool function_has_stops;
	/* Whether the images' marks of --range, and of --exclude, apply. */
	bool has_ranges;
	bool has_excludes;
	bool has_start_stop;
	bool strobed;
	/* It is a raw dump, whose registers are guessed. */
	bool is_bare;
	/* NULL, or a sentence: the recording was made to leave code or time out. */
	char *partial;
	/* By thread, and then in order of time. */
	struct absence_records absences;
	DECLARE_VEC(struct mapped) files;
	/* Made on demand: without inlined functions, and with them; and how to free those. */
	struct index *indexes[2];
	void (*free_index)(struct index *index);
	/* From a .cst: its format, its session chunk, and its chunks of records. */
	unsigned int version;
	json_object *session;
	DECLARE_VEC(struct piece) records;
	/* Patches point into these. */
	DECLARE_VEC(struct task_event) task_events;
};

/* Once it is decoded: fails, saying why, if the user allows no loss and it has one. */
int capture_check_strict(const struct capture *capture);
/* The same, whatever its options. Code with no image counts too. */
int capture_forbid_losses(const struct capture *capture);
void capture_free(struct capture *capture);

void capture_visit_records(const struct capture *capture,
			   void (*fn)(const struct cst_record *record,
				      void *context),
			   void *context);

/* Letter case does not matter. Returns NULL if the capture lacks it. */
const struct reg *source_reg(const struct source *source, const char *name);
/* Under a kernel at EL2, an ETMv4 or an ETE gives the thread's ID as the VMID. */
bool source_has_thread_in_vmid(const struct source *source);
/* Whether any source was told to make its core wait rather than overflow. */
bool capture_stalls(const struct capture *capture);
/* Whether each slice is of one task, even where its thread is 0. */
bool capture_names_threads(const struct capture *capture);
/* The space of process @pid at a time, or NULL. */
struct space *capture_space(const struct capture *capture, uint32_t pid,
			    uint64_t time_ns);
/* If a context ID names a thread, gives @view its process. Returns that thread, or NULL. */
const struct thread_name *capture_enter_thread(const struct capture *capture,
					       uint64_t context_id,
					       struct view *view);

/* Whether it has the records of bus probes. */
bool capture_has_bus(const struct capture *capture);

/* For the readers. The capture owns what these return, and @image. */
struct buffer *capture_add_buffer(struct capture *capture, const char *name);
struct source *capture_add_source(struct capture *capture, const char *name);
struct space *capture_add_space(struct capture *capture, uint32_t pid,
				uint64_t time_ns, const struct space *parent);
/* To process @pid as it then was, or to the kernel. */
void capture_add_mapping(struct capture *capture, uint32_t pid,
			 struct mapping mapping);
void capture_add_image(struct capture *capture, struct image *image);
/* The first word on a thread stands. */
void capture_name_thread(struct capture *capture, uint32_t tid, uint32_t pid);
void source_add_reg(struct source *source, const char *name, uint64_t value);

/* Splits @file into the pieces of @buffer, without a DSTREAM's own bytes. */
void buffer_fill(struct buffer *buffer, const struct mapped *file, bool dstream);

#endif /* CST_CAPTURE_H */
