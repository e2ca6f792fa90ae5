// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdio.h>
#include <cst_bus.h>

#include "loss.h"
#include "vec.h"

#define PRINTED_PER_KIND 3

static const struct {
	const char *name;
	const char *meaning;
} kinds[] = {
	[LOSS_OTHER] = { "other",
			 "the driver reported a loss that this cst does not know" },
	[LOSS_WRAP] = { "wrap",
			"the buffer wrapped and the beginning was overwritten" },
	[LOSS_FULL] = { "full",
			"the buffer filled and the rest was not recorded, where --circular would keep the end" },
	[LOSS_READER] = { "reader",
			  "the recorder fell behind, so trace or windows are missing, or some trace has no known thread" },
	[LOSS_UNTRACED] = { "untraced",
			    "a CPU went offline or came online, or a thread ran on an untraced CPU or executed a set-ID program" },
	[LOSS_FAULT] = { "fault", "a component failed during the capture" },
	[LOSS_OVERFLOW] = { "overflow",
			    "the source made trace faster than its link could carry it" },
	[LOSS_NO_SYNC] = { "no_sync",
			   "decoding cannot begin; a longer capture or a shorter sync period would help" },
	[LOSS_BAD_TRACE] = { "bad_trace",
			     "the bytes from here to the next sync point are not valid trace" },
	[LOSS_STALE] = { "stale",
			 "the trace ends here; the rest of the dump is stale RAM, and is not decoded" },
	[LOSS_DAMAGED_FILE] = { "damaged_file",
				"this part of the file is damaged" },
	[LOSS_TRUNCATED] = { "truncated",
			     "the capture is truncated: the file was cut short, or its recorder was killed" },
	[LOSS_MAPPINGS] = { "mappings",
			    "the recorder fell behind, so some code has no known file" },
	[LOSS_REENTERED] = { "reentered",
			     "the function was entered from within itself, and trace stopped at the inner return; record it again with this cst" },
	[LOSS_MISSED] = { "missed",
			  "these windows ended unseen between two polls; a longer --window misses fewer" },
	[LOSS_UNLATCHED] = { "unlatched",
			     "its counts changed within a window, so its registers do not hold whole windows or its clock rate is wrong; cst cannot tell its traffic by polling, so record with --traced" },
	[LOSS_SEAM] = { "seam",
			"time goes back here, as in a wrapped dump that does not begin at the write pointer" },
	[LOSS_NOT_SAVED] = { "not_saved",
			     "the kernel reported this much trace, and its recorder did not write it to the file" },
	[LOSS_NO_ROOM] = { "no_room",
			   "some slow calls were not kept, as the capture had reached its --max-size" },
	[LOSS_COLLISION] = { "collision",
			     "the CPU's trace buffer filled, and took nothing until Linux had emptied it; a larger AUX buffer, which is perf's -m ,SIZE, fills less often" },
	[LOSS_BLIND] = { "blind",
			 "nothing was traced while the buffer was swapped or a snapshot saved; without --cpu and --kernel, --lossless makes the program wait for a swap" },
	[LOSS_UNFINISHED] = { "unfinished",
			      "the program, or a process that it started, was still running when the recording ended" },
	[LOSS_UNFAMILIAR] = { "unfamiliar",
			      "these differ from all that \"cst bus learn\" saw, so some of their fields are unknown; run it again while such traffic flows, and give its layout with --layout" },
};

/* What keeps more of the trace. */
static const char *const remedies[] = {
	[FILLED_BY_ANYTHING] = "a larger buffer or a filter keeps more",
	[FILLED_IN_MEMORY] = "a larger --buffer or a filter keeps more",
	[FILLED_ON_CHIP] =
		"its size is fixed, so only a filter such as --function keeps more",
	[FILLED_BY_WINDOWS] =
		"its size is fixed, but a longer --window lasts longer, and without --traced there is no limit",
	[FILLED_BY_TRANSACTIONS] =
		"its size is fixed, so only --range, --initiator or --filter makes it last longer",
};

