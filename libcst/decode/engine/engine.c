// SPDX-License-Identifier: MIT
/*
 * Decoding on several threads. Traces are cut into jobs at their sync points,
 * and the caller's thread replays the steps of each job in order.
 *
 * A thread that works ahead does not know the state in which its job begins, and
 * starts as at the beginning of a trace. It notes its state a little way in. Once
 * the true state is known, the caller decodes up to there too. If the two states
 * are the same, so is all that follows; if not, the job is done again.
 */
#include <pthread.h>

#include "etm4.h"

/* A job begins at the first sync point from its mark on, so any thread can find that alone. */
#define MARK_BYTES    (12 << 10)
#define SEARCH_BYTES  (8 << 10)
#define MAX_JOB_BYTES (MARK_BYTES + SEARCH_BYTES)
/* For a packet that goes past the end of its job. */
#define SLACK_BYTES	256
#define CHECKED_BYTES	128
#define JOBS_PER_THREAD 16
/* A tight loop can give 24 steps a byte. What a job has beyond these is left to the caller. */
#define MAX_JOB_STEPS 32768

enum job_status {
	/* Only the caller can do it: it begins at no sync point, is for OpenCSD, or needs the judge. */
	JOB_RESERVED,
	JOB_FREE,
	JOB_TAKEN,
	JOB_DONE,
};

struct job {
	struct trace trace;
	struct etm4_config config;
	bool for_opencsd;
	size_t mark;
	bool is_last;
	/* Once it is read: where it begins in the trace; then its length, and that of @data. */
	bool is_read;
	size_t origin;
	size_t bytes;
	size_t read_bytes;
	uint8_t data[MAX_JOB_BYTES + SLACK_BYTES + PADDING_BYTES];

	enum job_status status;
	struct steps steps;
	/* The state a little way in, the steps before that, and the state after the steps. */
	struct etm4_state checked;
	size_t checked_steps;
	struct etm4_state end;
};

struct worker {
	struct engine *engine;
	pthread_t thread;
	struct etm4_decoder decoder;
	/* The caller uses the stores' own. */
	struct store_cache cache;
};

struct engine {
	enum engine_kind kind;
	const struct joiner *joiner;
	trace_fn *next;
	void *context;
	/* What is being cut into jobs, and how far. */
	struct trace trace;
	const struct source *configured;
	struct etm4_config config;
	bool for_opencsd;
	bool cutting;
	size_t cut;

	/* The first is the caller. The others start when there is work for them. */
	struct worker workers[MAX_THREADS];
	unsigned int nr_threads;
	unsigned int nr_started;
	struct steps steps;
	struct surroundings surroundings;

	/* Guards these, and the status of each job. */
	pthread_mutex_t lock;
	pthread_cond_t job_added;
	pthread_cond_t job_done;
	bool closing;
	/* A thread has run out of memory, and left its job undone. */
	bool starved;
	size_t first;
	size_t end;
	size_t nr_jobs;
	struct job jobs[];
};

const char *engine_obstacle(const struct source *source)
{
	return etm4_configure(source, &(struct etm4_config){});
}

static struct job *job_at(struct engine *engine, size_t number)
{
	return &engine->jobs[number % engine->nr_jobs];
}

static struct etm4_state fresh_state(const struct trace *trace, size_t origin)
{
	return (struct etm4_state){ origin,
				    .space = (uintptr_t)trace->scope.space };
}

static void prepare(const struct engine *engine, struct etm4_decoder *decoder,
		    const struct job *job, const struct etm4_state *state)
{
	struct scope scope = job->trace.scope;

	scope.space = (const struct space *)(uintptr_t)state->space;
	if (!decoder->table)
		etm4_blocks_init(decoder);
	if (decoder->config.waits_branch != job->config.waits_branch ||
	    decoder->config.ete != job->config.ete ||
	    decoder->config.return_stack != job->config.return_stack)
		etm4_blocks_drop(decoder);
	if (!scope_equals(&scope, &decoder->view.scope)) {
		decoder->view = (struct view){ scope };
		etm4_blocks_outdate(decoder);
	}
	decoder->config = job->config;
	decoder->joiner = engine->joiner;
	decoder->on_caller = decoder == &engine->workers->decoder;
	decoder->unjudged = false;
	decoder->in_runs = engine->joiner && job->trace.in_runs;
	decoder->capture = job->trace.capture;
	decoder->origin = job->origin;
	decoder->state = *state;
}

