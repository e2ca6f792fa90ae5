// SPDX-License-Identifier: MIT
/* Finding in an image the places that the options name. */
#include <ctype.h>

#include "extent.h"
#include "ifunc.h"
#include "insn.h"
#include "symbol-match.h"
#include "wishes.h"
#include "wishes-mark.h"

struct hit {
	struct wish *wish;
	const struct spot *spot;
	uint64_t address;
	bool thumb;
	/* It is a clone, or a cold part, of the function that was named. */
	bool clone;
	bool cold;
};

struct search {
	struct image *image;
	const struct mapped *file;
	bool has_addresses;
	DECLARE_VEC(struct hit) hits;
};

static bool is_range(const struct wish *wish)
{
	return wish->type == MARK_RANGE || wish->type == MARK_EXCLUDE;
}

/* What runs is one of the versions. The symbol itself only picks one. */
static void find_versions(struct search *search, struct hit hit,
			  struct symbol *resolver)
{
	struct versions versions =
		ifunc_versions(search->image, search->file, resolver);
	char *name = resolver->name;

	hit.wish->unresolved |= !versions.count;
	vec_for_each(version, &versions) {
		hit.address = (*version & ~1ULL) + hit.spot->offset;
		hit.thumb = *version & 1;
		*vec_push(&search->hits) = hit;
	}
	release(versions.items);
	resolver->name = format("%s.resolver", name);
	release(name);
}

/* Before the image is finished, which drops all but one of a function's names. */
static void find_spot(struct search *search, struct wish *wish,
		      const struct spot *spot)
{
	struct image *image = search->image;
	struct hit hit = { wish, spot, spot->offset };

	/* A stripped 32-bit program is most likely T32. */
	hit.thumb = image->aarch32;
	if (!spot->name && search->has_addresses &&
	    spot->offset >= image->text_start && spot->offset < image->text_end)
		*vec_push(&search->hits) = hit;
	vec_for_each(symbol, &image->symbols) {
		if (!spot->name || !symbol_matches(symbol->name, spot->name))
			continue;
		hit.address = symbol->address + spot->offset;
		hit.thumb = symbol->thumb;
		hit.clone = strchr(symbol->name, '.') &&
			    !strchr(spot->name, '.');
		hit.cold = hit.clone && symbol_is_cold_part(symbol->name);
		symbol->asked = true;
		if (symbol->indirect)
			find_versions(search, hit, symbol);
		else if (!hit.clone || !spot->offset)
			*vec_push(&search->hits) = hit;
	}
}

/* A function that has no symbol gets the name by which it was asked for. */
static void name_the_unnamed(struct search *search)
{
	struct image *image = search->image;
	size_t count = image->symbols.count;
	DECLARE_VEC(const struct hit *) unnamed = {};
	const struct hit *hit;

	vec_for_each(item, &search->hits)
		if ((item->wish->type == MARK_ENTRY || item->spot->name) &&
		    !image_symbol_at(image, item->address)->bytes &&
		    image_segment_at(image, item->address))
			*vec_push(&unnamed) = item;
	vec_for_each(item, &unnamed) {
		hit = *item;
		image_add_symbol(image, hit->spot->text, hit->address,
				 function_length(image, hit->address, hit->thumb),
				 0);
		vec_last(&image->symbols)->thumb = hit->thumb;
	}
	if (image->symbols.count > count)
		image_finish(image);
	release(unnamed.items);
}

static int check_hit(const struct search *search, const struct hit *hit)
{
	const struct image *image = search->image;
	const struct symbol *function = image_symbol_at(image, hit->address);
	int alignment = image->aarch32 ? 2 : A64_BYTES;

	if (hit->address < image->text_start || hit->address >= image->text_end)
		return fail("%s is beyond the code of %s", hit->spot->text,
			    image->path);
	if (hit->address % alignment)
		return fail("%s is not the address of an instruction, which is a multiple of %d",
			    hit->spot->text, alignment);
	if (hit->wish->type == MARK_ENTRY && function->address != hit->address)
		return fail("%s is inside %s, not at its entry; --start takes any instruction",
			    hit->spot->text, function->name);
	if (is_range(hit->wish) && !hit->wish->last.text && !function->bytes)
		return fail("no symbol says where %s ends; give FIRST..LAST",
			    hit->spot->text);
	return 0;
}

