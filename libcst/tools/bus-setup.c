// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "attributes.h"
#include "bus-setup.h"
#include "names.h"
#include "numbers.h"
#include "topology.h"
#include "board-apply.h"

const struct option bus_setup_options[] = {
	{ "access", required_argument, NULL, OPTION_ACCESS },
	{ "board", required_argument, NULL, OPTION_BOARD },
	{ "exclude", required_argument, NULL, OPTION_EXCLUDE },
	{ "filter", required_argument, NULL, OPTION_FILTER },
	{ "initiator", required_argument, NULL, OPTION_INITIATOR },
	{ "layout", required_argument, NULL, OPTION_LAYOUT },
	{ "origin", required_argument, NULL, OPTION_ORIGIN },
	{ "probe", required_argument, NULL, OPTION_PROBE },
	{ "range", required_argument, NULL, OPTION_RANGE },
	{ "take-over", no_argument, NULL, OPTION_TAKE_OVER },
	{ "window", required_argument, NULL, OPTION_WINDOW },
	{},
};

static void parse_window(struct cst_probe_desc *desc, const char *text)
{
	uint64_t us;

	desc->window_cycles = option_window(text, &us);
	desc->window_us = us;
}

static void parse_addresses(struct cst_probe_desc *desc, const char *text,
			    bool exclude)
{
	uint64_t low, high;

	if (desc->flags & CST_PROBE_RANGE)
		usage_error(
			"a probe has one range, so there can be only one --range or --exclude");
	if (!strstr(text, "..") || !parse_range(text, "..", &low, &high))
		usage_error("a range is LOW..HIGH, like 0x800000000..0x8000fffff; not \"%s\"",
			    text);
	desc->address_low = low;
	desc->address_high = high;
	desc->flags |= CST_PROBE_RANGE | (exclude ? CST_PROBE_EXCLUDE : 0);
}

void bus_setup_option(struct bus_setup *setup, int option, const char *text)
{
	static const char *const accesses[] = { "read", "write", "both", NULL };
	static const char *const origins[] = { "cpu-instruction", "cpu-data",
					       "dma", NULL };
	struct cst_probe_desc *desc = &setup->desc;

	switch (option) {
	case OPTION_ACCESS:
		desc->chosen.access |= option_words("--access", text, accesses);
		if (desc->chosen.access > CST_ACCESS_WRITE)
			desc->chosen.access = CST_ACCESS_READ | CST_ACCESS_WRITE;
		break;
	case OPTION_BOARD:
		setup->choice.name = text;
		break;
	case OPTION_TAKE_OVER:
		setup->choice.flags |= CST_TOPOLOGY_TAKE_OVER;
		break;
	case OPTION_EXCLUDE:
	case OPTION_RANGE:
		parse_addresses(desc, text, option == OPTION_EXCLUDE);
		break;
	case OPTION_FILTER:
		*vec_push(&setup->filters) = text;
		break;
	case OPTION_INITIATOR:
		if (setup->initiator_list)
			usage_error(
				"give --initiator once, with commas between the names");
		setup->initiator_list = text;
		break;
	case OPTION_LAYOUT:
		setup->layout_path = text;
		break;
	case OPTION_ORIGIN:
		desc->chosen.origins |= option_words("--origin", text, origins);
		break;
	case OPTION_PROBE:
		*vec_push(&setup->probe_lists) = text;
		break;
	default:
		parse_window(desc, text);
	}
}

const struct initiators *bus_setup_initiators(const struct bus_setup *setup)
{
	static const struct initiators none;

	return setup->board ? &setup->board->initiators : &none;
}

static bool is_in_force(const struct cst_topology *topo,
			const struct cst_field_desc *wanted, bool exactly)
{
	const struct cst_field_desc *field;
	unsigned int i;

	for (i = 0; (field = cst_topology_field(topo, i)); i++)
		if (exactly ? !memcmp(field, wanted, sizeof(*field)) :
			      !strcmp(field->name, wanted->name))
			return true;
	return false;
}

