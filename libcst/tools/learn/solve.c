// SPDX-License-Identifier: MIT
/*
 * From sightings to the entries of a layout.
 *
 * A bit's true place is never ruled out, so it is among those that remain. Where several
 * remain, the layout says that they were alike. Where a bit never varied, it says that all
 * its possible places were fixed. For any message of which both hold, the field is right.
 */
#include "learn.h"

#define SEEN_AS_0 1
#define SEEN_AS_1 2
#define SEEN_BOTH (SEEN_AS_0 | SEEN_AS_1)

#define NR_PLACES (MESSAGE_WORDS * 64)
/* What a layout file takes. */
#define MAX_ALIKE 128

#define for_each_field(field, solver)              \
	for (__auto_type field = (solver)->fields; \
	     field < (solver)->fields + CST_NR_VALUES; field++)
#define for_each_clue(clue, field)              \
	for (__auto_type clue = (field)->clues; \
	     clue < (field)->clues + (field)->width; clue++)

struct pair {
	unsigned int places[2];
	bool inverted;
};

/* What messages must be like, for the fields that are not wholly known. */
struct conditions {
	struct bitset fixed;
	struct bitset ones;
	DECLARE_VEC(struct pair) alike;
};

static bool has(const struct bitset *set, unsigned int place)
{
	return place < NR_PLACES && set->words[place / 64] >> place % 64 & 1;
}

static unsigned int nr_places(const struct clue *clue)
{
	unsigned int i, count = 0;

	for (i = 0; i < MESSAGE_WORDS; i++)
		count += __builtin_popcountll(clue->same.words[i] |
					      clue->opposite.words[i]);
	return count;
}

static bool is_confirmed(const struct clue *clue)
{
	return clue->seen[0] == SEEN_BOTH && clue->seen[1] == SEEN_BOTH;
}

void solver_reset(struct solver *solver, const struct shape *shape)
{
	struct bitset all = {};
	unsigned int i;

	for (i = 0; i < shape->nr_words; i++)
		all.words[i] = UINT64_MAX >> (64 - shape->bits[i]);
	solver->shape = *shape;
	solver->round = 0;
	solver->nr_messages = 0;
	solver->ones = all.words[0];
	solver->zeros = all.words[0];
	for_each_field(field, solver)
		for_each_clue(clue, field)
			*clue = (struct clue){ all, all };
}

static void narrow(struct clue *clue, const struct bitset *same,
		   const struct bitset *opposite)
{
	unsigned int i;

	for (i = 0; i < MESSAGE_WORDS; i++) {
		clue->same.words[i] &= same->words[i];
		clue->opposite.words[i] &= opposite->words[i];
	}
}

void solver_observe(struct solver *solver, const struct truth *truth,
		    const struct bitset *messages, size_t count)
{
	/* By value: the places that had it in every message. */
	struct bitset always[2];
	unsigned int i, bit, value;
	size_t at;

	if (!count)
		return;
	memset(always, 0xff, sizeof(always));
	for (at = 0; at < count; at++) {
		for (i = 0; i < MESSAGE_WORDS; i++) {
			always[0].words[i] &= ~messages[at].words[i];
			always[1].words[i] &= messages[at].words[i];
		}
	}
	solver->nr_messages += count;
	solver->zeros &= always[0].words[0];
	solver->ones &= always[1].words[0];
	for (i = 0; i < CST_NR_VALUES; i++) {
		for (bit = 0;
		     truth->known[i] >> bit && bit < solver->fields[i].width;
		     bit++) {
			struct clue *clue = &solver->fields[i].clues[bit];

			if (!(truth->known[i] >> bit & 1))
				continue;
			value = truth->values[i] >> bit & 1;
			clue->seen[solver->round] |= value ? SEEN_AS_1 :
							     SEEN_AS_0;
			narrow(clue, &always[value], &always[!value]);
		}
	}
}

