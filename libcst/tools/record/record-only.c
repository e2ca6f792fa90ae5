// SPDX-License-Identifier: MIT
/* What a build without decoders does where recording would use them. */
#include "input.h"
#include "cstfile.h"
#include "readers.h"
#include "record.h"
#include "recover.h"
#include "search.h"
#include "sieve.h"

int record_check_empty(const struct record_options *options,
		       uint64_t trace_bytes)
{
	if (!trace_bytes)
		return fail(
			"the recording is empty; \"cst doctor\", of a whole build, says why");
	if (trace_bytes < SURELY_NOT_EMPTY_BYTES)
		note("so little trace may hold no instruction");
	return 0;
}

void record_note_overflows(const struct record_options *options)
{
	note("a trace unit that does not stall may have overflowed; elsewhere, \"cst report\" says if one did");
}

int record_check_whole(const char *path)
{
	return fail("this build cannot see losses inside the trace; elsewhere, run \"cst report --strict %s\"",
		    path);
}

int recover_show(const char *path, uint64_t last)
{
	note("this build does not decode; elsewhere, run \"cst decode %s --instructions --cpu CPU --last %" PRIu64
	     "\"",
	     path, last);
	return 0;
}

/* It reads a capture only for its session and its records, so the code stays packed. */
size_t image_unpacked_bytes(const uint8_t *packed, size_t bytes)
{
	return 0;
}

struct image *image_unpack(const uint8_t *packed, size_t bytes, uint32_t *id)
{
	*id = 0;
	return image_new("", "");
}

static int refuse_input(const struct capture *capture)
{
	return fail("%s is no .cst capture, which is all that this build reads",
		    capture->path);
}

bool is_perf_data(const struct mapped *file)
{
	return false;
}

int perf_data_read(struct capture *capture, const struct mapped *file)
{
	return refuse_input(capture);
}

int raw_read(struct capture *capture, const struct mapped *file)
{
	return refuse_input(capture);
}

int raw_attach(struct capture *capture, const char *path)
{
	return refuse_input(capture);
}

void raw_settle_regs(struct capture *capture)
{
}

int ti_csv_open(struct bus_input *input)
{
	return fail("%s is text, which this build does not read", input->path);
}

struct sieve *sieve_open(const struct record_options *options,
			 struct writer *out, json_object *description)
{
	note_failure(
		"--slower-than decodes as it records, which this build cannot");
	return NULL;
}

int sieve_take(struct sieve *sieve, const struct cst_session *session,
	       const struct cst_record *record)
{
	return -1;
}

int sieve_finish(struct sieve *sieve)
{
	return -1;
}

void sieve_free(struct sieve *sieve)
{
}

/* It has no use for debug information. */
char *debuginfod_fetch(const char *what, const char *build_id, const char *name)
{
	return NULL;
}
