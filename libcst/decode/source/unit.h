/* SPDX-License-Identifier: MIT */
/* An image's debug files, and the compilation units in those. */
#ifndef CST_UNIT_H
#define CST_UNIT_H

#include <elfutils/libdwfl.h>

#include "debug.h"

/* From @address to the next span's, this is the innermost copy. It may be NULL. */
struct inlined_span {
	uint64_t address;
	const struct inlined *inlined;
};

struct definition {
	uint64_t address;
	struct position at;
};

/* Each of its tables is in order of address. */
struct unit {
	Dwarf_Die die;
	/* With split DWARF, @die has the lines and this one the functions. */
	Dwarf_Die functions;
	bool is_read;
	DECLARE_VEC(struct line) lines;
	DECLARE_VEC(struct inlined_span) spans;
	DECLARE_VEC(struct inlined *) copies;
	DECLARE_VEC(struct definition) definitions;
};

struct unit_range {
	uint64_t address;
	uint64_t end;
	struct unit *unit;
};

/* The kernel's image has one for itself, and one for each module. Any other has just one. */
struct debug_file {
	char *build_id;
	/* NULL if none was found. */
	char *path;
	Dwfl *session;
	Dwfl_Module *module;
	Dwarf *dwarf;
	Dwarf_Addr bias;
	bool is_relocatable;
	/* What dwz has moved out of it, or NULL. */
	struct debug_file *shared;
	DECLARE_VEC(struct unit *) units;
	DECLARE_VEC(struct unit_range) ranges;
};

struct inlined_function {
	struct symbol symbol;
	struct position at;
};

struct debug {
	struct capture *capture;
	const struct image *image;
	/* By the number of the kernel's part, or the only one. NULL until it is looked for. */
	DECLARE_VEC(struct debug_file *) files;
	DECLARE_VEC(struct origin *) origins;
	/* Trees for tsearch(): of paths, and of inlined functions. */
	void *paths;
	void *functions;
	/* Of the kernel itself, once it is known. */
	uint64_t kernel_bias;
	bool has_kernel_bias;
};

/* debug-file.c. NULL if there is none. *@bias gets what @function has more than the file says. */
struct debug_file *debug_file_of(struct debug *debug,
				 const struct symbol *function, uint64_t *bias);
void debug_file_free(struct debug_file *file);

/* unit.c. NULL if no unit has @address. */
struct unit *unit_at(struct debug *debug, const struct debug_file *file,
		     uint64_t address);
void units_find(struct debug_file *file);
void unit_free(struct unit *unit);

#endif /* CST_UNIT_H */