uint64_t solver_varied(const struct unknown *field, unsigned int round)
{
	uint64_t bits = 0;

	for_each_clue(clue, field)
		bits |= (uint64_t)(clue->seen[round] == SEEN_BOTH)
			<< (clue - field->clues);
	return bits;
}

bool solver_fits(const struct unknown *field)
{
	for_each_clue(clue, field)
		if ((clue->seen[0] | clue->seen[1]) == SEEN_BOTH &&
		    !nr_places(clue) &&
		    !(field->optional >> (clue - field->clues) & 1))
			return false;
	return true;
}

/* Returns whether that ruled anything out. */
static bool claim(struct solver *solver, const struct clue *owner)
{
	struct bitset others;
	bool changed = false;
	unsigned int i;

	for (i = 0; i < MESSAGE_WORDS; i++)
		others.words[i] =
			~(owner->same.words[i] | owner->opposite.words[i]);
	for_each_field(field, solver) {
		for_each_clue(clue, field) {
			unsigned int before = nr_places(clue);

			if (clue != owner)
				narrow(clue, &others, &others);
			changed |= nr_places(clue) != before;
		}
	}
	return changed;
}

/* No two bits share a place. */
static void eliminate(struct solver *solver)
{
	bool changed;

	do {
		changed = false;
		for_each_field(field, solver)
			for_each_clue(clue, field)
				if (is_confirmed(clue) && nr_places(clue) == 1)
					changed |= claim(solver, clue);
	} while (changed);
}

static const struct bitset *places_of(const struct unknown *field,
				      unsigned int bit, bool inverted)
{
	return inverted ? &field->clues[bit].opposite : &field->clues[bit].same;
}

/* How many of the found bits, from the lowest of @bits, can lie side by side from @place. */
static unsigned int run_from(const struct unknown *field, uint64_t bits,
			     unsigned int place, bool inverted,
			     const struct bitset *used)
{
	unsigned int length = 0;

	for (; bits && place % 64 + length < 64 && !has(used, place + length) &&
	       has(places_of(field, __builtin_ctzll(bits), inverted),
		   place + length);
	     bits &= bits - 1)
		length++;
	return length;
}

/* Returns the text of a position, or NULL if a layout cannot express one. */
static char *position_of(const struct unknown *field, bool inverted)
{
	unsigned int place, best, length, longest, pieces = 0;
	char *longer, *text = copy_text(inverted ? "!" : "");
	uint64_t bits = field->found;
	struct bitset used = {};

	while (bits) {
		for (place = 0, best = 0, longest = 0; place < NR_PLACES;
		     place++) {
			length = run_from(field, bits, place, inverted, &used);
			best = length > longest ? place : best;
			longest = MAX(length, longest);
		}
		if (!longest || pieces == CST_MAX_PIECES) {
			free(text);
			return NULL;
		}
		longer = format("%s%s%u:%u:%u", text, pieces++ ? "," : "",
				best / 64, best % 64 + longest - 1, best % 64);
		free(text);
		text = longer;
		for (; longest--; bits &= bits - 1)
			used.words[best / 64] |= UINT64_C(1)
						 << (best % 64 + longest);
	}
	return text;
}

static void add_pair(struct conditions *conditions, const struct pair *pair)
{
	vec_for_each(other, &conditions->alike)
		if (other->places[0] == pair->places[0] &&
		    other->places[1] == pair->places[1] &&
		    other->inverted == pair->inverted)
			return;
	*vec_push(&conditions->alike) = *pair;
}

static void require_alike(struct conditions *conditions, const struct clue *clue)
{
	unsigned int place, first = NR_PLACES;

	for (place = 0; place < NR_PLACES; place++) {
		if (!has(&clue->same, place) && !has(&clue->opposite, place))
			continue;
		if (first == NR_PLACES)
			first = place;
		else
			add_pair(conditions,
				 &(struct pair){
					 { first, place },
					 has(&clue->same, first) !=
						 has(&clue->same, place) });
	}
}