/*
 * Decodes the next portion before @until, if there is one. A run ends with its portion, so those
 * are the same whichever thread has the job.
 */
static bool decode_portion(struct etm4_decoder *decoder, const struct job *job,
			   size_t until, struct steps *steps)
{
	size_t at = decoder->state.position - job->origin;
	size_t end = at < CHECKED_BYTES ? CHECKED_BYTES : at + PORTION_BYTES;

	if (at >= MIN(until, job->bytes) || decoder->unjudged ||
	    decoder->state.phase == PHASE_GIVEN_UP)
		return false;
	etm4_decode(decoder, job->data, MIN(end, job->bytes), job->read_bytes,
		    job->origin + job->read_bytes == job->trace.bytes, steps);
	return true;
}

static size_t find_cut(struct trace trace, size_t mark)
{
	trace.bytes = mark + SEARCH_BYTES;
	return trace_find_sync(&trace, mark);
}

static void read_job(struct job *job, const struct trace *trace, size_t origin)
{
	size_t end = job->is_last ? trace->bytes :
				    find_cut(*trace, job->mark + MARK_BYTES);

	job->origin = origin;
	job->bytes = end - origin;
	job->read_bytes = MIN(end + SLACK_BYTES, trace->bytes) - origin;
	trace_read(trace, origin, job->read_bytes, job->data);
	memset(job->data + job->read_bytes, 0, PADDING_BYTES);
	job->is_read = true;
}

/* Returns whether its steps can be of use. */
static bool do_job(struct worker *worker, struct job *job)
{
	struct etm4_decoder *decoder = &worker->decoder;
	struct trace trace = job->trace;
	struct etm4_state state;

	if (worker != worker->engine->workers)
		trace.cache = &worker->cache;
	read_job(job, &trace, job->mark ? find_cut(trace, job->mark) : 0);
	if (job->origin == job->mark + SEARCH_BYTES)
		return false;
	state = fresh_state(&trace, job->origin);
	prepare(worker->engine, decoder, job, &state);
	job->steps.count = 0;
	decode_portion(decoder, job, job->origin ? CHECKED_BYTES : 0,
		       &job->steps);
	job->checked = decoder->state;
	job->checked_steps = job->steps.count;
	while (job->steps.count < MAX_JOB_STEPS &&
	       decode_portion(decoder, job, SIZE_MAX, &job->steps))
		continue;
	job->end = decoder->state;
	return !decoder->unjudged;
}

/*
 * The lock is held before and after. Returns false if there is no job to take. The caller takes
 * the last and the others the first, so that few portions of the store are read by both.
 */
static bool work_ahead(struct engine *engine, struct worker *worker)
{
	struct job *job = NULL;
	bool done;
	size_t i;

	for (i = engine->first; i < engine->end; i++)
		if (job_at(engine, i)->status == JOB_FREE &&
		    (!job || worker == engine->workers))
			job = job_at(engine, i);
	if (!job)
		return false;
	job->status = JOB_TAKEN;
	pthread_mutex_unlock(&engine->lock);
	done = do_job(worker, job);
	pthread_mutex_lock(&engine->lock);
	job->status = done ? JOB_DONE : JOB_RESERVED;
	pthread_cond_signal(&engine->job_done);
	return true;
}

static void work(void *context)
{
	struct worker *worker = context;
	struct engine *engine = worker->engine;

	pthread_mutex_lock(&engine->lock);
	while (!engine->closing)
		if (!work_ahead(engine, worker))
			pthread_cond_wait(&engine->job_added, &engine->lock);
	pthread_mutex_unlock(&engine->lock);
}

