// SPDX-License-Identifier: MIT
/* Building a layout, entry by entry. Documentation/layout-files.rst has them. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"
#include "layout-names.h"

#define NR_VALUES 2

/* What a message has besides its fields. */
enum shape_key {
	WORDS,
	TIMESTAMP,
	CHANNEL,
	TAG,
	TAG_VALUE,
	SID,
	PACKET,
	STANDING,
	FIXED,
	ALIKE,
};

static const char *const shape_keys[] = {
	"words", "timestamp", "channel",  "tag",   "tag_value",
	"sid",	 "packet",    "standing", "fixed", "alike",
};

static bool is_cpt1(const struct cst_layout *layout)
{
	return layout->kind == CST_KIND_CPT1_TRACER;
}

struct cst_layout *cst_layout_new(enum cst_kind kind)
{
	struct cst_layout *layout = calloc(1, sizeof(*layout));
	const struct message_kind *message;

	if (!layout)
		return NULL;
	layout->kind = kind;
	layout->register_names = is_cpt1(layout) ? cst_cpt1_registers :
						   cst_cpt2_registers;
	message = is_cpt1(layout) ? cst_cpt1_messages : cst_cpt2_messages;
	for (; message->section; message++)
		layout->messages[layout->nr_messages++] = (struct message){
			.kind = message,
			.timestamp = NO_NUMBER,
			.channel = NO_NUMBER,
		};
	return layout;
}

void cst_layout_free(struct cst_layout *layout)
{
	free(layout);
}

static unsigned int nr_registers(const struct cst_layout *layout)
{
	unsigned int count = 0;

	while (layout->register_names[count])
		count++;
	return count - (is_cpt1(layout) ? NR_VALUES : 0);
}

static int find_message(const struct cst_layout *layout, const char *section)
{
	unsigned int i;

	for (i = 0; i < layout->nr_messages; i++)
		if (!strcasecmp(layout->messages[i].kind->section, section))
			return (int)i;
	return -1;
}

static const char *message_key(const struct cst_layout *layout,
			       const struct message_kind *kind,
			       unsigned int index)
{
	unsigned int i;

	if (index < SID)
		return shape_keys[index];
	index -= SID;
	if ((is_cpt1(layout) || kind->type == CST_BUS_OVERFLOW) && !index--)
		return shape_keys[is_cpt1(layout) ? SID : PACKET];
	for (i = 0; i < CST_NR_VALUES; i++)
		if (kind->fields[i] && !index--)
			return kind->fields[i];
	return !is_cpt1(layout) && index <= ALIKE - STANDING ?
		       shape_keys[STANDING + index] :
		       NULL;
}

const char *cst_layout_name(const struct cst_layout *layout,
			    const char *section, unsigned int index)
{
	unsigned int first = is_cpt1(layout) ? 2 : 1;
	int message;

	if (!section && index < first)
		return index ? "values" : "registers";
	if (!section)
		return index - first < layout->nr_messages ?
			       layout->messages[index - first].kind->section :
			       NULL;
	if (!strcasecmp(section, "registers"))
		return index < nr_registers(layout) ?
			       layout->register_names[index] :
			       NULL;
	if (!strcasecmp(section, "values") && is_cpt1(layout))
		return index < NR_VALUES ?
			       layout->register_names[nr_registers(layout) +
						      index] :
			       NULL;
	message = find_message(layout, section);
	return message < 0 ? NULL :
			     message_key(layout, layout->messages[message].kind,
					 index);
}

static bool whole_number(const char *text, uint64_t limit, uint64_t *value)
{
	return cst_number_parse(&text, limit, value) && !*text;
}

static const char *set_words(struct message *message, const char *text)
{
	uint8_t sizes[MAX_WORDS];
	unsigned int count = 0;
	uint64_t bits;

	do {
		if (count == MAX_WORDS || !cst_number_parse(&text, 64, &bits) ||
		    bits < 4 || (bits & (bits - 1)) || (*text && *text != ','))
			return "expected up to six of 4, 8, 16, 32 and 64, with commas between";
		sizes[count++] = bits;
	} while (*text++);
	memcpy(message->word_bits, sizes, count);
	message->nr_words = count;
	return NULL;
}

