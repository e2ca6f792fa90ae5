// SPDX-License-Identifier: MIT
#include "partial.h"
#include "profile.h"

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
		node->number = profile->nodes.count;
	}
	node->sibling = parent->child;
	parent->child = node;
	return node;
}

void profile_enter(struct profile *profile, const struct flow *flow,
		   struct call *call)
{
	call->item = child_of(profile,
			      flow->lane->calls.count > 1 ? call[-1].item :
							    &profile->root,
			      call->function);
}

static void on_enter(struct flow *flow, struct call *call)
{
	profile_enter(flow->context, flow, call);
}

static void on_leave(struct flow *flow, struct call *call)
{
	struct node *node = call->item;

	node->calls += call->called;
	cost_add(&node->own, &call->own);
	cost_add(&node->total, &call->total);
}

const struct observer profile_observer = {
	.only_sums = true,
	.shows_inlined = true,
	.enter = on_enter,
	.leave = on_leave,
};

static struct row *row_of(struct rows *rows, const struct node *node,
			  bool by_library)
{
	const struct image *image = node->function->image;
	struct row *row = vec_reach(rows, by_library ? image->unnamed.index :
						       node->function->index);

	row->image = image;
	row->function = by_library ? NULL : node->function;
	row->name = by_library ? basename(image->path) :
				 symbol_label(node->function);
	return row;
}

static void add_node(struct row *row, const struct node *node)
{
	row->calls += node->calls;
	cost_add(&row->own, &node->own);
	row->bus.own += node->bus.own;
	row->bus.at_most += node->bus.at_most;
	if (--row->active)
		return;
	cost_add(&row->total, &node->total);
	row->bus.total += node->bus.total;
}

static int compare_rows(const void *a, const void *b)
{
	const struct row *left = a, *right = b;

	return COMPARE(right->own.instructions, left->own.instructions) ?:
		       strcmp(left->name, right->name)			?:
		       COMPARE(left->active, right->active);
}

/* Rows that are alike keep their order. */
static struct rows finish_rows(struct rows rows)
{
	size_t count = 0;

	vec_for_each(row, &rows) {
		row->active = count;
		if (row->name)
			rows.items[count++] = *row;
	}
	rows.count = count;
	vec_sort(&rows, compare_rows);
	return rows;
}

/* Without recursion, as the traced program's may be of any depth. */
static struct rows add_up(struct profile *profile, bool by_library)
{
	struct node *node = profile->root.child;
	struct rows rows = {};

	while (node) {
		row_of(&rows, node, by_library)->active++;
		if (node->child) {
			node = node->child;
			continue;
		}
		add_node(row_of(&rows, node, by_library), node);
		while (!node->sibling && node->parent != &profile->root) {
			node = node->parent;
			add_node(row_of(&rows, node, by_library), node);
		}
		node = node->sibling;
	}
	return finish_rows(rows);
}

/* An inlined function that is the outermost has no host to take its figures. */
static bool has_host(const struct node *node)
{
	return node->function->inlined && node->parent->function;
}

/* A node is made after its parent. */
static struct profile *fold(const struct profile *profile)
{
	struct node *host, **hosts = owned(calloc(profile->nodes.count + 1,
						  sizeof(struct node *)));
	struct profile *folded = allocate(struct profile);

	hosts[0] = &folded->root;
	vec_for_each(item, &profile->nodes) {
		const struct node *node = *item;

		host = hosts[node->parent->number];
		if (!has_host(node)) {
			host = child_of(folded, host, node->function);
			host->calls += node->calls;
			cost_add(&host->total, &node->total);
			host->bus.total += node->bus.total;
			host->bus.at_most += node->bus.at_most;
		}
		cost_add(&host->own, &node->own);
		host->bus.own += node->bus.own;
		hosts[node->number] = host;
	}
	release(hosts);
	return folded;
}

static bool is_outermost(const struct profile *profile,
			 const struct symbol *function)
{
	const struct node *node = profile->root.child;

	while (node && node->function != function)
		node = node->sibling;
	return node;
}

void profile_finish(struct profile *profile)
{
	const struct node *node;
	size_t count = 0;

	for (node = profile->root.child; node; node = node->sibling)
		cost_add(&profile->root.total, &node->total);
	vec_for_each(item, &profile->nodes)
		if (!profile->folded && has_host(*item))
			profile->folded = fold(profile);
	profile->rows = add_up(profile->folded ?: profile, false);
	if (!profile->folded)
		return;
	profile->inlined = add_up(profile, false);
	vec_for_each(row, &profile->inlined)
		if (row->function->inlined &&
		    !is_outermost(profile, row->function))
			profile->inlined.items[count++] = *row;
	profile->inlined.count = count;
}

