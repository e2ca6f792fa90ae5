// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sieve.h"
#include "sieve-calls.h"
#include "sieve-code.h"

/* Each batch unpacks the code anew, so it is at least as large as that too. */
#define BATCH_BYTES (4 << 20)
/* Of the calls that are going on. Beyond it, they are judged as they stand. */
#define MAX_CARRIED_BYTES (64 << 20)
/* The capture gets no more of these than is worth reading. */
#define MAX_LOSSES 1000
#define MAX_DEATHS 1000
/* A reader takes no closer readings of the clock; and that many span a long call. */
#define CLOCK_SPAN_NS 10000000
#define MAX_CLOCKS    4096

struct sieve {
	const struct record_options *options;
	struct writer *out;
	json_object *description;
	struct sieve_code code;

	/* The batch. It is open once its writer has a file. */
	int memory;
	char *path;
	struct writer batch;
	uint64_t begin;
	uint64_t end;
	size_t due_bytes;
	struct records records;
	/* By source: how many the batches so far have had. */
	DECLARE_VEC(uint64_t) nr_slices;
	struct haul carried;
	uint64_t last_judged_ns;
	/* Of the timestamps' two counters. The capture has those up to @clocks_written_ns. */
	struct records clocks[2];
	uint64_t clocks_written_ns[2];

	uint64_t nr_calls;
	uint64_t nr_kept;
	uint64_t nr_dropped;
	uint64_t nr_losses;
	uint64_t nr_deaths;
};

static void describe(struct sieve *sieve)
{
	json_object *slow = put_object(sieve->description, "slow");

	put_number(slow, "over_ns", sieve->options->slower_than_ns);
	put_number(slow, "calls", sieve->nr_calls);
	put_number(slow, "kept", sieve->nr_kept);
	put_number(slow, "dropped", sieve->nr_dropped);
}

struct sieve *sieve_open(const struct record_options *options,
			 struct writer *out, json_object *description)
{
	int memory = memfd_create("batch", MFD_CLOEXEC);
	struct sieve *sieve;

	if (memory < 0) {
		note_failure("cannot make a file in memory: %s",
			     strerror(errno));
		return NULL;
	}
	sieve = allocate(struct sieve);
	*sieve = (struct sieve){ options,
				 out,
				 description,
				 .memory = memory,
				 format("/proc/self/fd/%d", memory),
				 .due_bytes = BATCH_BYTES };
	sieve_code_open(&sieve->code, out);
	describe(sieve);
	return sieve;
}

void sieve_free(struct sieve *sieve)
{
	if (!sieve)
		return;
	if (sieve->batch.file)
		writer_close(&sieve->batch);
	close(sieve->memory);
	sieve_code_release(&sieve->code);
	haul_release(&sieve->carried);
	free(sieve->clocks[0].items);
	free(sieve->clocks[1].items);
	free(sieve->nr_slices.items);
	free(sieve->records.items);
	free(sieve->path);
	free(sieve);
}

/* As if the session had stopped here, which tells a reader the numbers of the slices around. */
static void mark_edge(struct sieve *sieve, uint64_t position)
{
	struct cst_record record = { CST_RECORD_SLICE };

	vec_for_each(number, &sieve->nr_slices) {
		record.slice = (struct cst_record_slice){
			*number, number - sieve->nr_slices.items,
			.flags = CST_SLICE_END, .position = position
		};
		writer_put(&sieve->batch, &record, NULL);
	}
}

static void write_haul(struct writer *writer, const struct haul *haul)
{
	vec_for_each(record, &haul->absences)
		writer_put(writer, record, NULL);
	writer_flush(writer);
	vec_for_each(excerpt, &haul->excerpts)
		writer_chunk(writer, CHUNK_EXCERPT,
			     (struct mapped){ excerpt->items, excerpt->count },
			     (struct mapped){});
}

/* Those of the segment that is being filled wait for the next batch. */
static void write_records(struct sieve *sieve, bool is_last)
{
	const struct cst_record_slice *slice;
	size_t kept = 0;

	if (sieve->begin)
		mark_edge(sieve, sieve->begin);
	vec_for_each(record, &sieve->records) {
		slice = record->type == CST_RECORD_SLICE ? &record->slice : NULL;
		if (slice && slice->position >= sieve->end && !is_last) {
			sieve->records.items[kept++] = *record;
			continue;
		}
		if (slice && !(slice->flags & (CST_SLICE_HELD | CST_SLICE_END)))
			*vec_reach(&sieve->nr_slices, slice->source) =
				slice->number + 1;
		writer_put(&sieve->batch, record, NULL);
	}
	sieve->records.count = kept;
	if (!is_last)
		mark_edge(sieve, sieve->end);
}

static int open_batch(struct sieve *sieve)
{
	return sieve->batch.file ? 0 : writer_open(&sieve->batch, sieve->path);
}

