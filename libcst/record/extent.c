// SPDX-License-Identifier: MIT
/*
 * A stop comparator cannot count: it ends the trace at the first return, even that of an
 * inner call. So stops are used only where the image's call graph shows that there is no
 * inner call. A signal handler or another coroutine can run at any time, and either begins
 * at a function whose address is taken. So no such function may lead to the traced ones.
 *
 * Failing that, a function that calls only known code can be traced by address ranges,
 * which have no state to lose.
 */
#include "insn.h"
#include "extent.h"

/* A longer jump out of a function with no symbol is taken for a tail call. */
#define MAX_UNNAMED_BYTES 1024

enum trait {
	/* It makes a call or a jump whose target is not known. */
	CALLS_UNKNOWN = 1 << 0,
	/* Such a call could have it as its target. */
	ADDRESS_TAKEN = 1 << 1,
	/* It is to be traced; one that is leads to it; it leads to one that is. */
	ROOT = 1 << 4,
	CALLEE = 1 << 2,
	CALLER = 1 << 3,
};

struct edge {
	size_t from;
	size_t to;
};

struct graph {
	const struct image *image;
	/* One for each symbol. */
	uint8_t *traits;
	DECLARE_VEC(struct edge) edges;
};

/* Returns false for code without a symbol, which includes stubs. */
static bool node_at(const struct graph *graph, uint64_t address, size_t *node)
{
	const struct symbol *symbol = image_symbol_at(graph->image, address);

	if (!symbol->bytes)
		return false;
	*node = symbol - graph->image->symbols.items;
	return true;
}

static void take_address(struct graph *graph, uint64_t address)
{
	size_t node;

	if (node_at(graph, address, &node) &&
	    graph->image->symbols.items[node].address == address)
		graph->traits[node] |= ADDRESS_TAKEN;
}

static void add_branch(struct graph *graph, uint64_t address,
		       const struct insn *insn)
{
	struct edge edge;
	bool from_known = node_at(graph, address, &edge.from);
	bool to_known = insn->type == INSN_DIRECT &&
			node_at(graph, insn->value, &edge.to);

	if (from_known && !to_known)
		graph->traits[edge.from] |= CALLS_UNKNOWN;
	else if (to_known && !from_known)
		graph->traits[edge.to] |= ADDRESS_TAKEN;
	else if (to_known && (edge.from != edge.to || insn->links))
		*vec_push(&graph->edges) = edge;
}

static void scan_code(struct graph *graph)
{
	const struct image *image = graph->image;
	uint64_t address, pages[32] = {};
	struct insn insn;

	for (address = image->text_start; address < image->text_end;
	     address += A64_BYTES) {
		insn = a64_at(image, address);
		if (insn.type == INSN_DIRECT || insn.type == INSN_INDIRECT)
			add_branch(graph, address, &insn);
		else if (insn.type == INSN_ADR)
			take_address(graph, insn.value);
		else if (insn.type == INSN_ADRP)
			pages[insn.rd] = insn.value;
		else if (insn.type == INSN_ADD)
			take_address(graph, pages[insn.rn] + insn.value);
	}
}

/*
 * 32-bit code builds addresses in too many ways, so any function may be called
 * through a pointer. Literal pools only add edges that are not there.
 */
static void scan_aarch32(struct graph *graph)
{
	const struct image *image = graph->image;
	struct insn insn;

	vec_for_each(symbol, &image->symbols) {
		struct walk walk = { image, symbol->address, symbol->thumb };

		graph->traits[symbol - image->symbols.items] |= ADDRESS_TAKEN;
		while (walk.address - symbol->address < symbol->bytes) {
			insn = walk_next(&walk);
			if (insn.type == INSN_DIRECT ||
			    insn.type == INSN_INDIRECT)
				add_branch(graph, walk.address - insn.bytes,
					   &insn);
		}
	}
}

static void take_word(uint64_t word, void *graph)
{
	take_address(graph, word);
}

static bool ends_path(const struct insn *insn)
{
	return insn_branches(insn) && !insn->conditional && !insn->links;
}

/* Stops after the first instruction that nothing follows or jumps past, or else at @end. */
static struct insn sweep(struct walk *walk, uint64_t end)
{
	uint64_t furthest = walk->address;
	struct insn insn;

	do {
		insn = walk_next(walk);
		if (insn.type == INSN_DIRECT && !insn.links && insn.value < end)
			furthest = MAX(furthest, insn.value);
	} while (walk->address < end &&
		 (!ends_path(&insn) || walk->address <= furthest));
	return insn;
}

