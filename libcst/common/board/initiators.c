// SPDX-License-Identifier: MIT
#include <ctype.h>

#include "initiators.h"
#include "names.h"
#include "numbers.h"

static void add(struct initiators *initiators, const char *name, uint64_t first,
		uint64_t last)
{
	*vec_push(initiators) =
		(struct initiator){ copy_text(name), first, last };
}

bool initiators_add(struct initiators *initiators, const char *name,
		    const char *ids)
{
	char *item, *copy = copy_text(ids), *rest = copy;
	uint64_t first, last;
	bool valid = true;

	while (valid && (item = strsep(&rest, ","))) {
		valid = parse_range(item, "-", &first, &last) &&
			last < NR_ROUTE_IDS;
		if (valid)
			add(initiators, name, first, last);
	}
	release(copy);
	return valid;
}

void initiators_release(struct initiators *initiators)
{
	vec_for_each(initiator, initiators)
		release(initiator->name);
	release(initiators->items);
}

const char *initiator_name(const struct initiators *initiators,
			   unsigned int first, unsigned int last)
{
	vec_for_each(initiator, initiators)
		if (initiator->first <= first && last <= initiator->last)
			return initiator->name;
	return NULL;
}

static int choose_range(const char *item, uint64_t first, uint64_t last,
			bool *chosen, unsigned int nr_ids)
{
	if (last >= nr_ids)
		return fail("initiator %s: IDs go from 0 to %u (%#x)", item,
			    nr_ids - 1, nr_ids - 1);
	while (first <= last)
		chosen[first++] = true;
	return 0;
}

static int choose(const struct initiators *initiators, const char *item,
		  bool *chosen, unsigned int nr_ids)
{
	struct names names = {};
	uint64_t first, last;
	bool found = false;

	if (parse_range(item, "-", &first, &last))
		return choose_range(item, first, last, chosen, nr_ids);
	vec_for_each(initiator, initiators) {
		if (strcasecmp(initiator->name, item) != 0)
			continue;
		found = true;
		if (choose_range(item, initiator->first, initiator->last,
				 chosen, nr_ids))
			return -1;
	}
	if (found)
		return 0;
	vec_for_each(initiator, initiators)
		if (!names.count ||
		    strcmp(*vec_last(&names), initiator->name) != 0)
			names_add(&names, initiator->name);
	return fail_unknown("initiator", item, &names);
}

int initiators_choose(const struct initiators *initiators, const char *list,
		      bool *chosen, unsigned int nr_ids)
{
	char *item, *copy = copy_text(list), *rest = copy;
	int ret = 0;

	while (!ret && (item = strsep(&rest, ",")))
		ret = choose(initiators, trim(item), chosen, nr_ids);
	release(copy);
	return ret;
}

void initiators_to_json(const struct initiators *initiators, json_object *parent)
{
	json_object *object, *array = put_array(parent, "initiators");

	vec_for_each(initiator, initiators) {
		object = append_object(array);
		put_text(object, "name", initiator->name);
		put_number(object, "first", initiator->first);
		put_number(object, "last", initiator->last);
	}
}

void initiators_from_json(struct initiators *initiators, json_object *parent)
{
	json_object *object;
	size_t i;

	for (i = 0; (object = get_element(parent, "initiators", i)); i++)
		add(initiators, get_text(object, "name"),
		    get_number(object, "first"), get_number(object, "last"));
}
