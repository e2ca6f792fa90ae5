// SPDX-License-Identifier: MIT
/* The running kernel and its modules as an image. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "image.h"

#define ARM_VECTORS	   0xffff0000
#define KALLSYMS	   "/proc/kallsyms"
#define MAX_FUNCTION_BYTES (1U << 20)
#define READ_BYTES	   (1 << 20)

/* The symbols of a module come together. It ends with its last function, so far at its entry. */
static void extend_module(struct image *image, const char *tag, uint64_t address)
{
	size_t length = strcspn(++tag, "]");
	struct module *module =
		image->modules.count ? vec_last(&image->modules) : NULL;

	if (!module || strlen(module->name) != length ||
	    strncmp(module->name, tag, length) != 0) {
		module = vec_push(&image->modules);
		*module =
			(struct module){ owned(strndup(tag, length)), address };
	}
	module->start = MIN(module->start, address);
	module->end = MAX(module->end, address);
}

/* Lines are "ADDRESS TYPE NAME", with "\t[MODULE]" after some. */
void image_read_kallsyms(struct image *image, FILE *file)
{
	char *line = NULL, *rest;
	uint64_t address;
	size_t size = 0;

	while (read_until('\n', file, &line, &size)) {
		address = strtoull(line, &rest, 16);
		if (!address || strlen(rest) < 4 || !strchr("tTwW", rest[1]) ||
		    rest[3] == '$')
			continue;
		if (strchr(rest, '['))
			extend_module(image, strchr(rest, '['), address);
		rest[strcspn(rest, "\t\n")] = '\0';
		image_add_symbol(image, rest + 3, address, -address,
				 rest[1] != 'T');
	}
	release(line);
}

/* Reads from the page of @address for as long as the pages are code. */
static int read_code(struct image *image, struct cst_session *session,
		     uint64_t address)
{
	struct segment segment = {};
	ssize_t got;

	segment.address = address - address % sysconf(_SC_PAGESIZE);
	segment.offset = segment.address;
	do {
		uint64_t next = segment.address + segment.code.count;

		segment.code.items =
			vec_grow(segment.code.items, &segment.code.room,
				 segment.code.count + READ_BYTES, 1);
		got = cst_session_read_text(session, next,
					    segment.code.items +
						    segment.code.count,
					    READ_BYTES);
		segment.code.count += got > 0 ? got : 0;
	} while (got == READ_BYTES);

	if (segment.code.count)
		*vec_push(&image->segments) = segment;
	else
		release(segment.code.items);
	if (got < 0)
		return fail("cannot read the kernel's code: %s",
			    strerror((int)-got));
	return 0;
}

static int compare_addresses(const void *a, const void *b)
{
	const struct symbol *left = a, *right = b;

	return COMPARE(left->address, right->address);
}

/* With page-table isolation, the CPU enters and leaves the kernel through this copy. */
static int read_trampoline(struct image *image, struct cst_session *session)
{
	struct cst_session_info info;
	size_t before = image->segments.count;

	if (cst_session_get_info(session, &info, sizeof(info)) ||
	    !info.trampoline)
		return 0;
	if (read_code(image, session, info.trampoline))
		return -1;
	if (image->segments.count > before)
		image_add_symbol(image, "[trampoline]", info.trampoline,
				 vec_last(&image->segments)->code.count, 0);
	vec_sort(&image->symbols, compare_addresses);
	return 0;
}

int image_read_kernel_code(struct image *image, struct cst_session *session)
{
	uint64_t page, tried = 0;

	vec_for_each(symbol, &image->symbols) {
		page = symbol->address / sysconf(_SC_PAGESIZE);
		if (page != tried && !image_segment_at(image, symbol->address) &&
		    read_code(image, session, symbol->address))
			return -1;
		tried = page;
	}
	/* The vectors are a copy, which has no symbols. */
	return image->aarch32 ? read_code(image, session, ARM_VECTORS) :
				read_trampoline(image, session);
}

/* No other code lies between a module's last function and the next symbol. */
static void end_modules(struct image *image)
{
	size_t i;

	vec_for_each(module, &image->modules) {
		i = vec_search(symbol, &image->symbols,
			       symbol->address <= module->end);
		module->end += MIN(MAX_FUNCTION_BYTES,
				   i < image->symbols.count ?
					   image->symbols.items[i].address -
						   module->end :
					   UINT64_MAX);
	}
}

struct image *image_from_kernel(void)
{
	FILE *file = open_stream(KALLSYMS);
	struct image *image;

	if (!file) {
		note(KALLSYMS ": %s", strerror(errno));
		return NULL;
	}
	image = image_new("[kernel]", "");
#ifdef __arm__
	image->aarch32 = true;
#endif
	image_read_kallsyms(image, file);
	close_stream(file);
	vec_sort(&image->symbols, compare_addresses);
	if (!image->symbols.count) {
		note(KALLSYMS
		     " hides its addresses; they need CAP_SYSLOG, and kernel.kptr_restrict below 2");
		image_free(image);
		return NULL;
	}
	end_modules(image);
	image->text_start = image->symbols.items->address;
	image->text_end = image->aarch32 ?
				  1ULL << 32 :
				  vec_last(&image->symbols)->address + 1;
	return image;
}
