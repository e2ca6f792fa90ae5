/* SPDX-License-Identifier: MIT */
/*
 * The end of a capture, kept so that it can be walked in either direction, with the stack at
 * each step.
 */
#ifndef CST_HISTORY_H
#define CST_HISTORY_H

#include "flow.h"

enum step_type {
	STEP_RANGE,
	/* It was to return to @address. @detail is an &enum exception_cause. */
	STEP_EXCEPTION,
	/* @detail is an &enum gap. */
	STEP_GAP,
	/* Execution reached @address, where no code is known. */
	STEP_NO_CODE,
};

enum exception_cause {
	CAUSE_FAULT,
	CAUSE_SYSTEM_CALL,
	CAUSE_INTERRUPT,
};

struct step {
	uint64_t address;
	uint32_t bytes;
	/* Its innermost frame, and how many frames are known from that one outwards. */
	uint32_t site;
	uint32_t known;
	/* Indices in the history's tables. */
	uint32_t scope;
	uint32_t thread;
	uint8_t type;
	uint8_t isa;
	uint8_t last_bytes;
	uint8_t detail;
};

/* A frame, with all that are below it. Sites are numbered from 1. */
struct site {
	/* NULL in unknown code, and for an exception. */
	const struct symbol *function;
	/* Its return address; for one that was reached by a jump, that jump's; or 0. */
	uint64_t from;
	uint32_t parent;
	uint32_t child;
	uint32_t sibling;
	uint32_t depth;
	bool by_jump;
	bool exception;
};

/* An address at which the recording was to stop. Without @image it is not as linked. */
struct trigger {
	const struct image *image;
	uint64_t address;
};

struct history {
	/* Set by the caller: how many steps it may hold; and unless 0, the only process and thread. */
	size_t most_steps;
	uint32_t pid;
	uint32_t tid;
	bool without_kernel;

	DECLARE_VEC(struct step) steps;
	bool has_dropped;
	DECLARE_VEC(struct site) sites;
	DECLARE_VEC(struct scope) scopes;
	/* By number. They last as long as the flow. */
	DECLARE_VEC(const struct flow_thread *) threads;
	/* After one of these, it takes nothing until the recording is started anew. */
	DECLARE_VEC(struct trigger) triggers;
	bool is_triggered;
	uint32_t triggered_epoch;
};

/* An observer for a flow whose context is a history. */
extern const struct observer history_observer;

/* Before the flow runs: makes it end at a trigger's place, or at the kernel's panic(). */
void history_end_at_triggers(struct history *history,
			     const struct capture *capture);
/* As flow_run(). Of a large capture, it decodes no more than fills the history. */
int history_run(struct history *history, struct flow *flow);
void history_release(struct history *history);

/* Where a thread is in one of its frames. */
struct standing {
	/* 0 if that is not known. */
	uint64_t address;
	uint32_t site;
	uint32_t known;
	/* How it was left: by a call, whose return address is then the @address; or else. */
	bool by_call;
	bool by_jump;
	bool by_exception;
};

/* Moves to the frame that led to this one. Returns false if none is known. */
bool history_go_out(const struct history *history, struct standing *standing);

/* Gives @view the code that @step ran in. */
void history_view(const struct history *history, const struct step *step,
		  struct view *view);

#endif /* CST_HISTORY_H */
