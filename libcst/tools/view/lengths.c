// SPDX-License-Identifier: MIT
#include "lengths.h"

/* Sorting fewer is not worth while. */
#define LEAST_BATCH 64

static int compare_tiers(const void *a, const void *b)
{
	const struct tier *left = a, *right = b;

	return COMPARE(left->time, right->time) ?:
		       COMPARE(left->number, right->number);
}

void lengths_finish(struct lengths *lengths)
{
	size_t kept = 0;

	vec_sort(&lengths->tiers, compare_tiers);
	vec_for_each(tier, &lengths->tiers)
		if (kept && tier->time == lengths->tiers.items[kept - 1].time)
			lengths->tiers.items[kept - 1].count += tier->count;
		else
			lengths->tiers.items[kept++] = *tier;
	lengths->tiers.count = kept;
	lengths->nr_joined = kept;
}

void lengths_add(struct lengths *lengths, const struct cst_call *call)
{
	lengths->function = call->function;
	if (!(call->flags & CST_CALL_FINISHED)) {
		lengths->nr_unfinished++;
		return;
	}
	lengths->count++;
	lengths->resolutions += (double)call->resolution;
	*vec_push(&lengths->tiers) =
		(struct tier){ call_time(call), 1, call->number };
	if (lengths->tiers.count >= 2 * lengths->nr_joined + LEAST_BATCH)
		lengths_finish(lengths);
}

const struct tier *lengths_at(const struct lengths *lengths,
			      unsigned int percent)
{
	uint64_t rank = howmany(lengths->count * percent, 100);
	const struct tier *tier = lengths->tiers.items;

	for (; rank > tier->count; tier++)
		rank -= tier->count;
	return tier;
}

uint64_t lengths_resolution(const struct lengths *lengths)
{
	return to_integer(lengths->resolutions / (double)(lengths->count ?: 1));
}

static int compare_calls(const void *a, const void *b)
{
	const struct cst_call *left = a, *right = b;

	return COMPARE(call_time(right), call_time(left)) ?:
		       COMPARE(left->number, right->number);
}

static void keep_slowest(struct survey *survey)
{
	vec_sort(&survey->slowest, compare_calls);
	survey->slowest.count = MIN(survey->slowest.count, survey->most_slowest);
	survey->least_slow = survey->slowest.count == survey->most_slowest ?
				     call_time(vec_last(&survey->slowest)) :
				     0;
}

static int take_calls(const struct cst_batch *batch, void *context)
{
	struct survey *survey = context;
	const struct cst_call *call;
	size_t i;

	survey->unit = (enum time_unit)batch->time_unit;
	for (i = 0; i < batch->count; i++) {
		call = cst_batch_row(batch, i);
		lengths_add(&survey->lengths, call);
		survey->instructions += call->cost.total_instructions;
		if (call->cost.total_instructions >
		    survey->busiest.cost.total_instructions)
			survey->busiest = *call;
		if (survey->only ? call->number == survey->only :
				   call_time(call) >= survey->least_slow)
			*vec_push(&survey->slowest) = *call;
	}
	if (survey->slowest.count / 2 > survey->most_slowest)
		keep_slowest(survey);
	return 0;
}

int survey_take(struct survey *survey, struct cst_capture *capture,
		const struct cst_part *part)
{
	struct cst_part all = *part;

	all.call = 0;
	all.flags = 0;
	if (client_check(cst_capture_calls(capture, &all, part->within,
					   take_calls, survey, NULL)))
		return -1;
	lengths_finish(&survey->lengths);
	keep_slowest(survey);
	if (!survey->lengths.count && !survey->lengths.nr_unfinished)
		return fail("%s ran, but no entry into it was seen",
			    part->within);
	if (!survey->slowest.count)
		return fail("there is no call %" PRIu64 " among the %" PRIu64
			    " that are selected",
			    survey->only,
			    survey->lengths.count +
				    survey->lengths.nr_unfinished);
	return 0;
}

void survey_release(struct survey *survey)
{
	free(survey->lengths.tiers.items);
	free(survey->slowest.items);
}
