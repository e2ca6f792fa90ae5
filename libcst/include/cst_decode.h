/* SPDX-License-Identifier: MIT */
/*
 * libcst-decode: reads any capture that the command reads, and gives its calls, branches,
 * ranges, bus records and losses. The conventions are <cst.h>'s: the library neither prints nor
 * exits, and keeps nothing between calls but in its objects.
 *
 * One thread at a time may use a capture, and several captures may be decoded at once. Each
 * may be decoded any number of times. After -ENOMEM it can only be closed. While it decodes,
 * the library may run threads, and a child process for OpenCSD. It maps its input, which must
 * not be cut short meanwhile.
 */
#ifndef LIBCST_DECODE_H
#define LIBCST_DECODE_H

#include <cst_bus.h>

#ifdef __cplusplus
extern "C" {
#endif

struct cst_capture;

/* Decoding fails at its end if trace was lost, or is of code with no image. */
#define CST_CAPTURE_STRICT (1 << 0)
#define CST_CAPTURE_ONE_ID (1 << 1)
/* The frames of a raw dump begin after @skip bytes. Without this, the library finds out where. */
#define CST_CAPTURE_SKIP (1 << 2)
/* The index by which a part of a large capture is found is kept in the user's cache, as by the command. */
#define CST_CAPTURE_KEEP_INDEX (1 << 3)

/**
 * struct cst_capture_options - grows at the end; zeroes are the defaults
 * @size: of this structure, as the caller knows it
 * @log: gets each remark and each cause of a failure, as a sentence that lasts for the call
 * @context: for @log
 * @images: FILE or FILE@ADDRESS, for code or symbols that the input lacks
 * @sysroots: directories in which to look for such files
 * @trace: the receiver's dump, for a recording that went to a trace port
 * @protocol: of a raw dump of instruction trace, such as "ETMv4"
 * @core: the same dump's core, such as "Cortex-A53"
 * @registers: its trace unit's, each as NAME=VALUE
 * @board: the SoC, for TI's CSV or a raw dump of a bus
 * @layout: a layout file, for messages of a bus
 * @timestamp_hz: the rate of the timestamps, if the input does not tell it
 * @snapshot: of a flight recorder's, counted from 1; or 0 for all
 * @threads: how many decode at once; 0 for one on each CPU
 * @framing: of a raw dump: "none", "frames", "tpiu" or "dstream"
 * @engine: "cst" or "opencsd"
 * @trace_id: with CST_CAPTURE_ONE_ID, the only one of a raw dump to decode
 * @flags: CST_CAPTURE_*
 * @skip: see CST_CAPTURE_SKIP
 *
 * Each list ends in NULL. None of these needs to outlast cst_capture_open(), but @context.
 */
struct cst_capture_options {
	size_t size;
	void (*log)(const char *message, void *context);
	void *context;
	const char *const *images;
	const char *const *sysroots;
	const char *trace;
	const char *protocol;
	const char *core;
	const char *const *registers;
	const char *board;
	const char *layout;
	uint64_t timestamp_hz;
	uint32_t snapshot;
	uint32_t threads;
	const char *framing;
	const char *engine;
	uint32_t trace_id;
	uint32_t flags;
	uint64_t skip;
};

/* @options may be NULL. Errors: -EINVAL (@err says why), -E2BIG, -ENOMEM. */
int cst_capture_open(struct cst_capture **capture, const char *path,
		     const struct cst_capture_options *options,
		     struct cst_error *err);
void cst_capture_close(struct cst_capture *capture);

/* Where there is debug information, inlined functions are calls too. Named ones always are. */
#define CST_PART_INLINED (1 << 0)

/**
 * struct cst_part - a part of a capture; grows at the end, and zeroes take all
 * @size: of this structure, as the caller knows it
 * @within: only these functions and their callees, with commas between
 * @from: the time since the beginning, like "1.5ms"; without a rate, a number
 * @to: likewise
 * @cpus: only these
 * @nr_cpus: how many
 * @id: only this process, or this thread
 * @call: only the call of @within that has this number
 * @flags: CST_PART_*
 */
struct cst_part {
	size_t size;
	const char *within;
	const char *from;
	const char *to;
	const int *cpus;
	uint32_t nr_cpus;
	uint32_t id;
	uint64_t call;
	uint64_t flags;
};

enum cst_time_unit {
	/* The trace has no timestamps that advance. */
	CST_UNIT_INSTRUCTIONS,
	/* It has, and nothing tells their rate. */
	CST_UNIT_TICKS,
	CST_UNIT_NS,
};

/**
 * struct cst_batch - some rows of a result, which last for the callback
 * @rows: the first
 * @count: how many there are
 * @row_bytes: from one to the next. Rows grow at the end, so step with cst_batch_row().
 * @time_unit: that of the rows' times, which count from the beginning
 */
struct cst_batch {
	const void *rows;
	size_t count;
	size_t row_bytes;
	enum cst_time_unit time_unit;
};

#define cst_batch_row(batch, index)                   \
	((const void *)((const char *)(batch)->rows + \
			(index) * (batch)->row_bytes))

/*
 * Returns 0 for more, or a positive number to stop, which the caller then gets. Of the same
 * capture it may call only cst_capture_function(), cst_capture_path() and cst_capture_line().
 */
typedef int cst_batch_fn(const struct cst_batch *batch, void *context);

/**
 * struct cst_cost - what a call took, or all calls of a function; it does not grow
 * @instructions: its own
 * @total_instructions: with those of its callees
 * @time: in its own traced instructions
 * @total_time: with its callees'
 * @elapsed: from entry to return
 * @untraced: the part of that on the CPU, in code that was not traced
 * @off_cpu: the part off the CPU
 * @held: the part of @off_cpu that cst caused
 *
 * The last three are CST_AMOUNT_UNKNOWN if the capture cannot tell them apart.
 */
struct cst_cost {
	uint64_t instructions;
	uint64_t total_instructions;
	uint64_t time;
	uint64_t total_time;
	uint64_t elapsed;
	uint64_t untraced;
	uint64_t off_cpu;
	uint64_t held;
};

/* Its return was seen; otherwise its cost is that up to a gap, or the end. */
#define CST_CALL_FINISHED (1 << 0)
/* It was a tail call, or the like. */
#define CST_CALL_BY_JUMP (1 << 1)

/**
 * struct cst_call - a row of cst_capture_calls()
 * @number: counts from 1, in the order of entries. If functions were named and no call was,
 *	it counts all their calls in the capture, and is what a part's @call takes.
 * @start: the time of its entry
 * @cost: what it took
 * @function: for cst_capture_function()
 * @callers: for cst_capture_path(); 0 if no caller was seen
 * @pid: its process, or 0 if that is not known
 * @tid: likewise its thread
 * @flags: CST_CALL_*
 * @depth: how many callers it has
 * @resolution: how far apart the timestamps were at its ends
 */
struct cst_call {
	uint64_t number;
	uint64_t start;
	struct cst_cost cost;
	uint32_t function;
	uint32_t callers;
	uint32_t pid;
	uint32_t tid;
	uint32_t flags;
	uint32_t depth;
	uint64_t resolution;
};

/* Of an inlined function, whose figures are also part of the own figures of its hosts. */
#define CST_TOTAL_INLINED (1 << 0)

/**
 * struct cst_total - a row of cst_capture_totals(). In a recursion, time counts once.
 * @calls: how many there were
 * @cost: of them all
 * @function: for cst_capture_function()
 * @flags: CST_TOTAL_*
 * @own_elapsed: the part of @cost's @elapsed that was in no callee
 * @own_off_cpu: likewise, or CST_AMOUNT_UNKNOWN
 * @own_held: likewise
 * @resolution: how far apart the timestamps were, on average
 */
struct cst_total {
	uint64_t calls;
	struct cst_cost cost;
	uint32_t function;
	uint32_t flags;
	uint64_t own_elapsed;
	uint64_t own_off_cpu;
	uint64_t own_held;
	uint64_t resolution;
};

#define CST_NO_FUNCTION UINT32_MAX

/**
 * struct cst_place - an instruction; it does not grow
 * @address: where it ran
 * @linked: its address in its file, for cst_capture_line()
 * @function: for cst_capture_function(); or CST_NO_FUNCTION if the code is not known
 * @reserved: zero
 */
struct cst_place {
	uint64_t address;
	uint64_t linked;
	uint32_t function;
	uint32_t reserved;
};

/* When and where something ran; it does not grow. @cpu is -1 if it is not known. */
struct cst_moment {
	uint64_t time;
	uint32_t pid;
	uint32_t tid;
	int32_t cpu;
	uint32_t reserved;
};

/* A row of cst_capture_branches(): one that was taken. None lies across a gap. */
struct cst_branch {
	struct cst_moment at;
	struct cst_place from;
	struct cst_place to;
};

/* A row of cst_capture_ranges(): @instructions that ran in a row, in so many @bytes. */
struct cst_range {
	struct cst_moment at;
	struct cst_place first;
	uint64_t bytes;
	uint64_t instructions;
	uint64_t duration;
};

/**
 * struct cst_bus_row - a row of cst_capture_bus()
 * @probe: its name, which lasts as long as the capture
 * @time: in seconds, or with CST_UNIT_TICKS in those; a window's is that of its end
 * @seconds: a window's length, or 0 if that is not known
 * @after_gap: whether something of this probe was lost just before
 * @record: the window, transaction or event
 */
struct cst_bus_row {
	const char *probe;
	double time;
	double seconds;
	uint64_t after_gap;
	struct cst_bus_record record;
};

/**
 * struct cst_loss - a row of cst_capture_losses()
 * @cause: one word, as in the command's JSON
 * @message: a sentence with its place, and what helps
 * @amount: bytes, records, windows or messages, as @message says; or CST_AMOUNT_UNKNOWN
 */
struct cst_loss {
	const char *cause;
	const char *message;
	uint64_t amount;
};

/*
 * Each of these decodes @part, which may be NULL for all, and passes the rows to @fn.
 * Errors: -EINVAL (@err says why), -EBUSY (called from @fn), -E2BIG, -ENOMEM.
 */

/* In the order of their returns. With @functions, a list like @within, only theirs. */
int cst_capture_calls(struct cst_capture *capture, const struct cst_part *part,
		      const char *functions, cst_batch_fn *fn, void *context,
		      struct cst_error *err);
/* Of each function that ran, the one with the most instructions first. */
int cst_capture_totals(struct cst_capture *capture, const struct cst_part *part,
		       cst_batch_fn *fn, void *context, struct cst_error *err);
int cst_capture_branches(struct cst_capture *capture,
			 const struct cst_part *part, cst_batch_fn *fn,
			 void *context, struct cst_error *err);
int cst_capture_ranges(struct cst_capture *capture, const struct cst_part *part,
		       cst_batch_fn *fn, void *context, struct cst_error *err);
/* The rows that overlap @part in time. */
int cst_capture_bus(struct cst_capture *capture, const struct cst_part *part,
		    cst_batch_fn *fn, void *context, struct cst_error *err);
/* Of the whole capture. Some show only in the trace, so this may decode it. */
int cst_capture_losses(struct cst_capture *capture, cst_batch_fn *fn,
		       void *context, struct cst_error *err);

/* NULL, or a sentence that says what the recording was made to leave out. */
const char *cst_capture_omissions(const struct cst_capture *capture);

/**
 * struct cst_function - grows at the end; its texts last as long as the capture
 * @name: as a programmer wrote it; without a symbol, its file and address in brackets
 * @symbol: as its file has it
 * @image: that file
 * @linked: its address in that file
 * @bytes: its length, or 0 if that is not known
 * @is_inlined: whether it stands for the inlined copies of a function, and so has no address
 */
struct cst_function {
	const char *name;
	const char *symbol;
	const char *image;
	uint64_t linked;
	uint64_t bytes;
	uint64_t is_inlined;
};

/* @size is that of *@function as the caller knows it. Errors: -ENOENT, -ENOMEM. */
int cst_capture_function(struct cst_capture *capture, uint32_t index,
			 struct cst_function *function, size_t size);

/*
 * Takes a call's @callers apart: the innermost of them, and the path of those above it, which
 * is 0 at the top. A path is valid until the capture is next decoded. Errors: -ENOENT.
 */
int cst_capture_path(struct cst_capture *capture, uint32_t path,
		     uint32_t *function, uint32_t *callers);

/*
 * The source line of an address in the file of a function. *@file lasts as long as the capture.
 * Errors: -ENOENT (no debug information has it), -ENOMEM.
 */
int cst_capture_line(struct cst_capture *capture, uint32_t function,
		     uint64_t linked, const char **file, unsigned int *line);

#ifdef __cplusplus
}
#endif

#endif /* LIBCST_DECODE_H */