enum filling loss_filling(json_object *session)
{
	json_object *topology =
		get_member(session, "topology", json_type_object);
	json_object *bus = get_member(session, "bus", json_type_object);
	json_object *comp;
	size_t i;

	if (get_bool(bus, "traced"))
		return get_number(get_element(bus, "probes", 0), "measure") ==
				       CST_MEASURE_TRANSACTIONS ?
			       FILLED_BY_TRANSACTIONS :
			       FILLED_BY_WINDOWS;
	for (i = 0; (comp = get_element(topology, "components", i)); i++)
		if (!strcmp(get_text(comp, "name"), get_text(session, "sink")))
			return strcmp(get_text(comp, "kind"), "etr") ?
				       FILLED_ON_CHIP :
				       FILLED_IN_MEMORY;
	return FILLED_BY_ANYTHING;
}

char *loss_explain(enum loss_kind kind, enum filling filling)
{
	if (kind == LOSS_WRAP || kind == LOSS_FULL)
		return format("%s; %s", kinds[kind].meaning, remedies[filling]);
	return copy_text(kinds[kind].meaning);
}

enum loss_kind loss_of_cause(enum cst_loss_cause cause)
{
	switch (cause) {
	case CST_LOSS_WRAP:
		return LOSS_WRAP;
	case CST_LOSS_FULL:
		return LOSS_FULL;
	case CST_LOSS_READER:
		return LOSS_READER;
	case CST_LOSS_UNTRACED:
		return LOSS_UNTRACED;
	case CST_LOSS_FAULT:
		return LOSS_FAULT;
	case CST_LOSS_UNLATCHED:
		return LOSS_UNLATCHED;
	case CST_LOSS_BLIND:
		return LOSS_BLIND;
	case CST_LOSS_OVERFLOW:
		return LOSS_OVERFLOW;
	default:
		return LOSS_OTHER;
	}
}

const char *loss_name(enum loss_kind kind)
{
	return kinds[kind].name;
}

const char *loss_meaning(enum loss_kind kind)
{
	return kinds[kind].meaning;
}

static const char *unit(const struct loss *loss)
{
	if (loss->probe)
		return loss->kind == LOSS_OVERFLOW ||
				       loss->kind == LOSS_UNFAMILIAR ?
			       "messages" :
			       "windows";
	return (loss->kind == LOSS_READER && !loss->held_ns) ||
			       loss->kind == LOSS_MAPPINGS ?
		       "records" :
		       "bytes";
}

static void print_span(struct bytes *out, const struct loss *loss)
{
	const char *name = loss->in_ticks ? "ticks" : "s";
	int digits = loss->in_ticks ? 0 : 9;

	if (loss->amount == CST_AMOUNT_UNKNOWN)
		text_add(out, "%s: count unknown", loss->probe);
	else
		text_add(out, "%s: %" PRIu64 " %s", loss->probe, loss->amount,
			 unit(loss));
	if (!isnan(loss->from))
		text_add(out, ", after %.*f %s", digits, loss->from, name);
	if (!isnan(loss->to))
		text_add(out, ", before %.*f %s", digits, loss->to, name);
}

static void print_place(struct bytes *out, const struct loss *loss)
{
	if (loss->amount == CST_AMOUNT_UNKNOWN)
		text_add(out, "%s", "size unknown");
	else
		text_add(out, "%" PRIu64 " %s", loss->amount, unit(loss));
	if (loss->kind == LOSS_UNFINISHED || loss->kind == LOSS_MAPPINGS)
		return;
	text_add(out, ", at byte %" PRIu64 " of ", loss->position);
	if (loss->trace_id >= 0)
		text_add(out, "ID 0x%02x in ", loss->trace_id);
	text_add(out, "%s", loss->buffer ?: "the file");
	if (loss->tid)
		text_add(out, ", thread %u", loss->tid);
	if (loss->held_ns)
		text_add(out, ", for at most %.1f us",
			 (double)loss->held_ns / 1e3);
}

