// SPDX-License-Identifier: MIT
/* What all the functions that give rows share: the selection, and the batches. */
#include <errno.h>

#include "library.h"
#include "symbol-match.h"

/* Enough to make the crossing into Python cheap, and few enough to stay in the cache. */
#define BATCH_ROWS 1024

static void call_back(void *argument)
{
	struct query *query = argument;

	query->stopped = query->fn(&query->batch, query->context);
}

/* The command's callbacks allocate as this code does, and that must not go into the pool. */
void query_flush(struct query *query)
{
	query->batch.rows = query->rows.items;
	query->batch.count = query->rows.count / query->batch.row_bytes;
	if (query->batch.count && !query->stopped &&
	    !guard_call((struct surroundings){}, call_back, query))
		out_of_memory();
	query->rows.count = 0;
	/* A look-up from the callback may have been left half done. */
	if (query->capture->object.broken)
		out_of_memory();
}

void *query_row(struct query *query)
{
	if (query->rows.count == BATCH_ROWS * query->batch.row_bytes)
		query_flush(query);
	return vec_extend(&query->rows, query->batch.row_bytes);
}

char *query_names(struct names *names, const char *list)
{
	char *copy = list ? format("%s", list) : NULL;

	if (copy)
		names_split(names, copy);
	return copy;
}

static int answer(void *argument)
{
	struct query *query = argument;
	struct selection *selection = &query->selection;
	const struct cst_part *part = &query->part;
	char *within = query_names(&selection->functions, part->within);
	uint32_t i;
	int ret;

	for (i = 0; i < part->nr_cpus; i++)
		*vec_push(&selection->cpus) = part->cpus[i];
	selection->id = part->id;
	selection->from = part->from;
	selection->to = part->to;
	selection->call = part->call;
	selection->inlining = part->flags & CST_PART_INLINED ? INLINING_SHOWN :
							       INLINING_HIDDEN;
	ret = part->flags & ~CST_PART_INLINED ?
		      fail("the part has an unknown flag") :
		      query->run(query);
	if (!ret)
		query_flush(query);
	if (!ret && query->capture->trace && !query->is_of_losses)
		ret = capture_check_strict(query->capture->trace);
	release(query->rows.items);
	release(selection->cpus.items);
	release(selection->functions.items);
	release(within);
	return query->stopped ?: ret;
}

int query_ask(struct query *query, const struct cst_part *part,
	      struct cst_error *err)
{
	struct cst_capture *capture = query->capture;
	int ret = library_import(&query->part, sizeof(query->part), part, err);

	if (ret)
		return ret;
	if (capture->decoding)
		return library_refuse(
			err, EBUSY,
			"the capture is being decoded; open it a second time");
	capture->decoding = true;
	ret = library_call(&capture->object, answer, query, err);
	capture->decoding = false;
	return ret;
}
