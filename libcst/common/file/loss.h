/* SPDX-License-Identifier: MIT */
/* Trace that is missing, and how every command shows it. */
#ifndef CST_LOSS_H
#define CST_LOSS_H

#include <cst.h>

#include "jsonio.h"

enum loss_kind {
	LOSS_OTHER,
	LOSS_WRAP,
	LOSS_FULL,
	LOSS_READER,
	LOSS_UNTRACED,
	LOSS_FAULT,
	LOSS_OVERFLOW,
	LOSS_NO_SYNC,
	LOSS_BAD_TRACE,
	LOSS_STALE,
	LOSS_DAMAGED_FILE,
	LOSS_TRUNCATED,
	LOSS_MAPPINGS,
	LOSS_REENTERED,
	LOSS_MISSED,
	LOSS_UNLATCHED,
	LOSS_SEAM,
	LOSS_NOT_SAVED,
	LOSS_BLIND,
	LOSS_UNFINISHED,
	LOSS_UNFAMILIAR,
	LOSS_NO_ROOM,
	LOSS_COLLISION,
};

/* What a buffer is and holds, which decides what helps if it fills. */
enum filling {
	FILLED_BY_ANYTHING,
	FILLED_IN_MEMORY,
	FILLED_ON_CHIP,
	FILLED_BY_WINDOWS,
	FILLED_BY_TRANSACTIONS,
};

/**
 * struct loss - one gap
 * @kind: its cause
 * @amount: bytes, or records, windows or messages as its kind has it; or
 *	CST_AMOUNT_UNKNOWN
 * @buffer: the buffer's name, or NULL if it concerns the file
 * @trace_id: the stream, or -1 if it concerns the whole buffer
 * @position: the byte offset in that stream, buffer or file
 * @tid: the thread, or 0
 * @held_ns: for how long the sources were held, or 0
 * @probe: the bus probe, or NULL. Its place is then a time instead:
 * @from: that of the probe's record before it, or NaN
 * @to: that of the record after it, or NaN
 * @in_ticks: whether those two are in ticks, not seconds
 * @filling: that of the buffer
 */
struct loss {
	enum loss_kind kind;
	uint64_t amount;
	const char *buffer;
	int trace_id;
	uint64_t position;
	uint32_t tid;
	uint64_t held_ns;
	const char *probe;
	double from;
	double to;
	bool in_ticks;
	enum filling filling;
};

struct losses {
	struct loss *items;
	size_t count;
	size_t room;
};

enum loss_kind loss_of_cause(enum cst_loss_cause cause);
const char *loss_name(enum loss_kind kind);
const char *loss_meaning(enum loss_kind kind);
/* Of the buffer of the recording that @session describes. */
enum filling loss_filling(json_object *session);
/* The meaning with what helps, for the caller to free. */
char *loss_explain(enum loss_kind kind, enum filling filling);

/* A sentence, for the caller to free. */
char *loss_describe(const struct loss *loss);

/* Adds the members "losses" and "loss_counts". */
void losses_to_json(json_object *root, const struct losses *losses);

/* Passes on the first few of each kind, and counts the rest. */
void losses_tell(const struct losses *losses,
		 void (*fn)(const char *cause, const char *text));
/* The same, as notes. */
void losses_note(const struct losses *losses);
/* For --strict: fails, saying why, if there are any. */
int losses_forbid(const struct losses *losses);

#endif /* CST_LOSS_H */
