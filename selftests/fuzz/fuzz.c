// SPDX-License-Identifier: GPL-2.0-only
/*
 * libFuzzer's targets: each gives its input to the command, as a file. CST_FUZZ names
 * the target. It runs in a directory that it may fill.
 */
#include <getopt.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>
#include <zstd.h>

#include "cstfile.h"
#include "fuzz.h"
#include "jit.h"
#include "layout-file.h"

#define INPUT	  "input"
#define MAX_WORDS 16
/* A snapshot's files lie one after the other, each behind this and its name's line. */
#define NEXT_FILE "\n=====> "

struct target {
	const char *name;
	void (*run)(const uint8_t *data, size_t bytes);
	/* The input's length chooses one. */
	const char *commands[9];
};

static void write_file(const char *path, const uint8_t *data, size_t bytes)
{
	FILE *file = fopen(path, "we");

	if (!file)
		return;
	fwrite(data, 1, bytes, file);
	fclose(file);
}

static void write_input(const uint8_t *data, size_t bytes)
{
	write_file(INPUT, data, bytes);
}

static void write_snapshot(const uint8_t *data, size_t bytes)
{
	const uint8_t *next, *end = data + bytes;
	char name[64];
	glob_t old;
	size_t i;

	if (!glob("*", GLOB_NOSORT, NULL, &old))
		for (i = 0; i < old.gl_pathc; i++)
			unlink(old.gl_pathv[i]);
	globfree(&old);
	for (; data < end; data = next + strlen(NEXT_FILE)) {
		next = memmem(data, end - data, NEXT_FILE, strlen(NEXT_FILE)) ?:
			       end;
		for (i = 0; data < next && *data != '\n' && i < sizeof(name) - 1;
		     data++)
			name[i++] = *data == '/' ? '_' : *data;
		name[i] = '\0';
		if (data < next)
			write_file(name, data + 1, next - data - 1);
	}
}

/* Compressed here, since no mutation of a .cst gets through zstd. */
static void unpack_image(const uint8_t *data, size_t bytes)
{
	size_t room = ZSTD_compressBound(bytes);
	uint8_t *packed = must(malloc(room));
	struct image *image;
	uint32_t id;

	image = image_unpack(packed,
			     ZSTD_compress(packed, room, data, bytes, 1), &id);
	if (image) {
		image_finish(image);
		image_symbol_at(image, id);
		image_free(image);
	}
	free(packed);
}

static void load_layout(const uint8_t *data, size_t bytes)
{
	struct layout layout = {};

	write_input(data, bytes);
	layout_load(&layout,
		    bytes % 2 ? CST_KIND_CPT1_TRACER : CST_KIND_CPT2_PROBE,
		    NULL, INPUT);
	layout_release(&layout);
}

static void read_jit(const uint8_t *data, size_t bytes)
{
	struct capture *capture = allocate(struct capture);

	jit_read(capture, 1, "jit", &(struct mapped){ data, bytes });
	vec_for_each(space, &capture->spaces)
		space_finish(*space);
	capture_free(capture);
}

static void read_code(const uint8_t *data, size_t bytes)
{
	struct mapped file = { data, bytes };

	image_free(is_hex_image(&file) ?
			   image_from_hex("code", &file) :
			   image_from_module("code", &file, 0, NULL, 0));
}

static const struct target targets[] = {
	{ "cst",
	  write_input,
	  { "report input --threads 1", "decode input --calls --threads 1",
	    "bus report input --rows",
	    "export input --format perfetto -o out --threads 1",
	    "export input --format html -o out --threads 1",
	    "decode input --snapshot 1 --json --threads 1",
	    "crash input --threads 1",
	    "export input --format pprof -o out --threads 1",
	    "export input --format snapshot --function leaf --call 1 -o out.d --threads 1" } },
	{ "image", unpack_image },
	{ "jit", read_jit },
	{ "code", read_code },
	{ "text",
	  write_input,
	  { "extract input --id 16", "bus report input --board c6678 --rows" } },
	{ "snapshot",
	  write_snapshot,
	  { "report . --threads 1", "decode . --summary --threads 1" } },
	{ "perf",
	  write_input,
	  { "report input --threads 1", "decode input --branches --threads 1" } },
	{ "board",
	  write_input,
	  { "topology show ./input --json",
	    "topology show ./input --format dot", "bus list --board ./input" } },
	{ "layout", load_layout },
	{ "csv",
	  write_input,
	  { "bus report input --rows", "bus report input --json" } },
	{ "frames",
	  write_input,
	  { "decode input --summary --threads 1",
	    "decode input --summary --threads 1 --framing tpiu --protocol etm4",
	    "extract input --id 16 --framing dstream --protocol etm3" } },
	{ "stp",
	  write_input,
	  { "bus report input --board c6678 --rows",
	    "bus report input --board k2h",
	    "bus report input --board am65x --measure latency --rows" } },
	{ "itm",
	  write_input,
	  { "decode input --protocol itm --framing none",
	    "decode input --protocol itm --framing none --packets",
	    "decode input --protocol itm --text",
	    "report input --protocol itm" } },
	/* The input is its own code. */
	{ "etm",
	  write_input,
	  { "report input --protocol etm4 --framing none --image input@0 --threads 1",
	    "report input --protocol ete --framing none --image input@0 --threads 2",
	    "report input --protocol etm4 --framing none --image input@0 --threads 1 --reg TRCCONFIGR=0x18d1" } },
};

static void run_command(const char *command)
{
	char *words[MAX_WORDS + 1] = {}, *line = format("cst %s", command),
				*rest = line;
	int count = 0;

	while (count < MAX_WORDS && (words[count] = strsep(&rest, " ")))
		count++;
	optind = 0;
	cst_main(count, words);
	free(line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
	const struct target *target = targets;
	size_t count = 0;

	while (strcmp(target->name, getenv("CST_FUZZ")) != 0)
		target++;
	target->run(data, bytes);
	while (count < ARRAY_SIZE(target->commands) && target->commands[count])
		count++;
	if (count)
		run_command(target->commands[bytes % count]);
	return 0;
}
