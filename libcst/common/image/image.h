/* SPDX-License-Identifier: MIT */
/* An image: the code of one file or of the kernel, and its functions. */
#ifndef CST_IMAGE_H
#define CST_IMAGE_H

#include <cst.h>

#include "files.h"

/* Addresses in an image are those that it was linked at. */
struct segment {
	uint64_t address;
	/* In the file. Without a file, the same as the address. */
	uint64_t offset;
	/* With no @room, the bytes are borrowed, and must not be changed. */
	struct bytes code;
};

struct symbol {
	uint64_t address;
	/* 0 in the stand-in for code that has no symbol. */
	uint64_t bytes;
	char *name;
	/* Made on demand by symbol_label(). */
	char *label;
	const struct image *image;
	/* Numbers the symbols of a capture from 0. */
	size_t index;
	/* While reading: which of several names for one address to keep. */
	int rank;
	/* Only when read from a file. An indirect one picks another at run time. */
	bool thumb;
	bool indirect;
	/* The user has typed this name, so it is the one to keep. */
	bool asked;
	/* In a capture: it is a function that was to be recorded. */
	bool is_root;
	/* Its file has no symbol for it, so its name is its place. */
	bool nameless;
	/* An enum stack_role, worked out on demand. */
	uint8_t role;
	/* It stands for all the inlined copies of a function, and has no address. */
	bool inlined;
	/* NULL until its debug information has been looked for. */
	const struct origin *origin;
};

/* The numbers are in captures. */
enum mark_type {
	/* The entry of a --function. */
	MARK_ENTRY = 1,
	/* What the options of these names say. */
	MARK_RANGE,
	MARK_EXCLUDE,
	MARK_START,
	MARK_STOP,
	MARK_TRIGGER,
	/* An image's functions have all their returns marked, if trace can safely stop there. */
	MARK_RETURN,
	/* And all the code that they can run, if that is known. */
	MARK_REACH,
	NR_MARK_TYPES,
};

/* A place in an image that a recording was asked about. */
struct mark {
	uint64_t address;
	/* 0 for a single instruction. */
	uint64_t bytes;
	uint32_t type;
	uint32_t reserved;
};

struct marks {
	struct mark *items;
	size_t count;
	size_t room;
};

/* Where the code of one of the kernel's modules lies. */
struct module {
	char *name;
	uint64_t start;
	uint64_t end;
};

/* What unwind.c reads. */
struct unwind_tables {
	/* .eh_frame_hdr, or for 32-bit code .ARM.exidx. */
	uint64_t index;
	uint64_t index_bytes;
	/* With all that it leads to, unless that is in the segments of code. */
	struct segment tables;
};

struct image {
	char *path;
	/* In hexadecimal; empty if there is none. */
	char *build_id;
	DECLARE_VEC(struct segment) segments;
	/* NULL, or memory of its own that the segments borrow from. */
	void *storage;
	/* Once finished, sorted by address, with one for each. */
	DECLARE_VEC(struct symbol) symbols;
	struct symbol unnamed;
	struct marks marks;
	/* Of its file, if that has source lines but no build ID to know it by; else 0. */
	uint64_t digest;
	/* Why it has no code, or NULL. */
	char *fault;
	/* Its debug information, which decoding reads on demand; and how to free that. */
	struct debug *debug;
	void (*free_debug)(struct debug *debug);
	/* Where in the segments the code is, or zeros. */
	uint64_t text_start;
	uint64_t text_end;
	struct unwind_tables unwind;
	/* The user has supplied it, and so far nothing has run in it. */
	bool awaits_use;
	/* A part of the kernel of a perf.data, whose file has been looked for by its own rules. */
	bool is_placed;
	bool aarch32;
	/* Only when read from a file, and from the kernel. */
	bool has_lines;
	DECLARE_VEC(struct module) modules;
};

struct image *image_new(const char *path, const char *build_id);
void image_free(struct image *image);
void image_add_code(struct image *image, uint64_t address, uint64_t offset,
		    const void *code, size_t bytes);
/* The same without a copy, for @code that lasts as long as the image. */
void image_borrow_code(struct image *image, uint64_t address, uint64_t offset,
		       const void *code, size_t bytes);
/* A symbol ends at the next one, if not before. The lowest @rank names it. */
void image_add_symbol(struct image *image, const char *name, uint64_t address,
		      uint64_t bytes, int rank);
void image_add_mark(struct image *image, enum mark_type type, uint64_t address,
		    uint64_t bytes);
void image_finish(struct image *image);
/* For a finished one: adds a nameless symbol for each function that has none. */
void image_split(struct image *image);

const struct segment *image_segment_at(const struct image *image,
				       uint64_t address);
const struct segment *image_segment_at_offset(const struct image *image,
					      uint64_t offset);
/* For the caller to free; NULL if @name is not a mangled C++ name. */
char *demangle(const char *name);
/* Its name as a programmer wrote it. */
const char *symbol_label(const struct symbol *symbol);
/* Bytes that are not code read as zero. */
uint32_t image_word(const struct image *image, uint64_t address);
/* Never NULL: code outside every symbol gives the image's stand-in. */
const struct symbol *image_symbol_at(const struct image *image,
				     uint64_t address);

/*
 * These return an unfinished image, which still has every name of each
 * function, or NULL: for a file that is not ELF, or else after a message.
 */
struct image *image_from_elf(const char *path, const struct mapped *file);
/* hexfile.c: Intel HEX and S-records. The second is for what passes the first, and says why it fails. */
bool is_hex_image(const struct mapped *file);
struct image *image_from_hex(const char *path, const struct mapped *file);
/* The build ID of an ELF file, for the caller to free; NULL if it is not ELF. */
char *elf_build_id(const struct mapped *file);
/* The name of its separate debug file, for the caller to free, and that file's CRC; or NULL. */
char *elf_debug_link(const struct mapped *file, uint32_t *crc);
/* Adds the symbols of a file like /proc/kallsyms. */
void image_read_kallsyms(struct image *image, FILE *file);
/* It has only symbols, until the second function reads its code, or says why not. */
struct image *image_from_kernel(void);
int image_read_kernel_code(struct image *image, struct cst_session *session);
/*
 * module.c: a kernel module's code as Linux would link it at @start, though the image's addresses
 * count from there. @kernel may be NULL; its symbols lie @bias above their addresses. Returns NULL
 * unless the file is a module for arm64.
 */
struct image *image_from_module(const char *path, const struct mapped *file,
				uint64_t start, const struct image *kernel,
				uint64_t bias);
/* What the word at @address of an ELF file points to once it is loaded, as linked; or 0. */
uint64_t elf_pointer_at(const struct mapped *file, uint64_t address);

/* Gives @fn every word of an ELF file's data that could point at its code. */
void elf_visit_pointers(const struct mapped *file,
			void (*fn)(uint64_t word, void *context), void *context);

#endif /* CST_IMAGE_H */
