// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "source-lines.h"

struct source_place source_place_at(const struct capture *capture,
				    struct view *view, uint64_t address,
				    uint64_t *bytes)
{
	struct source_place found = {};
	const struct inlined *inlined;
	uint64_t offset, end = 0, copy_end;
	struct place place = {};

	found.host = view_symbol(view, address, &offset);
	found.function = found.host;
	if (view_locate(view, address, &place) &&
	    found.host->image == place.image) {
		found.at = debug_line(capture, place.image, place.address, &end);
		inlined = origin_inlined(origin_of(capture, found.host),
					 place.address, &copy_end);
		found.function = inlined ? inlined->function : found.host;
		end = MIN(end, copy_end);
	}
	if (bytes)
		*bytes = end > place.address ? end - place.address : UINT64_MAX;
	return found;
}

bool source_place_equals(const struct source_place *one,
			 const struct source_place *other)
{
	return one->function == other->function &&
	       one->at.file == other->at.file &&
	       (!one->at.file || one->at.line == other->at.line);
}

void source_place_put(json_object *object, const struct source_place *place)
{
	put_text(object, "function",
		 place->function ? symbol_label(place->function) : NULL);
	put_bool(object, "inlined", place->function && place->function->inlined);
	put_text(object, "file", place->at.file);
	if (place->at.file)
		put_number(object, "line", place->at.line);
	else
		put_text(object, "line", NULL);
}

void source_place_show(json_object *object, struct texts *texts,
		       const struct capture *capture,
		       const struct source_place *place)
{
	char *where, *text = texts_line(texts, capture, place->host, place->at);
	const char *name = place->function ? symbol_label(place->function) :
					     "[unknown]";

	if (object) {
		source_place_put(object, place);
		put_text(object, "text", text);
	} else if (place->at.file) {
		where = format("%s:%u", basename(place->at.file),
			       place->at.line);
		printf("%-20s %-*s%s%s", where, text ? 20 : 0, name,
		       text ? " " : "", text ?: "");
		free(where);
	} else {
		printf("%-20s %s", "(no source)", name);
	}
	free(text);
}
