// SPDX-License-Identifier: MIT
#include "partial.h"
#include "profile.h"

static struct row *row_of(struct rows *rows, const struct symbol *function)
{
	uint32_t *place = vec_reach(&rows->places, function->index);

	if (!*place) {
		*vec_push(rows) = (struct row){ .function = function,
						.image = function->image };
		*place = rows->count;
	}
	return &rows->items[*place - 1];
}

/* An inlined function that is the outermost has no host to take its figures. */
static bool has_host(const struct node *node)
{
	return node->function->inlined && node->parent->function;
}

static const struct node *host_of(const struct node *node)
{
	while (has_host(node))
		node = node->parent;
	return node;
}

/* The rows that count its calls and its total. Returns how many there are. */
static size_t rows_of(struct profile *profile, const struct node *node,
		      struct row *rows[3])
{
	size_t count = 0;

	if (node->function->inlined)
		rows[count++] = row_of(&profile->inlined, node->function);
	if (has_host(node))
		return count;
	rows[count++] = row_of(&profile->rows, node->function);
	rows[count++] =
		row_of(&profile->libraries, &node->function->image->unnamed);
	return count;
}

static void add_own(struct row *row, const struct node *node)
{
	cost_add(&row->own, &node->own);
	row->bus.own += node->bus.own;
}

static void enter_node(struct profile *profile, const struct node *node)
{
	struct row *rows[3];
	size_t count = rows_of(profile, node, rows);

	while (count--)
		rows[count]->active++;
}

/* Only a node whose number has been cleared is added. */
static void leave_node(struct profile *profile, const struct node *node)
{
	struct row *row, *rows[3];
	size_t count = rows_of(profile, node, rows);

	while (count--) {
		row = rows[count];
		row->active--;
		if (node->number)
			continue;
		row->calls += node->calls;
		row->bus.at_most += node->bus.at_most;
		add_own(row, node);
		if (!row->active) {
			cost_add(&row->total, &node->total);
			row->bus.total += node->bus.total;
		}
	}
	if (node->number || !has_host(node))
		return;
	for (count = rows_of(profile, host_of(node), rows);
	     count-- > host_of(node)->function->inlined;)
		add_own(rows[count], node);
}

/* Without recursion, as the traced program's may be of any depth. */
static void add_up(struct profile *profile)
{
	const struct node *root = &profile->paths.root, *node = root->child;

	while (node) {
		enter_node(profile, node);
		if (node->child) {
			node = node->child;
			continue;
		}
		leave_node(profile, node);
		while (!node->sibling && node->parent != root) {
			node = node->parent;
			leave_node(profile, node);
		}
		node = node->sibling;
	}
}

/* A power of two of instructions, less 1, that at least half of the paths do not exceed. */
static uint64_t rarity_of(const struct paths *paths)
{
	size_t bits, sum = 0, counts[65] = {};

	vec_for_each(node, &paths->nodes)
		counts[(*node)->total.instructions ?
			       64 - __builtin_clzll((*node)->total.instructions) :
			       0]++;
	for (bits = 0; (sum += counts[bits]) < paths->nodes.count / 2;)
		bits++;
	return bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
}

static bool is_below_recursion(const struct node *node)
{
	return !node->parent->number || node->parent->base != node->parent;
}

/*
 * The first time, recursion is merged and the paths through it go. After that, the rarest do. A
 * caller's total is never less than its callee's, and the callers of an open call are open too;
 * so what stays is a tree.
 */
static void merge_paths(struct profile *profile)
{
	struct paths *paths = &profile->paths;
	bool first = !paths->merges_recursion;
	uint64_t rare, most = 0;
	struct node *node;

	if (first)
		paths_merge_recursion(paths);
	paths_sum_up(paths);
	rare = first ? 0 : rarity_of(paths);
	vec_for_each(item, &paths->nodes) {
		node = *item;
		if (node->nr_open || paths_is_outer(node) ||
		    (first ? !is_below_recursion(node) :
			     node->total.instructions > rare))
			continue;
		node->number = 0;
		most = first ? most + node->own.instructions :
			       MAX(most, node->own.instructions);
	}
	profile->merged_instructions += most;
	add_up(profile);
	paths_remove(paths);
	paths->limit = MAX(profile->most_paths, paths->nodes.count * 3 / 2);
}

