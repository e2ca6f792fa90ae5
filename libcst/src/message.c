// SPDX-License-Identifier: MIT
#include <string.h>

#include "message.h"
#include "stp.h"

/* What an earlier stream may have left before the first sync. */
#define PADDING_NIBBLES 8

static bool is_cpt1(const struct assembler *as)
{
	return as->sink->layout->kind == CST_KIND_CPT1_TRACER;
}

static const struct known_probe *find_probe(const struct assembler *as,
					    uint32_t id)
{
	const struct known_probe *info = as->sink->probes;
	size_t i;

	for (i = 0; i < as->sink->nr_probes; i++)
		if (info[i].id == id &&
		    (!info[i].trace_id || info[i].trace_id == as->trace_id))
			return &info[i];
	return NULL;
}

static void emit(struct assembler *as, struct cst_bus_record *record)
{
	const struct known_probe *info = find_probe(as, record->id);

	record->probe = info ? info->index : CST_NO_PROBE;
	record->trace_id = as->trace_id;
	record->offset = as->offset;
	as->sink->fn(record, as->sink->context);
}

static void emit_note(struct assembler *as, enum cst_bus_record_type type,
		      uint32_t id, uint64_t nibbles)
{
	struct cst_bus_record record = {
		.type = type,
		.id = id,
		.time = as->time,
		.known = !!nibbles,
		.values = { (nibbles + 1) / 2 },
	};

	emit(as, &record);
}

static void flush_window(struct assembler *as, struct cst_bus_record *window)
{
	if (window->known)
		emit(as, window);
	window->known = 0;
}

/* The counts come in order, so one that is not later begins the next window. */
static void add_count(struct assembler *as, const struct cst_bus_record *word,
		      enum cst_tracer_count count)
{
	struct cst_bus_record *window = &as->windows[word->id % NR_SIDS];

	if (window->known >> count || window->id != word->id)
		flush_window(as, window);
	if (!window->known)
		*window = (struct cst_bus_record){ .type = CST_BUS_TRACER,
						   .id = word->id,
						   .time = word->time };
	window->values[count] = word->values[0];
	window->known |= (word->known & 1) << count;
	if (count == CST_TRACER_GRANTS)
		flush_window(as, window);
}

static uint32_t id_of_master(const struct assembler *as,
			     const struct partial *partial)
{
	return is_cpt1(as) ? CST_NO_ID : (uint32_t)(partial - as->partials);
}

static void emit_message(struct assembler *as, struct partial *partial)
{
	const struct message *message = partial->message;
	struct cst_bus_record record = {
		.type = message->kind->type,
		.id = id_of_master(as, partial),
		.time = partial->time,
	};
	bool familiar =
		cst_measured_is_familiar(&message->familiar, partial->words);
	unsigned int i;

	for (i = 0; i < CST_NR_VALUES; i++) {
		if (!message->fields[i].nr_pieces)
			continue;
		if (message->parts[i].bits && !familiar) {
			record.withheld |= 1U << i;
			continue;
		}
		record.values[i] = cst_position_get(&message->fields[i],
						    partial->words, 0);
		if (message->parts[i].bits)
			record.values[i] = cst_measured_value(&message->parts[i],
							      record.values[i]);
		record.known |= 1U << i;
	}
	if (record.type == CST_BUS_ACCESS_STATUS && record.known) {
		record.values[CST_VALUE_MASTERS_HIGH] =
			cst_position_get(&message->fields[CST_VALUE_MASTERS_LOW],
					 partial->words, 64);
		record.known |= 1U << CST_VALUE_MASTERS_HIGH;
	}
	if (message->sid.nr_pieces)
		record.id = cst_position_get(&message->sid, partial->words, 0);
	if (record.type == CST_BUS_TRACER)
		add_count(as, &record, message->kind->count);
	else
		emit(as, &record);
	partial->nr_words = 0;
	partial->aligned = true;
}

static void emit_raw(struct assembler *as, struct partial *partial)
{
	struct cst_bus_record record = {
		.type = CST_BUS_RAW,
		.id = id_of_master(as, partial),
		.time = partial->time,
		.known = (1U << partial->nr_words) - 1,
	};

	memcpy(record.values, partial->words,
	       partial->nr_words * sizeof(uint64_t));
	if (partial->nr_words)
		emit(as, &record);
	partial->nr_words = 0;
}

/* Words that fit no message are shown, unless a gap has cut their message. */
static void abandon(struct assembler *as, struct partial *partial)
{
	if (partial->aligned)
		emit_raw(as, partial);
	partial->nr_words = 0;
}

static bool word_fits(const struct message *message, unsigned int index,
		      const struct cst_stp_packet *packet)
{
	bool timestamped = packet->flags & CST_STP_TIMESTAMPED;

	if (index >= message->nr_words ||
	    message->word_bits[index] != packet->bits ||
	    (message->channel != NO_NUMBER &&
	     message->channel != packet->channel) ||
	    (message->timestamp != NO_NUMBER &&
	     timestamped != (message->timestamp == (int)index)))
		return false;
	return index || !message->tag.nr_pieces ||
	       cst_position_get(&message->tag, &packet->value, 0) ==
		       message->tag_value;
}

/* CP Tracer 2's messages are listed in the order of enum cst_measure. */
static const struct message *expected(const struct assembler *as,
				      unsigned int master)
{
	const struct known_probe *info = find_probe(as, master);

	return info && info->measure <= CST_MEASURE_TRANSACTIONS ?
		       &as->sink->layout->messages[info->measure] :
		       NULL;
}

