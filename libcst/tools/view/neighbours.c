// SPDX-License-Identifier: MIT
/* The callers and the callees of the selected function. */
#include "debug.h"
#include "report.h"

/* NULL if it was not seen. */
static const struct symbol *caller_of(const struct flow *flow,
				      const struct call *call)
{
	const struct stack *stack = flow->self->thread.stack;
	const struct frame *frame = stack_at(stack, call->depth);
	const struct inlined *inlined = call->inlined ? call->inlined->parent :
							NULL;

	if (!call->inlined) {
		if (call->depth - 1 <= stack->floor ||
		    !(frame->return_address || frame->links))
			return NULL;
		frame--;
		inlined = frame->inlined;
	}
	return inlined && flow->part.shows_inlined ? inlined->function :
						     frame->function;
}

/* The first row is for the callers that are not known. */
static struct row *row_of(struct rows *rows, const struct symbol *function)
{
	struct row *row = vec_reach(rows, function ? function->index + 1 : 0);

	row->function = function;
	row->image = function ? function->image : NULL;
	row->name = function ? symbol_label(function) : "[not traced]";
	return row;
}

static void on_enter(struct flow *flow, struct call *call)
{
	struct report *report = flow->context;
	const struct row *row;

	profile_observer.enter(flow, call);
	if (flow->lane->calls.count > 1)
		return;
	row = row_of(&report->callers, caller_of(flow, call));
	call->serial = row - report->callers.items;
}

static void on_leave(struct flow *flow, struct call *call)
{
	struct report *report = flow->context;

	profile_observer.leave(flow, call);
	if (flow->lane->calls.count)
		return;
	report->callers.items[call->serial].calls += call->called;
	cost_add(&report->callers.items[call->serial].total, &call->total);
}

const struct observer neighbours_observer = {
	.only_sums = true,
	.shows_inlined = true,
	.enter = on_enter,
	.leave = on_leave,
};

static int compare_rows(const void *a, const void *b)
{
	const struct row *left = a, *right = b;

	return COMPARE(right->total.instructions, left->total.instructions) ?:
		       strcmp(left->name, right->name);
}

static void put_in_order(struct rows *rows)
{
	size_t count = 0;

	vec_for_each(row, rows)
		if (row->name)
			rows->items[count++] = *row;
	rows->count = count;
	vec_sort(rows, compare_rows);
}

void neighbours_finish(struct report *report)
{
	const struct node *outer, *node;
	struct row *row;

	for (outer = report->profile.paths.root.child; outer;
	     outer = outer->sibling) {
		for (node = outer->child; node; node = node->sibling) {
			row = row_of(&report->callees, node->function);
			row->calls += node->calls;
			cost_add(&row->total, &node->total);
		}
	}
	put_in_order(&report->callers);
	put_in_order(&report->callees);
}
