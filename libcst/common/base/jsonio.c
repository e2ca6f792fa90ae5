// SPDX-License-Identifier: MIT
#include <errno.h>
#include <linkhash.h>
#include <math.h>
#include <stdio.h>
#include <unistr.h>

#include "jsonio.h"

DEFINE_DROP(json_object_put)

json_object *track_json(json_object *root)
{
	return track(root, drop_json_object_put);
}

json_object *new_object(void)
{
	return track_json(must(json_object_new_object()));
}

void release_json(json_object *root)
{
	release_by(json_object_put, root);
}

/* json-c 0.16 leaks its copy of a key if it cannot grow the table. */
static int make_room(json_object *object)
{
	struct lh_table *table = json_object_get_object(object);

	return table->count < table->size * LH_LOAD_FACTOR ?
		       0 :
		       lh_table_resize(table, 2 * table->size);
}

static json_object *put(json_object *object, const char *key, json_object *value)
{
	if (!make_room(object) && !json_object_object_add(object, key, value))
		return value;
	json_object_put(value);
	out_of_memory();
}

void put_root(json_object *object, const char *key, json_object *root)
{
	untrack(root);
	put(object, key, root);
}

json_object *append_value(json_object *array, json_object *value)
{
	if (!json_object_array_add(array, must(value)))
		return value;
	json_object_put(value);
	out_of_memory();
}

void put_text(json_object *object, const char *key, const char *text)
{
	put(object, key, text ? must(json_object_new_string(text)) : NULL);
}

void put_number(json_object *object, const char *key, uint64_t number)
{
	put(object, key, must(json_object_new_uint64(number)));
}

void put_signed(json_object *object, const char *key, int64_t number)
{
	put(object, key, must(json_object_new_int64(number)));
}

void put_digits(json_object *object, const char *key, const char *digits)
{
	put(object, key,
	    must(json_object_new_double_s(strtod(digits, NULL), digits)));
}

void put_real(json_object *object, const char *key, double real)
{
	char digits[32];

	snprintf(digits, sizeof(digits), "%.12g", real);
	if (isfinite(real))
		put_digits(object, key, digits);
	else
		put(object, key, NULL);
}

void put_bool(json_object *object, const char *key, bool value)
{
	put(object, key, must(json_object_new_boolean(value)));
}

void put_address(json_object *object, const char *key, uint64_t address)
{
	char text[20];

	snprintf(text, sizeof(text), "0x%" PRIx64, address);
	put_text(object, key, text);
}

void put_cpu(json_object *object, int cpu)
{
	put(object, "cpu", cpu < 0 ? NULL : must(json_object_new_int(cpu)));
}

void append_text(json_object *array, const char *text)
{
	append_value(array, json_object_new_string(text));
}

json_object *put_array(json_object *object, const char *key)
{
	return put(object, key, must(json_object_new_array()));
}

json_object *put_object(json_object *object, const char *key)
{
	return put(object, key, must(json_object_new_object()));
}

json_object *append_object(json_object *array)
{
	return append_value(array, json_object_new_object());
}

json_object *get_member(json_object *object, const char *key, json_type type)
{
	json_object *member = json_object_object_get(object, key);

	return json_object_is_type(member, type) ? member : NULL;
}

const char *get_text(json_object *object, const char *key)
{
	json_object *member = get_member(object, key, json_type_string);

	return member ? json_object_get_string(member) : "";
}

uint64_t get_number(json_object *object, const char *key)
{
	return json_object_get_uint64(get_member(object, key, json_type_int));
}

bool get_bool(json_object *object, const char *key)
{
	return json_object_get_boolean(
		get_member(object, key, json_type_boolean));
}

json_object *get_element(json_object *object, const char *key, size_t index)
{
	json_object *array = get_member(object, key, json_type_array);

	return array ? json_object_array_get_idx(array, index) : NULL;
}

/* json-c goes on when it cannot grow its buffer, and leaves out what did not fit. */
const char *json_whole_text(json_object *root, int flags)
{
	const char *text;

	errno = 0;
	text = json_object_to_json_string_ext(root, flags);
	return must(errno == ENOMEM ? NULL : (void *)text);
}

/* A name in a file or a symbol can have any bytes, and JSON is UTF-8. */
char *json_text(json_object *root, int flags)
{
	const uint8_t *from = (const uint8_t *)json_whole_text(root, flags);
	const uint8_t *end = from + strlen((const char *)from);
	const int most_bytes = 4;
	uint8_t *text = owned(malloc(most_bytes * (end - from) + 1)), *to = text;
	ucs4_t character;

	while (from < end) {
		from += u8_mbtouc(&character, from, end - from);
		to += u8_uctomb(to, character, most_bytes);
	}
	*to = '\0';
	return (char *)text;
}
