// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "topology-print.h"
#include "topology.h"
#include "print.h"

#define NAME_COLUMNS 44

static const char *compatible_of(const struct board *board, unsigned int index)
{
	return board ? board->parts.items[index].compatible : NULL;
}

static void print_remarks(const struct cst_component_desc *comp,
			  const char *compatible, bool in_force)
{
	if (comp->cpu >= 0)
		printf("  [CPU %d]", comp->cpu);
	if (comp->buffer_bytes)
		printf("  [%u bytes]", comp->buffer_bytes);
	if (kind_is(comp->kind, ROLE_UNSUPPORTED))
		printf("  [cst cannot drive %s]", compatible ?: "it");
	else if (comp->status & CST_STATUS_FAILED &&
		 kind_is(comp->kind, ROLE_COUNTER))
		/* The doctor says nothing of it while another counter works. */
		printf("  [failed; cst takes a counter that works]");
	else if (comp->status & CST_STATUS_FAILED)
		printf("  [failed; see \"cst doctor\"]");
	else if (in_force && !(comp->status & CST_STATUS_VERIFIED))
		printf("  [not touched yet]");
	if (comp->status & CST_STATUS_TAKEN_OVER)
		printf("  [taken over]");
	if (comp->status & CST_STATUS_IN_USE)
		printf("  [in use]");
}

struct tree {
	const struct cst_topology *topo;
	const struct board *board;
	bool shown[CST_MAX_COMPONENTS];
};

struct twig {
	unsigned int index;
	int depth;
	/* Of the component above, or -1 if that has just one. */
	int port;
};

/* Returns whether what feeds it is still to be shown. */
static bool print_twig(struct tree *tree, const struct twig *twig)
{
	const struct cst_component_desc *comp =
		cst_topology_component(tree->topo, twig->index);
	int used =
		printf("%*s%s", 2 * twig->depth, "", twig->depth ? "<- " : "");

	if (twig->port >= 0)
		used += printf("%d: ", twig->port);
	printf("%-*s ", MAX(NAME_COLUMNS - used, 0), comp->name);
	if (tree->shown[twig->index]) {
		puts("as above");
		return false;
	}
	tree->shown[twig->index] = true;
	fputs(kind_name(comp->kind), stdout);
	if (comp->address)
		printf(" at %#llx", comp->address);
	print_remarks(comp, compatible_of(tree->board, twig->index),
		      !tree->board);
	putchar('\n');
	return true;
}

static void print_upstream(struct tree *tree, unsigned int root,
			   unsigned int nr_links)
{
	DECLARE_VEC(struct twig) stack = {};
	const struct cst_link_desc *link;
	struct twig twig;
	unsigned int i;
	bool numbered;

	*vec_push(&stack) = (struct twig){ root, 0, -1 };
	while (stack.count) {
		twig = stack.items[--stack.count];
		numbered = kind_of(cst_topology_component(tree->topo, twig.index)
					   ->kind)
				   ->nr_inputs > 1;
		for (i = print_twig(tree, &twig) ? nr_links : 0; i--;) {
			link = cst_topology_link(tree->topo, i);
			if (link->to == twig.index)
				*vec_push(&stack) = (struct twig){
					link->from, twig.depth + 1,
					numbered ? link->to_port : -1
				};
		}
	}
	free(stack.items);
}

/* Each sink, and beneath it what feeds it; then what has no links. */
void print_as_tree(const struct cst_topology *topo, const struct board *board)
{
	struct tree tree = { topo, board };
	const struct cst_component_desc *comp;
	unsigned int i, nr_links = 0;

	while (cst_topology_link(topo, nr_links))
		nr_links++;
	topology_for_each(comp, i, topo)
		if (kind_is(comp->kind, ROLE_BUFFER | ROLE_PORT) &&
		    !topology_exit(topo, i))
			print_upstream(&tree, i, nr_links);
	topology_for_each(comp, i, topo)
		if (!tree.shown[i] && !topology_exit(topo, i))
			print_upstream(&tree, i, nr_links);
}

