// SPDX-License-Identifier: MIT
#include "partial.h"

#define SAMPLED	 "This is a sample"
#define FILTERED "This recording is filtered"

/* Format 1 has only the hardware's filters. A trigger leaves nothing out. */
static bool has_filter(const struct capture *capture)
{
	json_object *filter;
	size_t i;

	for (i = 0; (filter = get_element(capture->session, "filters", i)); i++)
		if (strcmp(get_text(filter, "type"), "trigger") != 0)
			return true;
	return false;
}

static char *describe_filters(const struct capture *capture)
{
	json_object *slow =
		get_member(capture->session, "slow", json_type_object);

	if (capture->function && slow)
		return format(
			FILTERED
			": it has only those calls of %s that took over %g ms, which were %" PRIu64
			" of %" PRIu64 ".",
			capture->function,
			(double)get_number(slow, "over_ns") / 1e6,
			get_number(slow, "kept"), get_number(slow, "calls"));
	if (capture->function)
		return format(FILTERED ": it has only the calls of %s.",
			      capture->function);
	if (capture->has_start_stop)
		return copy_text(
			FILTERED
			": it has only what ran from --start to --stop.");
	if (capture->has_ranges || capture->has_excludes || has_filter(capture))
		return copy_text(
			FILTERED
			": it leaves out some code, whose time counts as untraced.");
	return NULL;
}

char *partial_describe(const struct capture *capture)
{
	json_object *strobe =
		get_member(capture->session, "strobe", json_type_object);
	uint64_t cycles = get_number(strobe, "cycles");
	char *text, *filters = describe_filters(capture);

	if (!strobe)
		return filters;
	text = format(
		SAMPLED
		": %" PRIu64 " of every %" PRIu64
		" cycles were traced, and all counts and times are of those alone.%s%s",
		cycles, cycles * get_number(strobe, "windows"),
		filters ? " " : "", filters ?: "");
	release(filters);
	return text;
}

void partial_adopt(struct capture *capture, const char *text, size_t most_bytes)
{
	char *copy = owned(strndup(text, most_bytes));

	capture->strobed = !strncmp(copy, SAMPLED, strlen(SAMPLED));
	if (capture->strobed || !strncmp(copy, FILTERED, strlen(FILTERED)))
		capture->partial = copy_text(copy);
	release(copy);
}

void partial_to_json(json_object *root, const struct capture *capture)
{
	put_bool(root, "sampled", capture->strobed);
	put_bool(root, "filtered",
		 capture->partial && strstr(capture->partial, FILTERED));
	put_text(root, "partial", capture->partial);
}
