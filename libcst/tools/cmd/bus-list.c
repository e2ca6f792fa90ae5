// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "attributes.h"
#include "table.h"
#include "topology.h"
#include "commands.h"
#include "print.h"

enum list_part {
	PROBES,
	INITIATORS,
	COLUMNS,
	FILTERS
};

static const char *const part_names[] = { "probes", "initiators", "columns",
					  "filters", NULL };

static void list_probes(json_object *array, const struct board *board)
{
	const struct cst_topology *topo = board->topo;
	const struct cst_component_desc *comp;
	struct cst_probe_info info;
	json_object *object;
	unsigned int i;

	topology_for_each(comp, i, topo) {
		if (!kind_is(comp->kind, ROLE_PROBE))
			continue;
		object = append_object(array);
		put_text(object, "name", comp->name);
		if (topology_probe_info(topo, i, &info)) {
			put_text(object, "feeds",
				 cst_topology_component(topo,
							topology_exit(topo, i)->to)
					 ->name);
			put_number(object, "id", info.id);
		} else {
			put_text(object, "feeds", NULL);
			put_text(object, "id", NULL);
		}
		put_bool(object, "ddr", board_has_ddr_probe(board, comp->name));
		put_text(object, "meaning",
			 board_text(board, comp->name, "about") ?: "");
	}
}

static void add_columns(json_object *array, const char *record,
			const struct column *column)
{
	json_object *object;

	for (; column->name; column++) {
		if (column->source == FROM_ATTRIBUTE)
			continue;
		object = append_object(array);
		put_text(object, "record", record);
		put_text(object, "name", column->name);
		put_text(object, "meaning", column->meaning);
	}
}

static void list_columns(json_object *array, enum cst_kind kind)
{
	unsigned int type;

	add_columns(array, "every", common_columns);
	for (type = 0; type < NR_RECORD_TYPES; type++)
		if (!kind || type == CST_BUS_RAW ||
		    (type >= CST_BUS_TRACER) == (kind == CST_KIND_CPT1_TRACER))
			add_columns(array, record_name(type), columns_of(type));
}

static void list_filters(json_object *array)
{
	const struct attribute *attribute;
	json_object *object, *values;
	unsigned int i, value;

	for (i = 0; cst_attribute_name(i); i++) {
		attribute = attribute_of(i);
		object = append_object(array);
		put_text(object, "name", cst_attribute_name(i));
		put_number(object, "max", (1U << attribute->bits) - 1);
		put_text(object, "meaning", attribute->meaning);
		values = put_object(object, "values");
		for (value = 0; value < attribute->nr_symbols; value++)
			if (attribute->symbols[value])
				put_number(values, attribute->symbols[value],
					   value);
	}
}

static void print_filter(json_object *item)
{
	struct json_object_iter value;
	int column = 0;

	printf("  %-11s 0 to %-5" PRIu64 " %s\n", get_text(item, "name"),
	       get_number(item, "max"), get_text(item, "meaning"));
	json_object_object_foreachC(get_member(item, "values", json_type_object),
				    value) {
		if (column + strlen(value.key) > 72)
			column = putchar('\n') - '\n';
		column += printf("%*s%s=%s", column ? 1 : 25, "", value.key,
				 json_object_get_string(value.val));
	}
	if (column)
		putchar('\n');
}

static void print_item(enum list_part part, json_object *item)
{
	const char *name = get_text(item, "name"),
		   *meaning = get_text(item, "meaning");

	if (part == PROBES && !*get_text(item, "feeds"))
		printf("  %-24s %-8s %3s  %s\n", name, "-", "-", meaning);
	else if (part == PROBES)
		printf("  %-24s %-8s %3" PRIu64 "  %s\n", name,
		       get_text(item, "feeds"), get_number(item, "id"), meaning);
	else if (part == COLUMNS)
		printf("  %-13s %-18s %s\n", get_text(item, "record"), name,
		       meaning);
	else if (part == FILTERS)
		print_filter(item);
	else if (get_number(item, "first") == get_number(item, "last"))
		printf("  %-24s %" PRIu64 "\n", name, get_number(item, "first"));
	else
		printf("  %-24s %" PRIu64 "-%" PRIu64 "\n", name,
		       get_number(item, "first"), get_number(item, "last"));
}

static void print_parts(json_object *root)
{
	static const char *const titles[] = {
		"Probes, what each feeds, and its number in messages:",
		"Initiators and their IDs; others can be given by number:",
		"Columns, by record:",
		"CP Tracer 2's filters, which are also the columns of a transaction:",
	};
	json_object *item;
	unsigned int part;
	size_t i;

	for (part = 0; part_names[part]; part++) {
		if (!get_member(root, part_names[part], json_type_array))
			continue;
		puts(titles[part]);
		for (i = 0; (item = get_element(root, part_names[part], i)); i++)
			print_item(part, item);
	}
	json_object_put(root);
}

static int list(const char *name, unsigned int parts, bool json)
{
	bool needs_board = name || (parts & (1U << PROBES | 1U << INITIATORS));
	struct board *board = needs_board ? board_load(name) :
					    board_of_machine();
	enum cst_kind kind = board ? topology_probe_kind(board->topo) : 0;
	json_object *root;

	if (needs_board && !kind) {
		if (board)
			note("%s describes no bus probes", board->title);
		board_free(board);
		return -1;
	}
	root = must(json_object_new_object());
	if (board && (parts & 1U << PROBES))
		list_probes(put_array(root, "probes"), board);
	if (board && (parts & 1U << INITIATORS))
		initiators_to_json(&board->initiators, root);
	if (parts & 1U << COLUMNS)
		list_columns(put_array(root, "columns"), kind);
	if ((parts & 1U << FILTERS) &&
	    (kind != CST_KIND_CPT1_TRACER || parts == 1U << FILTERS))
		list_filters(put_array(root, "filters"));
	if (json)
		print_json(root, false);
	else
		print_parts(root);
	board_free(board);
	return 0;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "board", required_argument, NULL, 'b' },
		{ "json", no_argument, NULL, 'j' },
		OPTION_HELP,
		{},
	};
	const char *board = NULL;
	unsigned int parts = 0;
	bool json = false;
	int option;

	while ((option = next_option(argc, argv, "h", options)) != -1) {
		if (option == 'b')
			board = optarg;
		json |= option == 'j';
	}
	while (optind < argc)
		parts |= option_words("the list", argv[optind++], part_names);
	return !!list(board, parts ?: ~0U, json);
}

EMBED_HELP("bus-list");

const struct command bus_list_command = {
	.name = "bus list",
	.help = help,
	.run = run,
};