/* Returns the value that the bit is taken to have: the one that both rounds saw. */
static bool require_fixed(struct conditions *conditions, const struct clue *clue)
{
	unsigned int i, seen = (clue->seen[0] & clue->seen[1]) ?:
				       clue->seen[0] | clue->seen[1];
	bool value = seen == SEEN_AS_1;

	for (i = 0; i < MESSAGE_WORDS; i++) {
		conditions->fixed.words[i] |= clue->same.words[i] |
					      clue->opposite.words[i];
		conditions->ones.words[i] |= value ? clue->same.words[i] :
						     clue->opposite.words[i];
	}
	return value;
}

/* Returns the other bits' values. */
static uint64_t add_conditions(struct conditions *conditions,
			       struct unknown *field)
{
	uint64_t bit, rest = 0;

	field->finding = FINDING_WHOLE;
	for_each_clue(clue, field) {
		bit = UINT64_C(1) << (clue - field->clues);
		if (!(field->found & bit) || nr_places(clue) > 1)
			field->finding = FINDING_PART;
		if (field->found & bit)
			require_alike(conditions, clue);
		else if (nr_places(clue) || !(field->optional & bit))
			rest |= require_fixed(conditions, clue) ? bit : 0;
	}
	return rest;
}

static void conclude_field(struct unknown *field, struct conditions *conditions,
			   FILE *out)
{
	size_t pairs_before = conditions->alike.count;
	char *position = NULL;
	uint64_t rest;

	field->found = 0;
	field->finding = FINDING_UNTRIED;
	for_each_clue(clue, field) {
		if (clue->seen[0] | clue->seen[1])
			field->finding = FINDING_CONSTANT;
		if (is_confirmed(clue) && nr_places(clue))
			field->found |= UINT64_C(1) << (clue - field->clues);
	}
	if (solver_fits(field) && !field->found)
		return;
	if (solver_fits(field))
		position = position_of(field, false) ?: position_of(field, true);
	rest = position ? add_conditions(conditions, field) : 0;
	if (!position || conditions->alike.count > MAX_ALIKE) {
		conditions->alike.count = pairs_before;
		field->finding = FINDING_MISFIT;
	} else if (field->finding == FINDING_WHOLE) {
		fprintf(out, "%s = %s\n", field->name, position);
	} else {
		fprintf(out, "%s = %s gives %#" PRIx64 " else %#" PRIx64 "\n",
			field->name, position, field->found, rest);
	}
	free(position);
}

static void print_conditions(const struct conditions *conditions,
			     const struct shape *shape, FILE *out)
{
	unsigned int i;

	fputs("fixed =", out);
	for (i = 0; i < shape->nr_words; i++)
		fprintf(out, "%s %#" PRIx64 "/%#" PRIx64, i ? "," : "",
			conditions->ones.words[i], conditions->fixed.words[i]);
	vec_for_each(pair, &conditions->alike)
		fprintf(out, "%s %u:%u=%s%u:%u",
			pair == conditions->alike.items ? "\nalike =" : ",",
			pair->places[0] / 64, pair->places[0] % 64,
			pair->inverted ? "!" : "", pair->places[1] / 64,
			pair->places[1] % 64);
	fputc('\n', out);
}

void solver_conclude(struct solver *solver)
{
	struct conditions conditions = {};
	bool any = false;
	size_t bytes;
	FILE *out = must(open_memstream(&solver->text, &bytes));

	eliminate(solver);
	fprintf(out, "\n[%s]\n", solver->section);
	shape_print(&solver->shape, out);
	for_each_field(field, solver) {
		conclude_field(field, &conditions, out);
		any |= field->finding >= FINDING_PART;
	}
	print_conditions(&conditions, &solver->shape, out);
	fclose(out);
	free(conditions.alike.items);
	if (any)
		return;
	free(solver->text);
	solver->text = NULL;
}
