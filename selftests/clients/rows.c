// SPDX-License-Identifier: GPL-2.0-only
/* rows WHAT INPUT [KEY=VALUE]...: prints what libcst-decode gives, for scripts to compare. */
#include <cst_decode.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NR_THREADS 3

struct job {
	const char *what;
	char **argv;
	struct cst_capture *capture;
	FILE *out;
	char *text;
	size_t bytes;
	size_t batches;
};

static const char *value(char **argv, const char *key)
{
	size_t length = strlen(key);

	for (; *argv; argv++)
		if (!strncmp(*argv, key, length) && (*argv)[length] == '=')
			return *argv + length + 1;
	return NULL;
}

static uint32_t number(char **argv, const char *key)
{
	return strtoul(value(argv, key) ?: "0", NULL, 0);
}

static const char *name_of(const struct job *job, uint32_t index)
{
	struct cst_function function;

	return cst_capture_function(job->capture, index, &function,
				    sizeof(function)) ?
		       "?" :
		       function.name;
}

static void print_call(const struct job *job, const struct cst_call *call)
{
	uint32_t function, path = call->callers, depth = 0;

	fprintf(job->out, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %s",
		call->number, call->start, call->cost.elapsed,
		call->cost.total_instructions, name_of(job, call->function));
	for (; !cst_capture_path(job->capture, path, &function, &path); depth++)
		fprintf(job->out, " < %s", name_of(job, function));
	fputs(depth == call->depth ? "\n" : " and a wrong depth\n", job->out);
}

static void print_total(const struct job *job, const struct cst_total *total)
{
	const struct cst_cost *cost = &total->cost;

	fprintf(job->out,
		"%s %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64
		" %" PRIu64 "\n",
		name_of(job, total->function), total->calls, cost->instructions,
		cost->total_instructions, cost->time, cost->total_time,
		cost->elapsed);
}

static void print_range(const struct job *job, const struct cst_range *range)
{
	unsigned int line = 0;
	const char *file = "?";

	cst_capture_line(job->capture, range->first.function,
			 range->first.linked, &file, &line);
	fprintf(job->out, "%#" PRIx64 " %" PRIu64 " %s %s:%u\n",
		range->first.linked, range->instructions,
		name_of(job, range->first.function), file, line);
}

static void print_row(const struct job *job, const void *row)
{
	const struct cst_branch *branch = row;
	const struct cst_bus_row *bus = row;
	const struct cst_loss *loss = row;

	if (!strcmp(job->what, "calls"))
		print_call(job, row);
	else if (!strcmp(job->what, "totals"))
		print_total(job, row);
	else if (!strcmp(job->what, "ranges"))
		print_range(job, row);
	else if (!strcmp(job->what, "branches"))
		fprintf(job->out, "%u %" PRIx64 " %" PRIx64 "\n", branch->at.tid,
			branch->from.address, branch->to.address);
	else if (!strcmp(job->what, "bus"))
		fprintf(job->out, "%s %.9f %" PRIu64 "\n", bus->probe,
			bus->time, bus->record.values[0]);
	else
		fprintf(job->out, "%s: %s\n", loss->cause, loss->message);
}

static void crash_helper(void)
{
	FILE *children = fopen("/proc/thread-self/children", "re");
	char text[32];

	if (!children || !fgets(text, sizeof(text), children))
		errx(1, "there is no helper");
	kill((pid_t)strtol(text, NULL, 10), SIGKILL);
	fclose(children);
}

static int take(const struct cst_batch *batch, void *context)
{
	struct job *job = context;
	size_t i;

	if (cst_capture_losses(job->capture, take, job, NULL) != -EBUSY)
		errx(1, "a capture was decoded inside its own callback");
	if (!job->batches++ && number(job->argv, "crash"))
		crash_helper();
	for (i = 0; i < batch->count; i++)
		print_row(job, cst_batch_row(batch, i));
	return (int)number(job->argv, "stop");
}

static int ask(struct job *job, struct cst_error *error)
{
	int cpu = (int)number(job->argv, "cpu");
	struct cst_part part = { sizeof(part),
				 value(job->argv, "within"),
				 value(job->argv, "from"),
				 value(job->argv, "to"),
				 &cpu,
				 !!value(job->argv, "cpu"),
				 number(job->argv, "id") };

	if (!strcmp(job->what, "calls"))
		return cst_capture_calls(job->capture, &part,
					 value(job->argv, "function"), take,
					 job, error);
	if (!strcmp(job->what, "totals"))
		return cst_capture_totals(job->capture, &part, take, job, error);
	if (!strcmp(job->what, "ranges"))
		return cst_capture_ranges(job->capture, &part, take, job, error);
	if (!strcmp(job->what, "branches"))
		return cst_capture_branches(job->capture, &part, take, job,
					    error);
	if (!strcmp(job->what, "bus"))
		return cst_capture_bus(job->capture, &part, take, job, error);
	return cst_capture_losses(job->capture, take, job, error);
}

/* Twice, and the second result is the one kept. */
static void *work(void *context)
{
	struct job *job = context;
	char **argv = job->argv;
	const char *images[2] = { value(argv, "image") };
	const char *sysroots[2] = { value(argv, "sysroot") };
	const char *registers[2] = { value(argv, "register") };
	struct cst_capture_options options = { sizeof(options),
					       .images = images,
					       .sysroots = sysroots,
					       .protocol =
						       value(argv, "protocol"),
					       .core = value(argv, "core"),
					       .registers = registers,
					       .board = value(argv, "board") };
	struct cst_error error;
	int round, ret = cst_capture_open(&job->capture, argv[0], &options,
					  &error);

	for (round = 0; ret >= 0 && round < 2; round++) {
		free(job->text);
		job->batches = 0;
		job->out = open_memstream(&job->text, &job->bytes);
		ret = ask(job, &error);
		fclose(job->out);
	}
	cst_capture_close(job->capture);
	if (ret < 0)
		errx(1, "%s", error.message);
	if (ret != (int)number(argv, "stop"))
		errx(1, "the callback's result was not passed on");
	return NULL;
}

int main(int argc, char **argv)
{
	size_t i, count = number(argv, "together") ? NR_THREADS : 1;
	struct job jobs[NR_THREADS] = {};
	pthread_t threads[NR_THREADS];

	for (i = 0; i < count; i++) {
		jobs[i] = (struct job){ argv[1], argv + 2 };
		if (pthread_create(&threads[i], NULL, work, &jobs[i]))
			errx(1, "no thread");
	}
	for (i = 0; i < count; i++) {
		pthread_join(threads[i], NULL);
		if (strcmp(jobs[i].text, jobs[0].text) != 0)
			errx(1, "decodes at once gave different rows");
	}
	fputs(jobs[0].text, stdout);
	for (i = 0; i < count; i++)
		free(jobs[i].text);
	return 0;
}