char *loss_describe(const struct loss *loss)
{
	char *meaning = loss_explain(loss->kind, loss->filling);
	struct bytes text = {}, *out = &text;

	if (loss->kind == LOSS_NO_SYNC)
		text_add(out,
			 "%s: %" PRIu64 " bytes for ID 0x%02x, no sync point",
			 loss->buffer, loss->amount, loss->trace_id);
	else if (loss->probe)
		print_span(out, loss);
	else
		print_place(out, loss);
	text_add(out, ": %s", meaning);
	release(meaning);
	return (char *)text.items;
}

static void put_loss(json_object *object, const struct loss *loss)
{
	char *message = loss_describe(loss);

	put_text(object, "cause", loss_name(loss->kind));
	if (loss->amount == CST_AMOUNT_UNKNOWN)
		put_text(object, unit(loss), "unknown");
	else
		put_number(object, unit(loss), loss->amount);
	if (loss->probe) {
		put_text(object, "probe", loss->probe);
		put_real(object, "from", loss->from);
		put_real(object, "to", loss->to);
	} else {
		put_text(object, "buffer", loss->buffer);
		put_number(object, "position", loss->position);
	}
	if (loss->trace_id >= 0)
		put_number(object, "trace_id", loss->trace_id);
	if (loss->tid)
		put_number(object, "tid", loss->tid);
	if (loss->held_ns)
		put_number(object, "held_ns", loss->held_ns);
	put_text(object, "message", message);
	release(message);
}

static void count_kinds(const struct losses *losses, size_t *counts)
{
	vec_for_each(loss, losses)
		counts[loss->kind]++;
}

void losses_to_json(json_object *root, const struct losses *losses)
{
	json_object *array = put_array(root, "losses");
	json_object *object = put_object(root, "loss_counts");
	size_t kind, counts[ARRAY_SIZE(kinds)] = {};

	vec_for_each(loss, losses)
		put_loss(append_object(array), loss);
	count_kinds(losses, counts);
	for (kind = 0; kind < ARRAY_SIZE(kinds); kind++)
		if (counts[kind])
			put_number(object, loss_name(kind), counts[kind]);
}

/* Many probes have the same losses, so of those the first is enough. */
void losses_tell(const struct losses *losses,
		 void (*fn)(const char *cause, const char *text))
{
	size_t kind, counts[ARRAY_SIZE(kinds)] = {},
		     told[ARRAY_SIZE(kinds)] = {};
	char *text, *message;

	count_kinds(losses, counts);
	vec_for_each(loss, losses) {
		kind = loss->kind;
		if (told[kind] >= (loss->probe ? 1 : PRINTED_PER_KIND))
			continue;
		told[kind] = loss->probe ? counts[kind] : told[kind] + 1;
		message = loss_describe(loss);
		text = loss->probe && counts[kind] > 1 ?
			       format("%s; and %zu more, which --json lists",
				      message, counts[kind] - 1) :
			       format("%s", message);
		fn(loss_name(kind), text);
		release(text);
		release(message);
	}
	for (kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		if (counts[kind] == told[kind])
			continue;
		text = format("%zu more; a report with --json lists them",
			      counts[kind] - told[kind]);
		fn(loss_name(kind), text);
		release(text);
	}
}

static void note_loss(const char *cause, const char *text)
{
	note("loss (%s): %s", cause, text);
}

void losses_note(const struct losses *losses)
{
	losses_tell(losses, note_loss);
}

int losses_forbid(const struct losses *losses)
{
	size_t kind, counts[ARRAY_SIZE(kinds)] = {};
	struct bytes list = {};

	if (!losses->count)
		return 0;
	count_kinds(losses, counts);
	for (kind = 0; kind < ARRAY_SIZE(kinds); kind++)
		if (counts[kind])
			text_add(&list, " %s: %zu;", loss_name(kind),
				 counts[kind]);
	note_failure("--strict allows no loss, and there was%s \"cst report\" says where",
		     list.items);
	release(list.items);
	return -1;
}