bool bus_setup_has_field(const struct bus_setup *setup, const char *name)
{
	struct cst_field_desc wanted = {};

	snprintf(wanted.name, sizeof(wanted.name), "%s", name);
	return is_in_force(setup->topo, &wanted, false);
}

/*
 * The layout in force may be the user's, and stays unless they name another.
 * Only a change needs the right to change the topology.
 */
static int put_layout_in_force(struct bus_setup *setup)
{
	struct cst_topology *wanted = must(cst_topology_new());
	const struct cst_component_desc *comp;
	const struct cst_field_desc *field;
	struct cst_error err;
	bool enough = true;
	unsigned int i, flags = setup->choice.flags;

	cst_topology_set_layout(wanted, setup->layout.fields);
	for (i = 0; (field = cst_topology_field(wanted, i)); i++)
		enough &= is_in_force(setup->topo, field, setup->layout_path);
	/* A named layout may also lack what another has left in force. */
	enough &= !setup->layout_path || !cst_topology_field(setup->topo, i);
	cst_topology_free(wanted);
	if (enough)
		return 0;
	cst_topology_set_layout(setup->topo, setup->layout.fields);
	/* What has been left out before may be so again. */
	topology_for_each(comp, i, setup->topo)
		if (comp->status & CST_STATUS_FAILED)
			flags |= CST_TOPOLOGY_PARTIAL;
	return cst_topology_apply(setup->topo, flags, &err) ?
		       fail_driver(&err) :
		       0;
}

static void add_probe(struct bus_setup *setup, const char *name)
{
	vec_for_each(probe, &setup->probes)
		if (*probe == name)
			return;
	*vec_push(&setup->probes) = name;
}

/* A DDR controller takes no filters, so "all" has it only where there is nothing else. */
static bool is_among_all(const struct bus_setup *setup,
			 const struct cst_component_desc *comp)
{
	return comp->kind == setup->layout.kind ||
	       !topology_has(setup->topo, setup->layout.kind);
}

/* @wanted is a probe, the component that it feeds, or "all". */
static int choose_probes(struct bus_setup *setup, const char *wanted)
{
	const struct cst_topology *topo = setup->topo;
	int index = cst_topology_find(topo, wanted);
	bool is_ddr = !strcasecmp(wanted, DDR_PROBES);
	const struct cst_component_desc *comp;
	const struct cst_link_desc *link;
	struct names names = {};
	bool found = false;
	unsigned int i;

	topology_for_each(comp, i, topo) {
		if (!kind_is(comp->kind, ROLE_PROBE))
			continue;
		names_add(&names, comp->name);
		link = topology_exit(topo, i);
		if ((int)i == index || (link && link->to == index) ||
		    (is_ddr && board_has_ddr_probe(setup->board, comp->name)) ||
		    (!strcasecmp(wanted, "all") && is_among_all(setup, comp))) {
			add_probe(setup, comp->name);
			found = true;
		}
	}
	if (!found)
		return fail_unknown("probe", wanted, &names);
	free(names.items);
	return 0;
}

static int choose_list(struct bus_setup *setup, const char *list)
{
	char *item, *copy = copy_text(list), *rest = copy;
	int ret = 0;

	while (!ret && (item = strsep(&rest, ", ")))
		ret = *item ? choose_probes(setup, item) : 0;
	free(copy);
	return ret;
}

static int resolve_probes(struct bus_setup *setup)
{
	const char *usual = board_text(setup->board, "board", "probes");

	if (!setup->probe_lists.count && usual)
		*vec_push(&setup->probe_lists) = usual;
	vec_for_each(list, &setup->probe_lists)
		if (choose_list(setup, *list))
			return -1;
	return setup->probes.count ?
		       0 :
		       fail("name a probe with --probe; \"cst bus list\" has them");
}