void print_as_json(const struct cst_topology *topo, const struct board *board)
{
	json_object *object, *root = topology_to_json(topo);
	unsigned int i;

	for (i = 0; (object = get_element(root, "components", i)); i++)
		if (compatible_of(board, i))
			put_text(object, "compatible", compatible_of(board, i));
	put_bool(root, "in_force", !board);
	print_json(root, false);
}

/* Names need no escapes, as they have neither quotes nor backslashes. */
void print_as_dot(const struct cst_topology *topo, const struct board *board)
{
	const struct cst_component_desc *comp;
	const struct cst_link_desc *link;
	unsigned int i;

	puts("digraph topology {\n\trankdir = LR;\n\tnode [shape = box];");
	topology_for_each(comp, i, topo) {
		printf("\tn%u [label = \"%s\\n%s", i, comp->name,
		       kind_name(comp->kind));
		if (comp->cpu >= 0)
			printf(", CPU %d", comp->cpu);
		if (comp->address)
			printf("\\n%#llx", comp->address);
		printf("\"%s];\n", kind_is(comp->kind, ROLE_UNSUPPORTED) ?
					   ", style = dashed" :
					   "");
	}
	for (i = 0; (link = cst_topology_link(topo, i)); i++)
		printf("\tn%u -> n%u [taillabel = %u, headlabel = %u];\n",
		       link->from, link->to, link->from_port, link->to_port);
	puts("}");
}

/* Properties that share a key share a line. */
static void print_properties(const struct cst_topology *topo, unsigned int index)
{
	const struct cst_property_desc *first, *property;
	bool done[CST_MAX_PROPERTIES] = {};
	unsigned int i, j;
	char *word;

	for (i = 0; (first = cst_topology_property(topo, i)); i++) {
		if (first->component != index || done[i])
			continue;
		printf("%s =", property_key(first));
		for (j = i; (property = cst_topology_property(topo, j)); j++) {
			if (property->component != index ||
			    property_key(property) != property_key(first))
				continue;
			word = property_word(property);
			printf(" %s", word);
			free(word);
			done[j] = true;
		}
		putchar('\n');
	}
}

static void print_section(const struct cst_topology *topo,
			  const struct board *board, unsigned int index)
{
	const struct cst_component_desc *comp =
		cst_topology_component(topo, index);
	const char *about = board_text(board, comp->name, "about");
	const char *mpidr = board_text(board, comp->name, "mpidr");
	const struct cst_link_desc *link;
	unsigned int i;

	printf("\n[%s]\nkind = %s\n", comp->name, kind_name(comp->kind));
	if (comp->address)
		printf("address = %#llx\n", comp->address);
	if (mpidr)
		printf("mpidr = %s\n", mpidr);
	else if (comp->cpu >= 0)
		printf("cpu = %d\n", comp->cpu);
	for (i = 0; (link = cst_topology_link(topo, i)); i++)
		if (link->from == index)
			printf("out%.0u = %s:%u\n", link->from_port,
			       cst_topology_component(topo, link->to)->name,
			       link->to_port);
	print_properties(topo, index);
	if (about)
		printf("about = %s\n", about);
}

static void print_entries(const struct board *board, const char *name)
{
	const struct ini_section *section =
		board ? ini_section(&board->ini, name) : NULL;

	if (!section)
		return;
	vec_for_each(entry, &section->entries)
		if (strcasecmp(entry->key, "base") != 0 &&
		    strcasecmp(entry->key, "power") != 0 &&
		    strcasecmp(entry->key, "version") != 0)
			printf("%s = %s\n", entry->key, entry->value);
}

void print_as_board(const struct cst_topology *topo, const struct board *board)
{
	unsigned int i;

	puts("[board]\nversion = 1");
	print_entries(board, "board");
	if (board && board->initiators.count) {
		puts("\n[initiators]");
		print_entries(board, "initiators");
	}
	for (i = 0; cst_topology_component(topo, i); i++)
		print_section(topo, board, i);
}