static int close_batch(struct sieve *sieve, bool is_last)
{
	size_t i;
	int ret;

	if (open_batch(sieve))
		return -1;
	writer_session(&sieve->batch, sieve->description);
	sieve->due_bytes =
		MAX(BATCH_BYTES, sieve_code_copy(&sieve->code, &sieve->batch));
	for (i = 0; i < ARRAY_SIZE(sieve->clocks); i++)
		vec_for_each(record, &sieve->clocks[i])
			writer_put(&sieve->batch, record, NULL);
	write_haul(&sieve->batch, &sieve->carried);
	write_records(sieve, is_last);
	ret = writer_close(&sieve->batch);
	sieve->batch.file = NULL;
	sieve->begin = sieve->end;
	return ret;
}

static void write_clocks(struct sieve *sieve)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(sieve->clocks); i++) {
		vec_for_each(record, &sieve->clocks[i]) {
			if (record->time_ns <= sieve->clocks_written_ns[i])
				continue;
			writer_put(sieve->out, record, NULL);
			sieve->out->trace_bytes += sizeof(*record);
			sieve->clocks_written_ns[i] = record->time_ns;
		}
	}
}

/* The excerpts of a batch overlap its calls in any way, so they are kept or dropped together. */
static void keep(struct sieve *sieve, const struct haul *slow)
{
	if (!slow->nr_calls)
		return;
	if (sieve->out->trace_bytes + slow->bytes > sieve->options->max_bytes) {
		if (!sieve->nr_dropped)
			note("the capture has reached its --max-size, so slow calls are now only counted");
		sieve->nr_dropped += slow->nr_calls;
		return;
	}
	sieve->nr_kept += slow->nr_calls;
	sieve_code_commit(&sieve->code, sieve->out);
	write_clocks(sieve);
	write_haul(sieve->out, slow);
	sieve->out->trace_bytes += slow->bytes;
	describe(sieve);
	writer_session(sieve->out, sieve->description);
}

static void pass_loss(struct sieve *sieve, const struct cst_record *record)
{
	if (sieve->nr_losses++ < MAX_LOSSES)
		writer_put(sieve->out, record, NULL);
}

static int judge(struct sieve *sieve, uint64_t time_ns, bool is_last)
{
	struct verdict verdict = { sieve->options->slower_than_ns,
				   !is_last && sieve->carried.bytes <
						       MAX_CARRIED_BYTES };
	int ret = close_batch(sieve, is_last);

	if (!ret)
		ret = sieve_judge(sieve->path, &verdict);
	sieve->nr_calls += verdict.nr_calls;
	keep(sieve, &verdict.slow);
	if (verdict.nr_overflows)
		pass_loss(sieve,
			  &(struct cst_record){
				  CST_RECORD_LOSS,
				  .loss = { sieve->end, CST_AMOUNT_UNKNOWN,
					    CST_LOSS_OVERFLOW } });
	haul_release(&verdict.slow);
	haul_release(&sieve->carried);
	sieve->carried = verdict.open;
	/* So that a long call is not decoded more than a few times in all. */
	sieve->due_bytes = MAX(sieve->due_bytes, sieve->carried.bytes);
	/* A call that is carried may be of a process that has just gone. */
	sieve_code_prune(&sieve->code, sieve->last_judged_ns);
	sieve->last_judged_ns = time_ns;
	return ret;
}

/* The first two and the latest are always there. When it is full, every other one goes. */
static void take_clock(struct records *clocks, const struct cst_record *record)
{
	size_t i, kept = 2;

	if (clocks->count > 2 &&
	    vec_last(clocks)->time_ns - vec_last(clocks)[-1].time_ns <
		    CLOCK_SPAN_NS)
		clocks->count--;
	if (clocks->count == MAX_CLOCKS) {
		for (i = kept + 1; i < clocks->count; i += 2)
			clocks->items[kept++] = clocks->items[i];
		clocks->count = kept;
	}
	*vec_push(clocks) = *record;
}

int sieve_take(struct sieve *sieve, const struct cst_session *session,
	       const struct cst_record *record)
{
	if (record->type == CST_RECORD_CLOCK ||
	    record->type == CST_RECORD_CPU_CLOCK) {
		take_clock(&sieve->clocks[record->type == CST_RECORD_CLOCK],
			   record);
	} else if (record->type == CST_RECORD_DEATH) {
		if (sieve->nr_deaths++ < MAX_DEATHS)
			writer_put(sieve->out, record, NULL);
	} else if (record->type != CST_RECORD_DATA) {
		*vec_push(&sieve->records) = *record;
		if (record->type == CST_RECORD_LOSS)
			pass_loss(sieve, record);
	} else {
		if (open_batch(sieve))
			return -1;
		writer_record(&sieve->batch, session, record);
		sieve->end = record->data.position + record->data.bytes;
		if (sieve->end - sieve->begin +
			    sieve->records.count * sizeof(*record) >=
		    sieve->due_bytes)
			return judge(sieve, record->time_ns, false);
	}
	return 0;
}

int sieve_finish(struct sieve *sieve)
{
	int ret = judge(sieve, 0, true);

	describe(sieve);
	if (!ret)
		note("%" PRIu64 " of %" PRIu64 " calls were slow%s",
		     sieve->nr_kept + sieve->nr_dropped, sieve->nr_calls,
		     sieve->nr_dropped ? ", and not all of them fit" : "");
	return ret;
}
