// SPDX-License-Identifier: GPL-2.0-only
/* A set of address filters: reading one, and checking it against a source. */
#include <linux/sort.h>

#include "ioctl.h"
#include "session.h"
#include "request.h"

static const char *filter_fault(const struct cst_filter *filter)
{
	if (filter->reserved)
		return "a reserved field is not zero";
	switch (filter->type) {
	case CST_FILTER_INCLUDE:
	case CST_FILTER_EXCLUDE:
		if (!filter->bytes || filter->bytes - 1 > ~filter->address)
			return "the range is empty or wraps around";
		return NULL;
	case CST_FILTER_START:
	case CST_FILTER_STOP:
	case CST_FILTER_TRIGGER:
		return filter->bytes ? "only a range has a length" : NULL;
	default:
		return "unknown type";
	}
}

static int filter_compare(const void *a, const void *b)
{
	const struct cst_filter *left = a, *right = b;

	if (left->address != right->address)
		return left->address < right->address ? -1 : 1;
	return (int)left->type - (int)right->type;
}

/* It reads user memory, so no lock may be held. */
int cst_filters_read(struct cst_filters *filters, const struct cst_array *array,
		     struct cst_error *err)
{
	struct cst_filter *filter = filters->items;
	const char *fault;
	unsigned int i, nr_triggers = 0;
	int ret;

	if (array->count > CST_MAX_FILTERS)
		return cst_fail(err, CST_CAUSE_REQUEST, NULL,
				"more than %d filters", CST_MAX_FILTERS);
	for (i = 0; i < array->count; i++) {
		ret = cst_array_read(array, i, &filter[i], sizeof(*filter), err);
		if (ret)
			return ret;
		/* A pointer to a T32 function is odd, and no instruction is. */
		filter[i].address &= ~1ULL;
		fault = filter_fault(&filter[i]);
		if (filter[i].type == CST_FILTER_TRIGGER && nr_triggers++)
			fault = "there can be only one trigger";
		if (fault)
			return cst_fail(err, CST_CAUSE_REQUEST, NULL,
					"filter %u: %s", i, fault);
	}
	filters->count = array->count;
	sort(filter, array->count, sizeof(*filter), filter_compare, NULL);
	for (i = 1; i < array->count; i++)
		if (!filter[i].bytes && !filter[i - 1].bytes &&
		    filter[i].type != CST_FILTER_TRIGGER &&
		    filter[i].address == filter[i - 1].address)
			return cst_fail(
				err, CST_CAUSE_REQUEST, NULL,
				"%#llx is given twice as a start or stop address",
				filter[i].address);
	return 0;
}

bool cst_filters_have(const struct cst_filters *filters, u32 type)
{
	const struct cst_filter *filter;

	cst_for_each_filter(filter, filters)
		if (filter->type == type)
			return true;
	return false;
}

/* It touches no register. */
int cst_filters_check(const struct cst_filters *filters,
		      struct cst_component *comp, struct cst_error *err)
{
	const struct cst_source_ops *ops = comp->driver->source;
	const struct cst_filter *filter;
	unsigned int needed = 0;
	const char *fault;

	cst_for_each_filter(filter, filters)
		needed += filter->bytes ? 2 : 1;
	if (needed > comp->desc.nr_comparators)
		return cst_fail(
			err, CST_CAUSE_UNSUPPORTED, comp,
			"the filters need %u address comparators, and it has %u",
			needed, comp->desc.nr_comparators);
	fault = ops->filter_fault ? ops->filter_fault(comp, filters) : NULL;
	if (fault)
		return cst_fail(err, CST_CAUSE_UNSUPPORTED, comp, "%s", fault);
	return 0;
}
