/* SPDX-License-Identifier: MIT */
/* Address spaces: which image lay where, and when. */
#ifndef CST_SPACE_H
#define CST_SPACE_H

#include "image.h"

/* In place of a process, for code that all of them have. */
#define KERNEL_PID UINT32_MAX

#define VIEW_PAGE_BYTES	      4096
#define VIEW_CACHED_PAGES     64
#define VIEW_CACHED_FUNCTIONS 256

struct mapping {
	uint64_t time_ns;
	uint64_t start;
	uint64_t bytes;
	uint64_t offset;
	/* NULL for code that no file holds. */
	const struct image *image;
	/*
	 * A patch has no image, and leaves the symbols to the mapping under it. Without
	 * @code, it says only that the code was changed.
	 */
	const uint8_t *code;
	bool is_patch;
	/* The process waited for the recorder, so no slice that began earlier has run it. */
	bool awaited;
	/* Keeps those of one time in order while they are sorted. */
	uint32_t order;
};

/* A process from a fork or an exec to its next exec, or a snapshot's core. */
struct space {
	uint32_t pid;
	uint64_t time_ns;
	/* After a fork, the space whose mappings it began with. */
	const struct space *parent;
	/* NULL, or what the kernel last called it. */
	char *name;
	/* What the same PID had before. */
	struct space *earlier;
	/* In order of time; a later one hides what it overlaps. */
	DECLARE_VEC(struct mapping) mappings;
	/* Those of a snapshot's dumps that are not there. They hide nothing. */
	DECLARE_VEC(struct mapping) missing;
	/* Either may be NULL. They count where the mappings have no code, or it has no name. */
	struct space *jit;
	const struct image *jit_names;
	/* NULL while it has few mappings. */
	struct space_index *index;
	/* Made on demand by scope_settled(): the mappings that hide other code. */
	DECLARE_VEC(const struct mapping *) replacements;
	bool has_replacements;
};

/* A space and the kernel as a thread saw them during one stretch. */
struct scope {
	const struct space *space;
	const struct space *kernel;
	uint64_t begin_ns;
	uint64_t end_ns;
	/* NULL, or patches that hold whatever the times say. */
	const struct space *overlay;
};

bool scope_equals(const struct scope *scope, const struct scope *other);

/* Addresses from @first to @last. */
struct span {
	uint64_t first;
	uint64_t last;
};

/* What lies at an address. */
struct place {
	const uint8_t *code;
	/* How much code follows. */
	size_t bytes;
	const struct image *image;
	/* The address as linked. */
	uint64_t address;
	/* Whether @code is not the image's own. */
	bool patched;
};

/* A scope, with what has been looked up in it. */
struct view {
	struct scope scope;
	struct {
		uint64_t start;
		struct place place;
	} cache[VIEW_CACHED_PAGES];
	struct {
		uint64_t address;
		uint64_t offset;
		const struct symbol *symbol;
	} functions[VIEW_CACHED_FUNCTIONS];
};

/* Returns false if no code is known at @address. */
bool view_locate(struct view *view, uint64_t address, struct place *place);

/* Where no code is known: the image that should have had it, or NULL. */
const struct image *view_missing(const struct view *view, uint64_t address);

/* The function at @address and the offset into it, or NULL. */
const struct symbol *view_symbol(struct view *view, uint64_t address,
				 uint64_t *offset);

/*
 * The addresses around @address at which a jump stays in @function, which is what view_symbol()
 * gave with @offset. They leave its entry out, as a jump there has a meaning of its own. For
 * code with no symbol, they are known only if its image has none at all.
 */
struct interior {
	uint64_t start;
	uint64_t bytes;
};

struct interior view_interior(struct view *view, uint64_t address,
			      const struct symbol *function, uint64_t offset);

/* The file name of a process's program, or else its name in the kernel, or NULL. */
const char *space_name(const struct space *space);

/*
 * For a format that knows no time. Stretches that ran the same code get equal scopes,
 * though the process may have mapped more between them.
 */
struct scope scope_settled(struct scope scope);

/* Passes on each piece of code of the scope's space, and the kernel's that never changed. */
typedef void code_fn(uint64_t address, const struct place *place, void *context);
void scope_visit_code(const struct scope *scope, code_fn *fn, void *context);

/* space-index.c: puts the mappings in order, after any have been added. */
void space_finish(struct space *space);
void space_release(struct space *space);
/*
 * The last of the first @count mappings that has @address, or NULL. Narrows @span, which
 * has that address, to where the answer is the same.
 */
const struct mapping *space_find(const struct space *space, size_t count,
				 uint64_t address, struct span *span);
/* Narrows it so that it lies wholly inside, or wholly outside, these bytes. */
void span_narrow(struct span *span, uint64_t address, uint64_t start,
		 uint64_t bytes);

#endif /* CST_SPACE_H */