struct rows profile_by_library(struct profile *profile)
{
	return add_up(profile->folded ?: profile, true);
}

static const char *name_of(const struct flow_thread *self)
{
	if (self->name)
		return self->name;
	if (self->thread.tid)
		return "[unknown]";
	/* The idle task has this ID too. */
	return self->thread.is_one_task ? "[idle, or of another namespace]" :
					  "[unknown]";
}

static int compare_threads(const void *a, const void *b)
{
	const struct flow_thread *left = ((const struct row *)a)->thread,
				 *right = ((const struct row *)b)->thread;

	return COMPARE(left->thread.pid, right->thread.pid) ?:
		       COMPARE(left->number, right->number);
}

struct rows profile_by_thread(const struct flow *flow, bool by_process)
{
	struct row *first = NULL;
	struct rows rows = {};
	size_t bucket;

	flow_for_each_thread(item, bucket, flow)
		if ((*item)->spent.instructions)
			*vec_push(&rows) = (struct row){
				.name = name_of(*item),
				.thread = *item,
				.calls = (*item)->calls,
				.own = (*item)->spent,
				.total = (*item)->spent,
			};
	vec_sort(&rows, compare_threads);
	vec_for_each(row, &rows) {
		if (!by_process || !first ||
		    first->thread->thread.pid != row->thread->thread.pid) {
			first = row;
			continue;
		}
		first->calls += row->calls;
		cost_add(&first->own, &row->own);
		first->total = first->own;
		row->name = NULL;
	}
	return finish_rows(rows);
}

/* NOLINTNEXTLINE(misc-no-recursion): a folded profile is not folded again. */
void profile_release(struct profile *profile)
{
	vec_for_each(node, &profile->nodes)
		release(*node);
	release(profile->nodes.items);
	release(profile->rows.items);
	release(profile->inlined.items);
	if (profile->folded)
		profile_release(profile->folded);
	release(profile->folded);
}

static void put_if_known(json_object *object, const char *key, bool known,
			 uint64_t time)
{
	if (known)
		put_number(object, key, time);
	else
		put_text(object, key, NULL);
}

void waits_to_json(json_object *object, const struct flow *flow,
		   const struct cost *cost)
{
	bool timed = flow->clock.unit != UNIT_INSTRUCTIONS;

	put_number(object, "elapsed", cost_elapsed(cost));
	put_if_known(object, "untraced_time", flow->knows_off, cost->untraced);
	put_if_known(object, "off_cpu_time", flow->knows_off, cost->off);
	put_if_known(object, "held_time", flow->knows_off, cost->held);
	put_if_known(object, "resolution", timed, cost_resolution(cost));
}

void rows_to_json(json_object *array, const struct rows *rows,
		  const struct flow *flow, bool with_bus)
{
	json_object *object;

	vec_for_each(row, rows) {
		object = append_object(array);
		put_text(object, "name", row->name);
		if (row->function)
			put_text(object, "symbol", row->function->name);
		if (row->function && row->function->inlined)
			put_bool(object, "inlined", true);
		if (row->thread) {
			put_number(object, "pid", row->thread->thread.pid);
			put_number(object, "tid", row->thread->thread.tid);
		}
		put_number(object, "calls", row->calls);
		put_number(object, "instructions", row->own.instructions);
		put_number(object, "total_instructions",
			   row->total.instructions);
		put_number(object, "time", row->own.time);
		put_number(object, "total_time", row->total.time);
		waits_to_json(object, flow, &row->total);
		put_number(object, "own_elapsed", cost_elapsed(&row->own));
		if (with_bus && !row->thread) {
			put_number(object, "bus_bytes",
				   to_integer(row->bus.total));
			put_number(object, "own_bus_bytes",
				   to_integer(row->bus.own));
		}
		if (with_bus && row->function)
			put_number(object, "bus_bytes_at_most",
				   to_integer(row->bus.at_most + 0.5));
		if (row->image)
			put_text(object, "image", row->image->path);
	}
}

void profile_to_json(json_object *root, const struct profile *profile,
		     const struct flow *flow)
{
	struct share share = flow_share(flow);

	rows_to_json(put_array(root, "functions"), &profile->rows, flow,
		     profile->traffic);
	rows_to_json(put_array(root, "inlined"), &profile->inlined, flow,
		     profile->traffic);
	put_text(root, "time_unit", unit_name(flow->clock.unit));
	put_bool(root, "stalling", capture_stalls(flow->capture));
	put_number(root, "unsure_switches", flow->totals.nr_unsure);
	partial_to_json(root, flow->capture);
	share_to_json(root, &share);
	losses_to_json(root, &flow->capture->losses);
}