/* Where one place is needed, the function itself goes before its clones. NULL if there is none. */
static int choose_one(const struct search *search, const struct spot *spot,
		      const struct hit **chosen)
{
	const struct hit *rival = NULL;

	*chosen = NULL;
	vec_for_each(hit, &search->hits) {
		if (hit->spot != spot || hit->cold)
			continue;
		if (!*chosen || hit->clone < (*chosen)->clone) {
			*chosen = hit;
			rival = NULL;
		} else if (hit->clone == (*chosen)->clone &&
			   hit->address != (*chosen)->address) {
			rival = hit;
		}
	}
	if (rival)
		return fail("%s has several functions named %s, at %#" PRIx64
			    " and %#" PRIx64 "; give the address of one",
			    search->image->path, spot->name, (*chosen)->address,
			    rival->address);
	return 0;
}

static void add_mark(struct search *search, struct wish *wish, uint64_t address,
		     uint64_t bytes)
{
	image_add_mark(search->image, wish->type, address, bytes);
	wish->found = true;
}

static int mark_one(struct search *search, struct wish *wish)
{
	const struct hit *first, *last = NULL;

	if (choose_one(search, &wish->first, &first) ||
	    (wish->last.text && choose_one(search, &wish->last, &last)))
		return -1;
	if (!first || (wish->last.text && !last))
		return 0;
	if (last && last->address < first->address)
		return fail("the range %s ends before it begins", wish->text);
	add_mark(search, wish, first->address,
		 last ? last->address - first->address +
				 (search->image->aarch32 ? 2 : A64_BYTES) :
			0);
	return 0;
}

/* Returns whether there was any. A cold part is inside its function, and is no entry. */
static bool mark_each(struct search *search, struct wish *wish)
{
	const struct symbol *function;
	bool any = false;

	vec_for_each(hit, &search->hits) {
		if (hit->wish != wish || (hit->cold && !is_range(wish)))
			continue;
		function = image_symbol_at(search->image, hit->address);
		add_mark(search, wish, hit->address,
			 is_range(wish) ? function->address + function->bytes -
						  hit->address :
					  0);
		any = true;
	}
	return any;
}

/* libfoo, libfoo.so and libfoo.so.1 all name libfoo.so.1.2. */
static bool is_file_named(const struct image *image, const char *text)
{
	const char *own = basename(image->path), *rest;

	if (strchr(text, '/'))
		return !strcmp(text, image->path) ||
		       is_same_file(text, image->path);
	if (strncmp(own, text, strlen(text)) != 0)
		return false;
	rest = own + strlen(text);
	return !*rest || (strstr(own, ".so") &&
			  (*rest == '.' ||
			   (*rest == '-' && isdigit((unsigned char)rest[1]))));
}

/* As for modprobe, dashes are underscores. */
static bool is_module_named(const struct module *module, const char *text)
{
	const char *own = module->name;

	text = basename(text);
	for (; *own && (*own == *text || (*own == '_' && *text == '-')); own++)
		text++;
	return !*own && (!*text || !strncmp(text, ".ko", strlen(".ko")));
}

static void mark_whole(struct search *search, struct wish *wish)
{
	const struct image *image = search->image;

	vec_for_each(module, &image->modules)
		if (is_module_named(module, wish->text))
			add_mark(search, wish, module->start,
				 module->end - module->start);
	if (search->file && is_file_named(image, wish->text))
		vec_for_each(segment, &image->segments)
			add_mark(search, wish, segment->address,
				 segment->code.count);
}

static int mark_hits(struct search *search, struct wishes *wishes)
{
	vec_for_each(hit, &search->hits)
		if (check_hit(search, hit))
			return -1;
	vec_for_each(wish, &wishes->all) {
		if (wish->last.text || wish->type == MARK_TRIGGER) {
			if (mark_one(search, wish))
				return -1;
		} else if (!mark_each(search, wish) && is_range(wish)) {
			mark_whole(search, wish);
		}
	}
	return 0;
}

int wishes_mark(struct wishes *wishes, struct image *image,
		const struct mapped *file, bool has_addresses)
{
	struct search search = { image, file, has_addresses };
	int ret;

	vec_for_each(wish, &wishes->all) {
		find_spot(&search, wish, &wish->first);
		if (wish->last.text)
			find_spot(&search, wish, &wish->last);
	}
	image_finish(image);
	name_the_unnamed(&search);
	ret = mark_hits(&search, wishes);
	release(search.hits.items);
	if (file)
		extent_mark(image, file, wishes->tight);
	return ret;
}