/* Nothing is allocated under the lock, so a thread that unwinds does not hold it. */
static void *run_worker(void *context)
{
	struct worker *worker = context;
	struct engine *engine = worker->engine;

	if (guard_call(engine->surroundings, work, worker))
		return NULL;
	pthread_mutex_lock(&engine->lock);
	engine->starved = true;
	pthread_cond_signal(&engine->job_done);
	pthread_mutex_unlock(&engine->lock);
	return NULL;
}

static void start_worker(struct engine *engine)
{
	struct worker *worker = &engine->workers[engine->nr_started];

	worker->engine = engine;
	if (crew_start_thread(&worker->thread, run_worker, worker))
		engine->nr_started++;
}

static bool take_trace(struct engine *engine)
{
	if (!engine->next(&engine->trace, engine->context))
		return false;
	if (engine->trace.source != engine->configured)
		engine->for_opencsd =
			engine->kind == ENGINE_OPENCSD ||
			etm4_configure(engine->trace.source, &engine->config);
	engine->configured = engine->trace.source;
	engine->cut = 0;
	return true;
}

static enum job_status cut_job(struct engine *engine, struct job *job)
{
	job->trace = engine->trace;
	job->config = engine->config;
	job->for_opencsd = engine->for_opencsd;
	job->mark = engine->cut;
	job->is_last = job->for_opencsd ||
		       engine->trace.bytes - job->mark <= MAX_JOB_BYTES;
	job->is_read = false;
	engine->cut += MARK_BYTES;
	engine->cutting = !job->is_last;
	return job->for_opencsd ? JOB_RESERVED : JOB_FREE;
}

/* Waking a thread costs about as much as a job, so they are added many at a time. */
static void add_jobs(struct engine *engine)
{
	size_t most = engine->nr_jobs;
	enum job_status status;
	struct job *job;

	if (engine->end - engine->first > most / 2)
		return;
	while (engine->end - engine->first < most &&
	       (engine->cutting || take_trace(engine))) {
		job = job_at(engine, engine->end);
		status = cut_job(engine, job);

		pthread_mutex_lock(&engine->lock);
		job->status = status;
		engine->end++;
		pthread_mutex_unlock(&engine->lock);
		if (status == JOB_FREE && engine->end > engine->nr_started &&
		    engine->nr_started < engine->nr_threads)
			start_worker(engine);
	}
	pthread_cond_broadcast(&engine->job_added);
}

/* Returns whether another thread has done the job. Works ahead while it is at it. */
static bool await(struct engine *engine, struct job *job)
{
	bool starved;

	pthread_mutex_lock(&engine->lock);
	if (job->status == JOB_FREE)
		job->status = JOB_RESERVED;
	while (job->status == JOB_TAKEN && !engine->starved)
		if (!work_ahead(engine, engine->workers))
			pthread_cond_wait(&engine->job_done, &engine->lock);
	starved = engine->starved;
	pthread_mutex_unlock(&engine->lock);
	if (starved)
		out_of_memory();
	return job->status == JOB_DONE;
}

/* In small portions, whose steps stay in the cache. */
static void decode_here(struct engine *engine, const struct job *job,
			size_t until, struct etm4_replay *replay)
{
	struct etm4_decoder *decoder = &engine->workers->decoder;

	for (engine->steps.count = 0;
	     decode_portion(decoder, job, until, &engine->steps);
	     engine->steps.count = 0)
		etm4_replay(replay, &engine->steps, 0, job->origin);
}

static void finish_job(struct engine *engine, struct job *job, size_t origin,
		       struct etm4_state *state, struct etm4_replay *replay)
{
	struct etm4_decoder *decoder = &engine->workers->decoder;
	bool done = await(engine, job);

