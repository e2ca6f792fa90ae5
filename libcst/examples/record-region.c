// SPDX-License-Identifier: MIT
/*
 * Record one region of this program, and print its calls. Build it with
 * "pkg-config --cflags --libs libcst-record libcst-decode". A topology must be applied.
 */
#include <cst_decode.h>
#include <cst_record.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#define PATH "region.cst"

static __attribute__((noinline)) unsigned int steps(unsigned int number)
{
	unsigned int count = 0;

	for (; number > 1; count++)
		number = number % 2 ? 3 * number + 1 : number / 2;
	return count;
}

static __attribute__((noinline)) unsigned int longest(unsigned int limit)
{
	unsigned int number, count, most = 0;

	for (number = 1; number <= limit; number++) {
		count = steps(number);
		most = count > most ? count : most;
	}
	return most;
}

static void record(unsigned int limit)
{
	struct cst_request *request =
		cst_request_new(CST_SESSION_USER | CST_SESSION_PROCESS |
				CST_SESSION_PAUSED | CST_SESSION_TIMESTAMPS);
	struct cst_recorder *recorder;
	struct cst_session *session;
	struct cst_error error;
	unsigned int most;

	if (!request)
		err(1, "request");
	if (cst_session_open(&session, request, &error) ||
	    cst_recorder_open(&recorder, session, PATH, NULL, &error) ||
	    cst_session_start(session, &error) ||
	    cst_session_resume(session, &error))
		errx(1, "%s %s", error.component, error.message);

	most = longest(limit);

	if (cst_session_pause(session, &error) ||
	    cst_recorder_close(recorder, &error))
		errx(1, "%s %s", error.component, error.message);
	cst_session_close(session);
	cst_request_free(request);
	printf("At most %u steps\n", most);
}

static int print_totals(const struct cst_batch *batch, void *capture)
{
	const struct cst_total *total;
	struct cst_function function;
	size_t i;

	for (i = 0; i < batch->count; i++) {
		total = cst_batch_row(batch, i);
		if (cst_capture_function(capture, total->function, &function,
					 sizeof(function)))
			return 1;
		printf("%s: %" PRIu64 " calls, %" PRIu64 " instructions\n",
		       function.name, total->calls, total->cost.instructions);
	}
	return 0;
}

int main(int argc, char **argv __attribute__((unused)))
{
	struct cst_part part = { sizeof(part), .within = "longest" };
	struct cst_capture *capture;
	struct cst_error error;

	record(100 * argc);
	if (cst_capture_open(&capture, PATH, NULL, &error) ||
	    cst_capture_totals(capture, &part, print_totals, capture, &error))
		errx(1, "%s", error.message);
	cst_capture_close(capture);
	return 0;
}