static struct paths *paths_of(struct flow *flow)
{
	return &((struct profile *)flow->context)->paths;
}

static void on_enter(struct flow *flow, struct call *call)
{
	struct profile *profile = flow->context;

	profile->paths.limit = profile->paths.limit ?: profile->most_paths;
	if (unlikely(paths_are_full(&profile->paths)))
		merge_paths(profile);
	paths_enter(&profile->paths, flow->lane, call);
}

static void on_leave(struct flow *flow, struct call *call)
{
	paths_leave(call);
}

const struct observer profile_observer = {
	.only_sums = true,
	.shows_inlined = true,
	.paths = paths_of,
	.enter = on_enter,
	.leave = on_leave,
};

static int compare_rows(const void *a, const void *b)
{
	const struct row *left = a, *right = b;

	return COMPARE(right->own.instructions, left->own.instructions) ?:
		       strcmp(left->name, right->name)			?:
		       COMPARE(left->active, right->active);
}

/* Rows that are alike go by their symbols, or else keep their order. */
static struct rows finish_rows(struct rows rows)
{
	size_t count = 0;

	vec_for_each(row, &rows) {
		row->active = row->function ? row->function->index : count;
		if (row->name)
			rows.items[count++] = *row;
	}
	rows.count = count;
	vec_sort(&rows, compare_rows);
	release(rows.places.items);
	return (struct rows){ rows.items, rows.count, rows.room };
}

static bool is_outermost(const struct profile *profile,
			 const struct symbol *function)
{
	return paths_find(&profile->paths, &profile->paths.root, function);
}

void profile_finish(struct profile *profile)
{
	struct paths *paths = &profile->paths;

	paths_sum_up(paths);
	vec_for_each(node, &paths->nodes)
		(*node)->number = 0;
	add_up(profile);
	vec_for_each(node, &paths->nodes)
		(*node)->number = node - paths->nodes.items + 1;
	vec_for_each(row, &profile->rows)
		row->name = symbol_label(row->function);
	vec_for_each(row, &profile->inlined)
		if (!is_outermost(profile, row->function))
			row->name = symbol_label(row->function);
	vec_for_each(row, &profile->libraries)
		row->name = basename(row->image->path);
	profile->rows = finish_rows(profile->rows);
	profile->inlined = finish_rows(profile->inlined);
	profile->libraries = finish_rows(profile->libraries);
	vec_for_each(row, &profile->libraries)
		row->function = NULL;
}

bool profile_fold(const struct profile *profile, struct paths *folded)
{
	const struct paths *paths = &profile->paths;
	struct node *host, **hosts;
	bool has_inlined = false;

	vec_for_each(node, &paths->nodes)
		has_inlined |= has_host(*node);
	if (!has_inlined)
		return false;
	hosts = owned(calloc(paths->nodes.count + 1, sizeof(struct node *)));
	hosts[0] = &folded->root;
	vec_for_each(item, &paths->nodes) {
		const struct node *node = *item;

		host = hosts[node->parent->number];
		if (!has_host(node))
			host = paths_child(folded, host, node->function);
		cost_add(&host->own, &node->own);
		hosts[node->number] = host;
	}
	release(hosts);
	return true;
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

static void rows_release(struct rows *rows)
{
	release(rows->items);
	release(rows->places.items);
}

void profile_release(struct profile *profile)
{
	paths_release(&profile->paths);
	rows_release(&profile->rows);
	rows_release(&profile->inlined);
	rows_release(&profile->libraries);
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
