/* SPDX-License-Identifier: MIT */
/* The half of a recording that saves the code: of processes, and of the kernel. */
#ifndef CST_RECORD_CODE_H
#define CST_RECORD_CODE_H

#include "kernel-text.h"
#include "notices.h"
#include "tasks.h"
#include "filter-plan.h"

/* What the options say of places in the code, and what becomes of that. */
struct record_places {
	struct wishes wishes;
	struct planner planner;
	/* If it is traced. */
	struct image *kernel;
	/* The followed process, if the session gives no notices of its code; or 0. */
	pid_t only;
};

#define RECORD_CODE_FAILED (1ULL << 32)

struct record_code {
	struct code_store store;
	/* Each is in use if it has a store. */
	struct notices notices;
	struct tasks tasks;
	struct kernel_text kernel;
	/* An eventfd: no followed thread is left or, from RECORD_CODE_FAILED on, this half has failed. */
	int over;
};

/* These say why if they fail. Close it whatever they return. */

/* Before the capture is opened. */
int record_code_open(struct record_code *code, struct record_places *places,
		     struct cst_session *session, struct writer *writer);
/* Writes the code that is there before anything is traced. */
int record_code_begin(struct record_code *code, struct record_places *places,
		      struct cst_session *session);
/* Writes the changes that have come. */
void record_code_drain(struct record_code *code);
/* Writes the changes as they come, until the descriptor @stop is readable. */
void record_code_follow(struct record_code *code, int stop);
/* Once nothing is traced any more. */
int record_code_finish(struct record_code *code);
bool record_code_has_lost(const struct record_code *code);
void record_code_close(struct record_code *code);

#endif /* CST_RECORD_CODE_H */