	if (replay->given_up)
		return;
	if (!job->is_read)
		read_job(job, &job->trace, origin);
	prepare(engine, decoder, job, state);
	if (done && job->origin)
		decode_here(engine, job, CHECKED_BYTES, replay);
	if (done && !replay->given_up &&
	    !memcmp(&decoder->state, &job->checked, sizeof(*state))) {
		etm4_replay(replay, &job->steps, job->checked_steps,
			    job->origin);
		prepare(engine, decoder, job, &job->end);
	}
	decode_here(engine, job, SIZE_MAX, replay);
	*state = decoder->state;
}

void engine_decode(struct engine *engine, element_fn *fn, void *context)
{
	struct etm4_replay replay = { .fn = fn, .context = context };
	struct etm4_state state;
	struct trace trace;
	size_t origin = 0;
	struct job *job;
	bool last;

	add_jobs(engine);
	trace = job_at(engine, engine->first)->trace;
	state = fresh_state(&trace, 0);
	replay.trace = &trace;
	replay.joiner = trace.in_runs ? engine->joiner : NULL;
	do {
		add_jobs(engine);
		job = job_at(engine, engine->first);
		last = job->is_last;
		if (job->for_opencsd)
			opencsd_decode(&trace, 0, fn, context);
		else
			finish_job(engine, job, origin, &state, &replay);
		origin = job->origin + job->bytes;
		pthread_mutex_lock(&engine->lock);
		engine->first++;
		pthread_mutex_unlock(&engine->lock);
	} while (!last);
	etm4_replay_finish(&replay);
}

void engine_set_joiner(struct engine *engine, const struct joiner *joiner)
{
	engine->joiner = joiner;
}

/* The pool knows the engine by its lock, as it has the engine's own address already. */
static void stop_workers(void *lock)
{
	struct engine *engine =
		(struct engine *)((char *)lock - offsetof(struct engine, lock));
	size_t i;

	pthread_mutex_lock(&engine->lock);
	engine->closing = true;
	pthread_cond_broadcast(&engine->job_added);
	pthread_mutex_unlock(&engine->lock);
	for (i = 1; i < engine->nr_started; i++)
		pthread_join(engine->workers[i].thread, NULL);
}

struct engine *engine_open(const struct engine_options *options, trace_fn *next,
			   void *context)
{
	unsigned int nr_threads = crew_size(options);
	size_t nr_jobs = nr_threads > 1 ? nr_threads * JOBS_PER_THREAD : 1;
	struct engine *engine = owned(
		calloc(1, sizeof(*engine) + nr_jobs * sizeof(*engine->jobs)));

	engine->kind = options->kind;
	engine->next = next;
	engine->context = context;
	engine->nr_threads = nr_threads;
	engine->nr_jobs = nr_jobs;
	engine->nr_started = 1;
	engine->workers->engine = engine;
	pthread_mutex_init(&engine->lock, NULL);
	pthread_cond_init(&engine->job_added, NULL);
	pthread_cond_init(&engine->job_done, NULL);
	engine->surroundings = guard_surroundings();
	track_first(&engine->lock, stop_workers);
	return engine;
}

void engine_close(struct engine *engine)
{
	size_t i;

	release_by(stop_workers, &engine->lock);
	for (i = 0; i < engine->nr_started; i++) {
		etm4_blocks_release(&engine->workers[i].decoder);
		store_cache_release(&engine->workers[i].cache);
	}
	for (i = 0; i < engine->nr_jobs; i++)
		release(engine->jobs[i].steps.items);
	release(engine->steps.items);
	release(engine);
}

static bool give_once(struct trace *trace, void *context)
{
	const struct trace **only = context;

	if (!*only)
		return false;
	*trace = **only;
	*only = NULL;
	return true;
}

void engine_decode_one(enum engine_kind kind, const struct trace *trace,
		       element_fn *fn, void *context)
{
	struct engine *engine = engine_open(&(struct engine_options){ kind, 1 },
					    give_once, &trace);

	engine_decode(engine, fn, context);
	engine_close(engine);
}

const char *const engine_names[] = { "auto", "cst", "opencsd", NULL };
