// SPDX-License-Identifier: MIT
#include "profile.h"

static struct function_row *row_of(struct profile *profile,
				   const struct symbol *function)
{
	struct function_row *row = vec_reach(&profile->rows, function->index);

	row->function = function;
	return row;
}

static inline struct node **current(struct flow *flow)
{
	struct profile *profile = flow->context;

	while (unlikely(flow->self->number >= profile->current.count))
		*vec_push(&profile->current) = &profile->root;
	return &profile->current.items[flow->self->number];
}

/* The child moves to the front, as it will likely be wanted again. */
static struct node *child_of(struct profile *profile, struct node *parent,
			     const struct symbol *function)
{
	struct node *node, **link = &parent->child;

	while (*link && (*link)->function != function)
		link = &(*link)->sibling;
	node = *link;
	if (node) {
		*link = node->sibling;
	} else {
		node = allocate(struct node);
		node->function = function;
		node->parent = parent;
		*vec_push(&profile->nodes) = node;
	}
	node->sibling = parent->child;
	parent->child = node;
	return node;
}

static void on_enter(struct flow *flow, const struct symbol *function,
		     bool called)
{
	struct node **node = current(flow);

	*node = child_of(flow->context, *node, function);
	row_of(flow->context, function)->calls += called;
}

static void on_leave(struct flow *flow, const struct symbol *function)
{
	struct node **node = current(flow);

	*node = (*node)->parent;
}

static void on_element(struct flow *flow, const struct element *element,
		       const struct symbol *function)
{
	struct node *node;

	if (element->type != ELEMENT_RANGE || !function)
		return;
	node = *current(flow);
	if (node->function != function)
		node = child_of(flow->context, node, function);
	node->own.instructions += element->number;
	node->own.time += element->duration;
}

const struct observer profile_observer = {
	.only_sums = true,
	.element = on_element,
	.enter = on_enter,
	.leave = on_leave,
};

static void add_cost(struct cost *sum, const struct cost *cost)
{
	sum->instructions += cost->instructions;
	sum->time += cost->time;
}

static void add_node(struct profile *profile, struct node *node)
{
	struct function_row *row = row_of(profile, node->function);

	add_cost(&node->total, &node->own);
	add_cost(&node->parent->total, &node->total);
	add_cost(&row->own, &node->own);
	if (!--row->active)
		add_cost(&row->total, &node->total);
}

/* Without recursion, as the traced program's may be of any depth. */
static void add_up(struct profile *profile)
{
	struct node *node = profile->root.child;

	while (node) {
		row_of(profile, node->function)->active++;
		if (node->child) {
			node = node->child;
			continue;
		}
		add_node(profile, node);
		while (!node->sibling && node->parent != &profile->root) {
			node = node->parent;
			add_node(profile, node);
		}
		node = node->sibling;
	}
}

static int compare_rows(const void *a, const void *b)
{
	const struct function_row *left = a, *right = b;

	return COMPARE(right->own.instructions, left->own.instructions)	   ?:
		       strcmp(left->function->name, right->function->name) ?:
		       COMPARE(left->function->index, right->function->index);
}

void profile_finish(struct profile *profile)
{
	size_t count = 0;

	add_up(profile);
	vec_for_each(row, &profile->rows)
		if (row->function)
			profile->rows.items[count++] = *row;
	profile->rows.count = count;
	vec_sort(&profile->rows, compare_rows);
}

void profile_release(struct profile *profile)
{
	vec_for_each(node, &profile->nodes)
		free(*node);
	free(profile->nodes.items);
	free(profile->current.items);
	free(profile->rows.items);
}

void profile_to_json(json_object *root, const struct profile *profile,
		     const struct flow *flow)
{
	json_object *object, *functions = put_array(root, "functions");
	struct share share = flow_share(flow);

	vec_for_each(row, &profile->rows) {
		object = append_object(functions);
		put_text(object, "name", symbol_label(row->function));
		put_text(object, "symbol", row->function->name);
		put_number(object, "calls", row->calls);
		put_number(object, "instructions", row->own.instructions);
		put_number(object, "total_instructions",
			   row->total.instructions);
		put_number(object, "time", row->own.time);
		put_number(object, "total_time", row->total.time);
		put_text(object, "image", row->function->image->path);
	}
	put_text(root, "time_unit", unit_name(flow->clock.unit));
	put_bool(root, "stalling", capture_stalls(flow->capture));
	share_to_json(root, &share);
	losses_to_json(root, &flow->capture->losses);
}