static const char *set_number(int *number, const char *text, uint64_t limit,
			      const char *fault)
{
	uint64_t value;

	if (!whole_number(text, limit, &value))
		return fault;
	*number = (int)value;
	return NULL;
}

static const char *set_message(struct message *message, const char *key,
			       const char *text)
{
	unsigned int i;

	for (i = 0; i < CST_NR_VALUES; i++)
		if (message->kind->fields[i] == key)
			return cst_measured_parse_field(message, i, text);
	if (key == shape_keys[FIXED])
		return cst_measured_parse_fixed(&message->familiar, text);
	if (key == shape_keys[ALIKE])
		return cst_measured_parse_alike(&message->familiar, text);
	if (key == shape_keys[STANDING])
		return strcasecmp(text, "measured") ? "expected measured" : NULL;
	if (key == shape_keys[WORDS])
		return set_words(message, text);
	if (key == shape_keys[TIMESTAMP])
		return set_number(&message->timestamp, text, MAX_WORDS - 1,
				  "expected a word's number, 0 to 5");
	if (key == shape_keys[CHANNEL])
		return set_number(&message->channel, text, UINT16_MAX,
				  "expected a number from 0 to 65535");
	if (key == shape_keys[TAG_VALUE])
		return whole_number(text, UINT64_MAX, &message->tag_value) ?
			       NULL :
			       "expected a number";
	/* An error packet counts as an overflow whatever the layout says. */
	if (key == shape_keys[PACKET])
		return strcasecmp(text, "merr") ? "expected merr" : NULL;
	return cst_position_parse(key == shape_keys[TAG] ? &message->tag :
							   &message->sid,
				  text, false);
}

static const char *set_register(struct cst_layout *layout, const char *key,
				const char *text)
{
	struct cst_field_desc field = {};
	const char *fault = NULL;
	unsigned int index = 0;
	uint64_t value = 0;

	while (layout->register_names[index] != key)
		index++;
	if (index < nr_registers(layout))
		fault = cst_position_parse(&field, text, true);
	else if (!whole_number(text, UINT32_MAX, &value))
		fault = "expected a number of up to 32 bits";
	if (fault)
		return fault;
	field.value = value;
	cst_name_copy(field.name, key);
	layout->registers[index] = field;
	return NULL;
}

int cst_layout_set(struct cst_layout *layout, const char *section,
		   const char *key, const char *value, struct cst_error *err)
{
	int message = find_message(layout, section);
	const char *name, *fault;
	unsigned int i = 0;

	do {
		name = cst_layout_name(layout, section, i++);
	} while (name && strcasecmp(name, key) != 0);
	if (!name)
		return cst_fail_text(err, ENOENT, "[%s] has no entry \"%s\"",
				     section, key);
	fault = message < 0 ?
			set_register(layout, name, value) :
			set_message(&layout->messages[message], name, value);
	return fault ? cst_fail_text(err, EINVAL, "%s: %s", name, fault) : 0;
}

static bool fits(const struct message *message,
		 const struct cst_field_desc *field, unsigned int nr_words)
{
	const struct cst_piece *piece = field->pieces;

	for (; piece < field->pieces + field->nr_pieces; piece++)
		if (piece->index >= nr_words ||
		    piece->msb >= message->word_bits[piece->index])
			return false;
	return true;
}

/* The key of an entry that lies outside the message's words, or NULL. */
static const char *misfit(const struct message *message)
{
	unsigned int i;

	for (i = 0; i < CST_NR_VALUES; i++)
		if (!fits(message, &message->fields[i], message->nr_words))
			return message->kind->fields[i];
	if (message->timestamp >= (int)message->nr_words)
		return shape_keys[TIMESTAMP];
	if (!fits(message, &message->tag, !!message->nr_words))
		return shape_keys[TAG];
	return fits(message, &message->sid, message->nr_words) ?
		       NULL :
		       shape_keys[SID];
}

int cst_layout_check(const struct cst_layout *layout, struct cst_error *err)
{
	const struct message *message = layout->messages;

	for (; message < layout->messages + layout->nr_messages; message++)
		if (misfit(message))
			return cst_fail_text(
				err, EINVAL,
				"[%s]: %s lies outside what \"words\" gives it",
				message->kind->section, misfit(message));
	return 0;
}
