/* SPDX-License-Identifier: MIT */
/* The places that the options of "cst record" name, and finding them in each image. */
#ifndef CST_WISHES_H
#define CST_WISHES_H

#include "image.h"
#include "jsonio.h"

/* NAME, NAME+OFFSET, or without a name, an address as objdump prints it. */
struct spot {
	char *text;
	char *name;
	uint64_t offset;
};

struct wish {
	enum mark_type type;
	const char *text;
	struct spot first;
	/* Without a @text, unless the wish is FIRST..LAST. */
	struct spot last;
	bool found;
	/* It is an ifunc whose versions could not be found. */
	bool unresolved;
};

struct wishes {
	DECLARE_VEC(struct wish) all;
	bool has[NR_MARK_TYPES];
	/* The program that bare addresses are of. */
	uint64_t device;
	uint64_t inode;
	/* There is too little room to trace more than the functions' own code. */
	bool tight;
};

void wishes_release(struct wishes *wishes);

/* Whether each wish of this type has been found in some image. */
bool wishes_all_found(const struct wishes *wishes, enum mark_type type);
/* Says that the wish was not found, and which symbols of @images come nearest. Returns -1. */
int wish_fail_absent(const struct wish *wish, struct image *const *images,
		     size_t count);

/* Adds what a reader must know to a capture's session. */
void wishes_describe(const struct wishes *wishes, json_object *description);

#endif /* CST_WISHES_H */
