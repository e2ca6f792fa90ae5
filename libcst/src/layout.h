/* SPDX-License-Identifier: MIT */
#ifndef LIBCST_LAYOUT_H
#define LIBCST_LAYOUT_H

#include <cst_bus.h>
#include <stdbool.h>

#define MAX_WORDS     6
#define MAX_MESSAGES  9
#define MAX_REGISTERS 64
#define MAX_ALIKE     128
#define NO_NUMBER     (-1)

/* The kind of a message, and the keys of its fields by the index of their values. */
struct message_kind {
	const char *section;
	const char *const *fields;
	enum cst_bus_record_type type;
	/* CP Tracer 1 sends each count alone: this message's is that one. */
	enum cst_tracer_count count;
};

/*
 * A field that was measured on traffic in which some of its bits never changed, or never
 * changed alone. Its pieces give only the @bits, and the others were always as in @rest.
 */
struct part_of_field {
	uint64_t bits;
	uint64_t rest;
};

/* What held for all the messages that were measured. Only for such are those fields right. */
struct familiar {
	uint64_t fixed_mask[MAX_WORDS];
	uint64_t fixed_value[MAX_WORDS];
	unsigned int nr_alike;
	struct alike {
		uint8_t words[2];
		uint8_t bits[2];
		bool inverted;
	} alike[MAX_ALIKE];
};

/* A piece's index is that of a word. Without pieces, a field is not known. */
struct message {
	const struct message_kind *kind;
	unsigned int nr_words;
	uint8_t word_bits[MAX_WORDS];
	int timestamp;
	int channel;
	struct cst_field_desc tag;
	uint64_t tag_value;
	struct cst_field_desc sid;
	struct cst_field_desc fields[CST_NR_VALUES];
	/* Without @bits, the field is whole. */
	struct part_of_field parts[CST_NR_VALUES];
	struct familiar familiar;
};

struct cst_layout {
	enum cst_kind kind;
	const char *const *register_names;
	/* By the index of their names; those that are not set have no name. */
	struct cst_field_desc registers[MAX_REGISTERS];
	unsigned int nr_messages;
	struct message messages[MAX_MESSAGES];
};

/* position.c. A failure returns what is wrong; success, NULL. */
const char *cst_position_parse(struct cst_field_desc *field, const char *text,
			       bool in_register);
bool cst_number_parse(const char **text, uint64_t limit, uint64_t *value);
/* The field's 64 bits from bit @from up. */
uint64_t cst_position_get(const struct cst_field_desc *field,
			  const uint64_t *words, unsigned int from);
unsigned int cst_position_width(const struct cst_field_desc *field);
/* Moves past the spaces and @wanted, if that is next. */
bool cst_text_skip(const char **text, char wanted);

/* measured.c; likewise. */
const char *cst_measured_parse_field(struct message *message,
				     unsigned int index, const char *text);
const char *cst_measured_parse_fixed(struct familiar *familiar,
				     const char *text);
const char *cst_measured_parse_alike(struct familiar *familiar,
				     const char *text);
bool cst_measured_is_familiar(const struct familiar *familiar,
			      const uint64_t *words);
uint64_t cst_measured_value(const struct part_of_field *part, uint64_t given);

#endif /* LIBCST_LAYOUT_H */