uint64_t function_length(const struct image *image, uint64_t address, bool thumb)
{
	struct walk walk = { image, address, thumb };

	sweep(&walk, MIN(address + MAX_UNNAMED_BYTES, image->text_end));
	return walk.address - address;
}

/* Assembly can run on into the next function. A call at the very end does not return. */
static void add_fallthroughs(struct graph *graph)
{
	const struct image *image = graph->image;
	struct walk walk;
	struct insn last;

	vec_for_each(symbol, &image->symbols) {
		walk = (struct walk){ image, symbol->address, symbol->thumb };
		last = sweep(&walk, symbol->address + symbol->bytes);
		if (!ends_path(&last) && !last.links)
			add_branch(graph, symbol->address,
				   &(struct insn){ INSN_DIRECT,
						   .value = symbol->address +
							    symbol->bytes });
	}
}

/* Spreads @trait from the roots along the edges, or for CALLER against them. */
static void spread(struct graph *graph, enum trait trait)
{
	bool grown = true;
	size_t from, to;

	while (grown) {
		grown = false;
		vec_for_each(edge, &graph->edges) {
			from = trait == CALLEE ? edge->from : edge->to;
			to = trait == CALLEE ? edge->to : edge->from;
			if (!(graph->traits[from] & (ROOT | trait)) ||
			    (graph->traits[to] & trait))
				continue;
			graph->traits[to] |= trait;
			grown = true;
		}
	}
}

static uint8_t traits_of(const struct graph *graph, const struct symbol *symbol)
{
	return graph->traits[symbol - graph->image->symbols.items];
}

static bool may_reenter(const struct graph *graph)
{
	uint8_t traits;

	vec_for_each(symbol, &graph->image->symbols) {
		traits = traits_of(graph, symbol);
		if ((traits & ROOT) && (traits & CALLEE))
			return true;
		/* The start-up code takes main's address, and calls it once. */
		if ((traits & (ROOT | CALLER)) && (traits & ADDRESS_TAKEN) &&
		    strcmp(symbol->name, "main") != 0)
			return true;
	}
	return false;
}

/*
 * The first instruction is the start address, and cannot be a stop too. Nor can
 * a conditional return, as a comparator matches even if that is not taken.
 */
static void mark_returns(struct image *image, const struct symbol *function)
{
	struct walk walk = { image, function->address, function->thumb };
	struct insn insn;

	walk_next(&walk);
	while (walk.address - function->address < function->bytes) {
		insn = walk_next(&walk);
		if (insn.type == INSN_RETURN && !insn.conditional)
			image_add_mark(image, MARK_RETURN,
				       walk.address - insn.bytes, 0);
	}
}

static bool reach_is_known(const struct graph *graph)
{
	vec_for_each(symbol, &graph->image->symbols)
		if ((traits_of(graph, symbol) & (ROOT | CALLEE)) &&
		    (traits_of(graph, symbol) & CALLS_UNKNOWN))
			return false;
	return true;
}

static bool may_have_handlers(const struct image *image)
{
	vec_for_each(symbol, &image->symbols)
		if (!strcmp(symbol->name, "signal") ||
		    !strcmp(symbol->name, "signal@plt") ||
		    strstr(symbol->name, "sigaction") ||
		    strstr(symbol->name, "_signal@plt"))
			return true;
	return false;
}

static void build(struct graph *graph, const struct mapped *file)
{
	const struct image *image = graph->image;
	size_t node;

	graph->traits = owned(calloc(image->symbols.count, 1));
	vec_for_each(mark, &image->marks)
		if (mark->type == MARK_ENTRY &&
		    node_at(graph, mark->address, &node))
			graph->traits[node] |= ROOT;
	if (image->aarch32) {
		scan_aarch32(graph);
	} else {
		scan_code(graph);
		elf_visit_pointers(file, take_word, graph);
	}
	add_fallthroughs(graph);
	spread(graph, CALLEE);
	spread(graph, CALLER);
}

void extent_mark(struct image *image, const struct mapped *file, bool tight)
{
	struct graph graph = { .image = image };
	bool has_roots = false, stops, ranges;

	vec_for_each(mark, &image->marks)
		has_roots |= mark->type == MARK_ENTRY;
	if (!has_roots)
		return;
	build(&graph, file);
	stops = !may_reenter(&graph);
	ranges = reach_is_known(&graph) && (tight || !may_have_handlers(image));
	vec_for_each(symbol, &image->symbols) {
		if (stops && (traits_of(&graph, symbol) & ROOT))
			mark_returns(image, symbol);
		if (ranges && (traits_of(&graph, symbol) & (ROOT | CALLEE)))
			image_add_mark(image, MARK_REACH, symbol->address,
				       symbol->bytes);
	}
	release(graph.edges.items);
	release(graph.traits);
}