static int choose_masters(const struct bus_setup *setup, const char *list,
			  struct cst_selection *selection)
{
	bool chosen[NR_MASTERS] = {};
	unsigned int id;

	if (list && initiators_choose(bus_setup_initiators(setup), list, chosen,
				      NR_MASTERS))
		return -1;
	for (id = 0; id < NR_MASTERS; id++)
		selection->masters[id / 64] |= (uint64_t)chosen[id] << id % 64;
	return 0;
}

static int resolve_filters(struct bus_setup *setup)
{
	const struct initiators *initiators = bus_setup_initiators(setup);
	struct cst_probe_desc *desc = &setup->desc;

	vec_for_each(filter, &setup->filters)
		if (filter_parse(desc, *filter, initiators))
			return -1;
	if (choose_masters(setup, setup->versus_list, &desc->tracer.versus))
		return -1;
	if (setup->layout.kind == CST_KIND_CPT1_TRACER)
		return choose_masters(setup, setup->initiator_list,
				      &desc->chosen);
	return setup->initiator_list ?
		       filter_initiators(desc, setup->initiator_list,
					 initiators) :
		       0;
}

int bus_setup_resolve(struct bus_setup *setup)
{
	enum cst_kind kind;
	struct cst_error err;

	if (!setup->topo && cst_topology_read(&setup->topo, &err))
		return fail_driver(&err);
	kind = topology_probe_kind(setup->topo);
	if (!kind)
		return fail(
			"the current topology has no bus probes; those are TI's CP Tracers");
	setup->board = setup->choice.name ? board_load(setup->choice.name) :
					    board_of_machine();
	if (layout_load(&setup->layout, kind, NULL, setup->layout_path) ||
	    (!setup->unlearnt &&
	     layout_add_learnt(&setup->layout, setup->board)) ||
	    resolve_probes(setup) || resolve_filters(setup))
		return -1;
	return put_layout_in_force(setup);
}

int bus_setup_finish(struct bus_setup *setup)
{
	/* A shipped file's trace units are of no concern to a bus, and may be inferred. */
	if (!setup->choice.name)
		setup->choice.flags |= CST_TOPOLOGY_PARTIAL;
	setup->topo = board_in_force(&setup->choice, &setup->applied);
	return setup->topo ? bus_setup_resolve(setup) : -1;
}

void bus_setup_release(struct bus_setup *setup)
{
	layout_release(&setup->layout);
	cst_topology_free(setup->topo);
	board_free(setup->board);
	free(setup->probes.items);
	free(setup->filters.items);
	free(setup->probe_lists.items);
}

struct cst_request *bus_setup_request(const struct bus_setup *setup,
				      const struct cst_probe_desc *desc,
				      unsigned int flags)
{
	struct cst_request *request = must(cst_request_new_bus(flags));
	struct cst_probe_desc named = *desc;

	vec_for_each(name, &setup->probes) {
		memcpy(named.name, *name, sizeof(named.name));
		if (cst_request_add_probe(request, &named, sizeof(named)))
			must(NULL);
	}
	return request;
}

int bus_fail_driver(const struct bus_setup *setup, const struct cst_error *err)
{
	const struct cst_probe_desc *desc = &setup->desc;

	fail_driver(err);
	if (err->cause == CST_CAUSE_LAYOUT)
		note("%s", layout_advice(setup->layout.kind));
	if (err->cause == CST_CAUSE_NO_ROUTE)
		note("a traced recording has one buffer; polling takes any probes together");
	if (err->cause == CST_CAUSE_UNSUPPORTED &&
	    setup->layout.kind == CST_KIND_CPT2_PROBE &&
	    desc->chosen.access > CST_ACCESS_WRITE &&
	    desc->measure != CST_MEASURE_TRANSACTIONS)
		note("record twice, with --access read and with --access write; \"cst bus top\" takes them in turns");
	return -1;
}
