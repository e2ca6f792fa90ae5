/* SPDX-License-Identifier: MIT */
/* The decoder proper: a stretch of one source's bytes in, elements out. */
#ifndef CST_ENGINE_H
#define CST_ENGINE_H

#include "crew.h"
#include "trace.h"

/* For snapshots that omit them: ETMv4.0, and the first ETE. */
#define DEFAULT_TRCIDR1	   0x4100f400
#define DEFAULT_TRCDEVARCH 0x47705a13
/* In TRCCONFIGR: the return stack is on. */
#define CONFIGR_RS (1U << 12)

enum element_type {
	/* Instructions from @address to before @end ran in a row. */
	ELEMENT_RANGE,
	/* Exception @number was taken, to return to @address if that is set. */
	ELEMENT_EXCEPTION,
	/* Trace resumes after code that was not to be traced. */
	ELEMENT_TRACE_ON,
	/* Execution reached @address, where no code is known. */
	ELEMENT_NO_CODE,
	/* The source dropped trace. */
	ELEMENT_OVERFLOW,
	/* @number bytes are not valid trace. */
	ELEMENT_BAD_TRACE,
	/* The trace clock read @number. */
	ELEMENT_TIMESTAMP,
	/* Software wrote @number to an STM's @master and @channel, or an ITM's. */
	ELEMENT_STM_DATA,
	ELEMENT_EXCEPTION_RETURN,
	/* The @level and @security from now on, and with @has_id, context ID @number. */
	ELEMENT_CONTEXT,
	/* @number cycles have passed since the last count. */
	ELEMENT_CYCLES,
	/* A DWT reports what @text says, of @number and its unit @channel. @master is the packet's ID. */
	ELEMENT_HARDWARE,
};

/* How a range ends. A branch that is not taken is none. */
enum branch {
	BRANCH_NONE,
	BRANCH_JUMP,
	BRANCH_INDIRECT_JUMP,
	BRANCH_CALL,
	BRANCH_RETURN,
	BRANCH_EXCEPTION_RETURN,
};

enum isa {
	ISA_A64,
	ISA_A32,
	ISA_T32,
	ISA_OTHER,
};

struct element {
	enum element_type type;
	/* Where in the stretch its packet is. */
	size_t offset;
	uint64_t address;
	uint64_t number;
	/* For a range, whose @number counts its instructions. For data, its size in bytes. */
	uint64_t end;
	uint64_t last;
	enum branch branch;
	unsigned int master;
	unsigned int channel;
	enum isa isa;
	/* -1 if the protocol does not tell. */
	int level;
	const char *security;
	bool has_id;
	const char *text;
	/* Filled in by the flow: when it began, and for a range, how long it took. */
	uint64_t time;
	uint64_t duration;
};

typedef void element_fn(const struct element *element, void *context);

/* By its NSE and NS bits. */
static inline const char *security_name(unsigned int state)
{
	static const char *const names[] = { "secure", "non-secure", "root",
					     "realm" };

	return names[state & 3];
}

/* Gives the next of the traces that are to be decoded, or returns false. */
typedef bool trace_fn(struct trace *trace, void *context);

/* By &enum engine_kind; it ends in NULL. */
extern const char *const engine_names[];

/*
 * Most ranges follow a jump within one function, and most views only add those up. So the
 * engine can pass on such a run of ranges as one, with the function that it lies in.
 */
struct run {
	/* Of its first range, and the end of its last. */
	uint64_t address;
	uint64_t end;
	/* NULL unless the judge lets the function's ranges be joined. */
	const struct symbol *function;
	/* Its instructions. */
	uint32_t number;
	/* Of its first range's packet, from the origin that comes with it. */
	int32_t offset;
	/* These two are right only as sums over all runs. The second counts taken branches. */
	uint16_t nr_ranges;
	uint16_t nr_branches;
	/* The engine's own. */
	int16_t last_offset;
	/* An enum branch, for the end of its last range. Anything greater is no run. */
	uint8_t kind;
	bool at_entry;
};

/* Runs go from one core to another, so their memory is asked for this far ahead. */
#define RUNS_PREFETCH_BYTES 4096

static inline bool is_run(const struct run *run)
{
	return run->kind <= BRANCH_EXCEPTION_RETURN;
}

enum ruling {
	RULING_UNKNOWN,
	RULING_JOINS,
	RULING_APART,
};

struct joiner {
	/*
	 * Called on any thread. Unless it is @on_caller, it may answer RULING_UNKNOWN, and the
	 * engine then leaves that work to the caller's thread. Without it, all ranges are joined,
	 * and no run has a meaningful function or end.
	 */
	enum ruling (*judge)(const struct symbol *function, bool on_caller,
			     void *judge_context);
	void *judge_context;
	/* Takes at least one run, and returns where it has stopped. It has the elements' context. */
	const struct run *(*take)(const struct run *first, const struct run *end,
				  size_t origin, void *context);
};

/* Decodes a series of traces, and works ahead on other threads. */
struct engine;

struct engine *engine_open(const struct engine_options *options, trace_fn *next,
			   void *context);
void engine_close(struct engine *engine);
/* Before anything is decoded. Traces that are @in_runs then give their ranges to it, where they can. */
void engine_set_joiner(struct engine *engine, const struct joiner *joiner);

/*
 * Passes on the elements of the next trace: from its first sync point on, and
 * after damage from the next. An element lasts for the call.
 */
void engine_decode(struct engine *engine, element_fn *fn, void *context);

/* The same for one short trace, on this thread. */
void engine_decode_one(enum engine_kind kind, const struct trace *trace,
		       element_fn *fn, void *context);

/* NULL if cst's own engine can decode the source, or else what prevents that. */
const char *engine_obstacle(const struct source *source);

/* exception.c. The name is NULL if it is not known. The last is for the A and R profiles. */
const char *exception_name(const struct source *source, uint64_t number);
bool exception_is_system_call(const struct source *source, uint64_t number);
bool exception_is_interrupt(uint64_t number);

/* helper.c. Zeroed, it has no process yet. */
struct helper {
	pid_t pid;
	int socket;
	/* Whether its copy of the capture stays true, so that it can serve more than one call. */
	bool steady;
};

/* From the first of these to the second, nothing that a trace refers to is made or changed. */
void helper_keep(const struct capture *capture);
void helper_dismiss(const struct capture *capture);

/* This one says why not, if the source cannot be decoded. */
bool opencsd_supports(const struct source *source);
/* Leaves out the elements of packets before @first. */
void opencsd_decode(const struct trace *trace, size_t first, element_fn *fn,
		    void *context);

/* @text describes the packet at @offset, and lasts for the call. */
typedef void packet_fn(size_t offset, const char *text, void *context);
void opencsd_list_packets(const struct trace *trace, packet_fn *fn,
			  void *context);

/* The ID of a sample of the PC. It has one byte if the core was asleep. */
#define DWT_PC_SAMPLE 2

/* itm.c: either function may be NULL. */
void itm_run(const struct trace *trace, element_fn *element, packet_fn *packet,
	     void *context);

#endif /* CST_ENGINE_H */
