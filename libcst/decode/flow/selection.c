// SPDX-License-Identifier: MIT
#include "selection.h"

bool selection_needs_code(const struct selection *selection)
{
	return selection->from || selection->to || selection->functions.count ||
	       selection->call;
}

bool selection_is_partial(const struct selection *selection)
{
	return selection->cpus.count || selection->id ||
	       selection_needs_code(selection);
}

bool selection_has_cpu(const struct selection *selection, int cpu)
{
	vec_for_each(wanted, &selection->cpus)
		if (*wanted == cpu)
			return true;
	return !selection->cpus.count;
}

bool selection_has_thread(const struct selection *selection, uint32_t pid,
			  uint32_t tid)
{
	return !selection->id || selection->id == pid || selection->id == tid;
}

bool selection_has_stretch(const struct selection *selection,
			   const struct stretch *stretch)
{
	const struct slice *slice = stretch->slice;

	return stretch->stream &&
	       selection_has_cpu(selection, stretch->stream->source->cpu) &&
	       selection_has_thread(selection, slice ? slice->is.pid : 0,
				    slice ? slice->is.tid : 0);
}
