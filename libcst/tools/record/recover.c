// SPDX-License-Identifier: MIT
#include <errno.h>
#include <unistd.h>

#include "capture.h"
#include "cli.h"
#include "cstfile.h"
#include "recover.h"
#include "signals.h"
#include "readers.h"

static bool is_unfinished(const struct capture *capture)
{
	vec_for_each(loss, &capture->losses)
		if (loss->kind == LOSS_TRUNCATED)
			return true;
	return false;
}

static void describe(const struct capture *capture, struct armed *armed)
{
	const struct buffer *buffer = capture->buffers.items[0];

	armed->sink = copy_text(buffer->name);
	armed->buffer_bytes = get_number(capture->session, "buffer_bytes");
	if (buffer->pieces.count)
		armed->position = vec_last(&buffer->pieces)->position +
				  vec_last(&buffer->pieces)->bytes;
}

int recover_read_armed(const char *path, struct armed *armed)
{
	struct capture *capture = capture_open_any(path, NULL);
	int ret = 0;

	if (!capture)
		return -1;
	if (!get_bool(capture->session, "recoverable"))
		ret = fail("%s was not made by \"cst record --recoverable\"",
			   path);
	else if (!is_unfinished(capture))
		ret = fail("%s is complete; \"cst decode %s --instructions --last N\" shows its end",
			   path, path);
	else
		describe(capture, armed);
	capture_free(capture);
	return ret;
}

static int append(const char *path, const struct armed *armed,
		  const void *trace, size_t bytes, bool wrapped)
{
	struct cst_record loss = { .type = CST_RECORD_LOSS },
			  data = { .type = CST_RECORD_DATA };
	struct writer writer;

	loss.loss = (struct cst_record_loss){ armed->position,
					      CST_AMOUNT_UNKNOWN,
					      CST_LOSS_WRAP };
	data.data = (struct cst_record_data){ armed->position, 0, bytes };
	signals_ignore_failed_writes();
	if (writer_append(&writer, path))
		return -1;
	if (wrapped)
		writer_put(&writer, &loss, NULL);
	writer_put(&writer, &data, trace);
	writer_make_durable(&writer);
	return writer_close(&writer);
}

/* Returns how many bytes it has added, or -1; with @err set if the driver has refused. */
static ssize_t fetch(const char *path, const struct armed *armed,
		     unsigned int *found, struct cst_error *err)
{
	void *trace = must(malloc(armed->buffer_bytes + 1));
	ssize_t bytes = cst_sink_recover(armed->sink, trace,
					 armed->buffer_bytes, found, err);

	if (bytes < 0 || append(path, armed, trace, bytes, *found))
		bytes = -1;
	free(trace);
	return bytes;
}

int recover_fetch(const char *path, const struct armed *armed,
		  unsigned int *found)
{
	struct cst_error err = {};
	ssize_t bytes = fetch(path, armed, found, &err);

	if (bytes < 0)
		return *err.message ? fail_driver(&err) : -1;
	note("%zd bytes of trace from %s are in %s", bytes, armed->sink, path);
	return 0;
}

/* FILE.old would be replaced at the next start, perhaps before anyone has looked. */
static int keep_crash(const char *path)
{
	unsigned int number = 0;
	char *name = NULL;
	int ret = 0;

	do {
		free(name);
		name = format("%s.crash%u", path, ++number);
	} while (!access(name, F_OK));
	/* Where links exist, it becomes FILE.old too, like any earlier capture. */
	if (link(path, name) && rename(path, name))
		ret = fail("cannot keep %s as %s: %s", path, name,
			   strerror(errno));
	else
		note("the board went down during the last recording, whose end is saved in %s",
		     name);
	free(name);
	return ret;
}

static bool is_armed(const char *path, struct armed *armed)
{
	struct capture *capture = NULL;
	struct mapped file;

	if (!is_regular_file(path) || map_file(path, &file))
		return false;
	if (file.bytes && is_cstfile(&file))
		capture = capture_open_any(path, NULL);
	unmap_file(&file);
	if (!capture)
		return false;
	if (get_bool(capture->session, "recoverable") && is_unfinished(capture))
		describe(capture, armed);
	capture_free(capture);
	return armed->sink;
}

int recover_earlier(const char *path)
{
	struct cst_error err = {};
	struct armed armed = {};
	unsigned int found = 0;
	ssize_t bytes;

	if (!is_armed(path, &armed))
		return 0;
	bytes = fetch(path, &armed, &found, &err);
	free(armed.sink);
	if (bytes > 0)
		return keep_crash(path);
	/* The power was off, or the sink has been used since. */
	if (!bytes || err.cause == CST_CAUSE_STATE)
		return 0;
	if (*err.message)
		fail_driver(&err);
	return fail("%s awaits the trace of a crash, which arming again would destroy; remove the file to give that up",
		    path);
}