static const struct message *first_fit(const struct assembler *as,
				       const struct cst_stp_packet *packet)
{
	const struct cst_layout *layout = as->sink->layout;
	const struct message *own = is_cpt1(as) ? NULL :
						  expected(as, packet->master);
	const struct message *message = layout->messages + layout->nr_messages;

	/* Backwards, since the overflow message is the last and the most exact. */
	while (message-- > layout->messages)
		if ((is_cpt1(as) || message == own ||
		     message->kind->type == CST_BUS_OVERFLOW) &&
		    word_fits(message, 0, packet))
			return message;
	return NULL;
}

static bool is_described(const struct assembler *as, unsigned int master)
{
	const struct message *own = is_cpt1(as) ? NULL : expected(as, master);

	return own && own->nr_words;
}

static void append(struct partial *partial, const struct cst_stp_packet *packet)
{
	if (!partial->nr_words || (packet->flags & CST_STP_TIMESTAMPED))
		partial->time = packet->timestamp;
	partial->words[partial->nr_words++] = packet->value;
}

/* Without a layout, only the timestamps show where messages part. */
static void take_raw(struct assembler *as, struct partial *partial,
		     const struct cst_stp_packet *packet)
{
	bool timestamped = packet->flags & CST_STP_TIMESTAMPED;

	if (!as->order_known && partial->aligned && !partial->nr_words) {
		as->order_known = true;
		as->timestamp_first = timestamped && !is_cpt1(as);
	}
	if (timestamped && as->timestamp_first)
		emit_raw(as, partial);
	partial->message = NULL;
	append(partial, packet);
	if (partial->nr_words == MAX_WORDS ||
	    (timestamped && !as->timestamp_first))
		emit_raw(as, partial);
}

static void take_word(struct assembler *as, struct partial *partial,
		      const struct cst_stp_packet *packet)
{
	const struct message *message = partial->nr_words ? partial->message :
							    NULL;

	if (message && !word_fits(message, partial->nr_words, packet)) {
		abandon(as, partial);
		message = NULL;
	}
	if (!message) {
		message = first_fit(as, packet);
		if (message)
			emit_raw(as, partial);
	}
	if (message) {
		partial->message = message;
		append(partial, packet);
		if (partial->nr_words == message->nr_words)
			emit_message(as, partial);
	} else if (partial->aligned || !is_described(as, packet->master)) {
		take_raw(as, partial, packet);
	} else if (++partial->skipped == 2 * MAX_WORDS) {
		/* This is no cut message: the layout does not fit. */
		partial->aligned = true;
	}
}

static void flush_all(struct assembler *as)
{
	unsigned int i;

	for (i = 0; i < NR_MASTERS; i++)
		if (!as->partials[i].message)
			emit_raw(as, &as->partials[i]);
	for (i = 0; i < NR_SIDS; i++)
		flush_window(as, &as->windows[i]);
}

void cst_assembler_begin(struct assembler *as, bool beginning_lost)
{
	unsigned int i;

	for (i = 0; i < NR_MASTERS; i++)
		as->partials[i] = (struct partial){ .aligned = !beginning_lost };
}

static void take_error(struct assembler *as, const struct cst_stp_packet *packet)
{
	struct partial *partial = &as->partials[packet->master % NR_MASTERS];

	if (packet->type == CST_STP_MASTER_ERROR && !is_cpt1(as)) {
		if (!partial->message)
			emit_raw(as, partial);
		partial->nr_words = 0;
		emit_note(as, CST_BUS_OVERFLOW, packet->master, 0);
		return;
	}
	flush_all(as);
	cst_assembler_begin(as, true);
	if (packet->type == CST_STP_INVALID)
		emit_note(as, CST_BUS_INVALID, CST_NO_ID, packet->value);
	else
		emit_note(as, CST_BUS_OVERFLOW, CST_NO_ID, 0);
}

void cst_assembler_take(const struct cst_stp_packet *packet, void *assembler)
{
	struct assembler *as = assembler;
	unsigned int master = packet->master;

	as->offset = packet->offset;
	as->time = packet->timestamp;
	switch (packet->type) {
	case CST_STP_DATA:
		as->synced = true;
		if (is_cpt1(as) && (packet->flags & CST_STP_NO_MASTER))
			master = FIRST_TRACER_MASTER;
		if (master < NR_MASTERS &&
		    (!is_cpt1(as) || master >= FIRST_TRACER_MASTER))
			take_word(as, &as->partials[master], packet);
		break;
	case CST_STP_SYNC:
		/* After a wrap this is expected, and the wrap is the loss. */
		if (!as->synced && as->unsynced > PADDING_NIBBLES && as->whole)
			emit_note(as, CST_BUS_INVALID, CST_NO_ID, as->unsynced);
		as->synced = true;
		break;
	case CST_STP_UNSYNCED:
		as->unsynced += packet->value;
		cst_assembler_begin(as, true);
		break;
	case CST_STP_MASTER_ERROR:
	case CST_STP_GLOBAL_ERROR:
	case CST_STP_INVALID:
		take_error(as, packet);
		break;
	default:
		break;
	}
}

void cst_assembler_finish(struct assembler *as)
{
	flush_all(as);
	if (!as->synced && as->unsynced)
		emit_note(as, CST_BUS_NO_SYNC, CST_NO_ID, as->unsynced);
	as->synced = false;
	as->whole = false;
	as->unsynced = 0;
	cst_assembler_begin(as, true);
}
