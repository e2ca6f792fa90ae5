// SPDX-License-Identifier: MIT
/*
 * A perf.data that perf decodes without timestamps: one queue for each thread on
 * each CPU, cut by AUX records into the stretches. perf reads code from files, so
 * the images are written beside it.
 */
#include <ctype.h>
#include <errno.h>

#include "export.h"
#include "frames.h"
#include "output.h"
#include "perf-data.h"
#include "image-write.h"

#define PMU_TYPE	 10
#define LAST_TRACE_ID	 0x6f
#define EVENT_ID	 1
#define METADATA_VERSION 1
/* Above every real one: for trace without a process, and for one that later replaced its code. */
#define FIRST_MADE_UP_ID 5000000
/* perf takes addresses from here on for a kernel's. */
#define KERNEL_START (1ULL << 63)

struct queue {
	const struct source *source;
	struct scope scope;
	uint32_t real_tid;
	uint32_t pid;
	uint32_t tid;
	uint32_t cpu;
	DECLARE_VEC(const struct stretch *) stretches;
	/* Where in the file's data its frames go. */
	size_t place;
};

struct file {
	const struct export_job *export;
	char *directory;
	DECLARE_VEC(struct queue) queues;
	/* By CPU. */
	DECLARE_VEC(const struct source *) sources;
	DECLARE_VEC(const struct image *) written;
	size_t nr_patches;
	const struct queue *queue;
	/* The records; and how many bytes of frames, which are not held, lie among them. */
	struct bytes data;
	uint64_t frame_bytes;
	DECLARE_VEC(struct perf_section) index;
	bool failed;
};

#define DATA_OFFSET                                      \
	(sizeof(struct perf_header) + sizeof(uint64_t) + \
	 sizeof(struct perf_event_attr) + sizeof(struct perf_section))

static void put_word(struct bytes *bytes, uint64_t word)
{
	bytes_append(bytes, &word, sizeof(word));
}

static void put_pair(struct bytes *bytes, uint32_t first, uint32_t second)
{
	put_word(bytes, (uint64_t)second << 32 | first);
}

static void put_string(struct bytes *bytes, const char *text)
{
	memcpy(vec_extend(bytes, roundup(strlen(text) + 1, 8)), text,
	       strlen(text));
}

static uint64_t data_bytes(const struct file *file)
{
	return file->data.count + file->frame_bytes;
}

static size_t begin_record(struct file *file)
{
	put_word(&file->data, 0);
	return file->data.count - sizeof(uint64_t);
}

/* The kernel's records end in their thread, CPU and event. */
static void end_record(struct file *file, size_t start, uint32_t type,
		       uint16_t misc)
{
	struct perf_event_header header = { type, misc };

	if (type < PERF_RECORD_MAX) {
		put_pair(&file->data, file->queue->pid, file->queue->tid);
		put_pair(&file->data, file->queue->cpu, 0);
		put_word(&file->data, EVENT_ID);
	}
	header.size = file->data.count - start;
	memcpy(file->data.items + start, &header, sizeof(header));
}

static uint64_t magic_of(const struct source *source)
{
	if (source->protocol == PROTOCOL_ETM3 ||
	    source->protocol == PROTOCOL_PTM)
		return MAGIC_ETM3;
	return source->protocol == PROTOCOL_ETM4 ? MAGIC_ETM4 :
	       source->protocol == PROTOCOL_ETE	 ? MAGIC_ETE :
						   0;
}

/* A source keeps the number of its CPU, if it has one to itself. */
static uint32_t cpu_of(struct file *file, const struct source *source)
{
	size_t cpu = source->cpu >= 0 && source->cpu < CST_MAX_COMPONENTS ?
			     source->cpu :
			     0;
	const struct source **slot;

	for (;; cpu++) {
		slot = vec_reach(&file->sources, cpu);
		if (!*slot)
			*slot = source;
		if (*slot == source ||
		    (source->cpu >= 0 && (*slot)->cpu == source->cpu &&
		     !strcmp((*slot)->name, source->name)))
			return cpu;
	}
}

static void name_queue(struct file *file, struct queue *queue,
		       const struct slice *slice)
{
	const struct capture *capture = file->export->flow.capture;

	if (slice && queue->scope.begin_ns == UINT64_MAX &&
	    queue->scope.space ==
		    capture_space(capture, slice->is.pid, UINT64_MAX)) {
		queue->pid = slice->is.pid;
		queue->tid = slice->is.tid;
		return;
	}
	queue->pid = FIRST_MADE_UP_ID + (queue - file->queues.items);
	vec_for_each(other, &file->queues)
		if (other < queue && slice &&
		    scope_equals(&other->scope, &queue->scope) &&
		    other->real_tid == queue->real_tid)
			queue->pid = other->pid;
	queue->tid = queue->pid;
}

struct sieve {
	struct trace trace;
	struct framer framer;
	size_t from;
	bool dropping;
};

static void sift(size_t offset, const char *text, void *context)
{
	struct sieve *sieve = context;

	if (!sieve->dropping && offset > sieve->from)
		framer_add(&sieve->framer, &sieve->trace, sieve->from, offset);
	sieve->from = MAX(sieve->from, offset);
	sieve->dropping = !strncmp(text, "TIMESTAMP", strlen("TIMESTAMP"));
}

/*
 * Returns the size of the frames; without @out, they are only counted. perf ignores ETMCCER, so it
 * would misread the 64-bit timestamps of a PTM or an ETMv3.
 */
static uint64_t write_frames(const struct queue *queue,
			     const struct stretch *stretch, FILE *out)
{
	struct sieve sieve = { stretch_synced(stretch, NULL),
			       { out, queue->cpu + 1 } };

	if (magic_of(queue->source) == MAGIC_ETM3)
		opencsd_list_packets(&sieve.trace, sift, &sieve);
	sift(sieve.trace.bytes, "", &sieve);
	framer_finish(&sieve.framer);
	return sieve.framer.bytes;
}

static void add_stretch(struct file *file, const struct stretch *stretch)
{
	const struct source *source = stretch->stream->source;
	const struct slice *slice = stretch->slice;
	struct queue *found = NULL, wanted = {
		source,
		scope_settled(stretch_scope(stretch, file->export->flow.capture)),
		slice ? slice->is.tid : 0,
		.cpu = cpu_of(file, source),
	};

	vec_for_each(queue, &file->queues)
		if (queue->cpu == wanted.cpu &&
		    scope_equals(&queue->scope, &wanted.scope) &&
		    queue->real_tid == wanted.real_tid)
			found = queue;
	if (!found) {
		found = vec_push(&file->queues);
		*found = wanted;
		name_queue(file, found, slice);
	}
	*vec_push(&found->stretches) = stretch;
}

/* perf wants every CPU up to the last; one without trace borrows another's registers. */
static void write_metadata(struct file *file)
{
	size_t i, cpu, start = begin_record(file);
	const struct source *source;
	const char *const *names;
	const struct reg *reg;

	put_pair(&file->data, AUXTRACE_CS_ETM, 0);
	put_word(&file->data, METADATA_VERSION);
	put_pair(&file->data, file->sources.count, PMU_TYPE);
	put_word(&file->data, 0);
	for (cpu = 0; cpu < file->sources.count; cpu++) {
		source = file->sources.items[cpu] ?: file->queues.items->source;
		names = perf_metadata_regs(magic_of(source));
		for (i = 0; names[i]; i++)
			continue;
		put_word(&file->data, magic_of(source));
		put_word(&file->data, cpu);
		put_word(&file->data, i);
		for (i = 0; names[i]; i++) {
			reg = source_reg(source, names[i]);
			put_word(&file->data, i == 1 ? cpu + 1 :
					      reg    ? reg->value :
						       0);
		}
	}
	end_record(file, start, RECORD_AUXTRACE_INFO, 0);
}

/* Of a name in the capture, only harmless characters reach the path. */
static char *path_of(struct file *file, const struct place *place,
		     uint64_t address)
{
	const struct image *image = place->image;
	char *c, *path, *name = format("%.64s", basename(image->path));

	for (c = name; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("._-+", *c))
			*c = '_';
	if (address >= KERNEL_START)
		path = format("%s/%" PRIx64 "-%s", file->directory, address,
			      name);
	else if (place->patched)
		path = format("%s/patch%zu-%s", file->directory,
			      file->nr_patches++, name);
	else
		path = format("%s/%zu-%s", file->directory,
			      image->unnamed.index, name);
	free(name);
	return path;
}

/* A patch becomes a file of its own, with the symbols of the code that it replaces. */
static int write_patch(const char *path, const struct place *place,
		       uint64_t *offset)
{
	struct segment segment = { place->address,
				   0,
				   { (uint8_t *)place->code, place->bytes } };
	struct image image = *place->image;

	image.segments.items = &segment;
	image.segments.count = 1;
	*offset = image_elf_offset(&image, place->address);
	return image_write_elf(&image, path);
}

/* *@offset gets where the file has @place. perf reads a kernel's mapping from the beginning. */
static int write_image(struct file *file, const char *path, uint64_t address,
		       const struct place *place, uint64_t *offset)
{
	struct output output;

	if (address >= KERNEL_START) {
		if (output_open(&output, path))
			return -1;
		fwrite(place->code, 1, place->bytes, output.file);
		return output_close(&output);
	}
	if (place->patched)
		return write_patch(path, place, offset);
	*offset = image_elf_offset(place->image, place->address);
	vec_for_each(image, &file->written)
		if (*image == place->image)
			return 0;
	*vec_push(&file->written) = place->image;
	return image_write_elf(place->image, path);
}

static void write_mapping(uint64_t address, const struct place *place,
			  void *context)
{
	struct file *file = context;
	bool kernel = address >= KERNEL_START;
	uint64_t offset = 0;
	size_t start;
	char *path;

	if (file->failed || (kernel && file->queue != file->queues.items))
		return;
	path = path_of(file, place, address);
	file->failed = write_image(file, path, address, place, &offset);
	start = begin_record(file);
	put_pair(&file->data, kernel ? UINT32_MAX : file->queue->pid,
		 kernel ? 0 : file->queue->tid);
	put_word(&file->data, address);
	put_word(&file->data, place->bytes);
	put_word(&file->data, offset);
	put_string(&file->data, path);
	end_record(file, start, PERF_RECORD_MMAP,
		   kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
	free(path);
}

static void write_thread(struct file *file, const struct queue *queue)
{
	size_t start = begin_record(file);
	char name[16];

	file->queue = queue;
	snprintf(name, sizeof(name), "%s",
		 space_name(queue->scope.space) ?: "trace");
	put_pair(&file->data, queue->pid, queue->tid);
	put_string(&file->data, name);
	end_record(file, start, PERF_RECORD_COMM, 0);
	vec_for_each(other, &file->queues)
		if (other < queue && other->pid == queue->pid)
			return;
	scope_visit_code(&queue->scope, write_mapping, file);
}

/* Offsets differ between queues, as perf finds a stretch by CPU and offset alone. */
static void write_queue(struct file *file, struct queue *queue)
{
	uint64_t bytes, at = 0, offset = data_bytes(file);
	size_t start = begin_record(file);
	struct perf_auxtrace aux;

	file->queue = queue;
	put_pair(&file->data, queue->pid, queue->tid);
	end_record(file, start, PERF_RECORD_ITRACE_START, 0);
	vec_for_each(stretch, &queue->stretches) {
		bytes = write_frames(queue, *stretch, NULL);
		start = begin_record(file);
		put_word(&file->data, offset + at);
		put_word(&file->data, bytes);
		put_word(&file->data, 0);
		end_record(file, start, PERF_RECORD_AUX, 0);
		at += bytes;
	}
	aux = (struct perf_auxtrace){
		{ RECORD_AUXTRACE, 0, sizeof(aux) }, at,	 offset,    0,
		queue - file->queues.items,	     queue->tid, queue->cpu
	};
	*vec_push(&file->index) =
		(struct perf_section){ DATA_OFFSET + data_bytes(file),
				       sizeof(aux) };
	bytes_append(&file->data, &aux, sizeof(aux));
	queue->place = file->data.count;
	file->frame_bytes += at;
}

static void write_data(const struct file *file, FILE *out)
{
	size_t done = 0;

	vec_for_each(queue, &file->queues) {
		fwrite(file->data.items + done, 1, queue->place - done, out);
		done = queue->place;
		vec_for_each(stretch, &queue->stretches)
			write_frames(queue, *stretch, out);
	}
	fwrite(file->data.items + done, 1, file->data.count - done, out);
}

/* A length, and the text padded to that. */
static void put_counted(struct bytes *out, const char *text)
{
	uint32_t bytes = roundup(strlen(text) + 1, sizeof(uint64_t));

	bytes_append(out, &bytes, sizeof(bytes));
	memcpy(vec_extend(out, bytes), text, strlen(text));
}

/*
 * A table of the three, and then the architecture, the command line and the index of the
 * queues. The command line, which "perf report --header" shows, says what was left out.
 */
static void append_features(struct file *file)
{
	const uint32_t nr_arguments = 1;
	struct bytes features[3] = {};
	uint64_t offset = DATA_OFFSET + data_bytes(file) +
			  ARRAY_SIZE(features) * sizeof(struct perf_section);
	size_t i;

	put_counted(&features[0],
		    magic_of(file->queues.items->source) == MAGIC_ETM3 ?
			    "armv7l" :
			    "aarch64");
	bytes_append(&features[1], &nr_arguments, sizeof(nr_arguments));
	put_counted(&features[1],
		    file->export->flow.capture->partial ?: "cst export");
	put_word(&features[2], file->index.count);
	bytes_append(&features[2], file->index.items,
		     file->index.count * sizeof(struct perf_section));
	for (i = 0; i < ARRAY_SIZE(features); offset += features[i++].count) {
		put_word(&file->data, offset);
		put_word(&file->data, features[i].count);
	}
	for (i = 0; i < ARRAY_SIZE(features); i++) {
		bytes_append(&file->data, features[i].items, features[i].count);
		free(features[i].items);
	}
}

static int write_file(struct file *file)
{
	uint64_t id = EVENT_ID;
	struct perf_section ids = { sizeof(struct perf_header), sizeof(id) };
	struct perf_event_attr attr = {
		.type = PMU_TYPE,
		.size = sizeof(attr),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
		.sample_id_all = 1,
	};
	struct perf_header header = {
		PERF_MAGIC,
		sizeof(header),
		sizeof(attr) + sizeof(ids),
		{ sizeof(header) + sizeof(id), sizeof(attr) + sizeof(ids) },
		{ DATA_OFFSET },
		.features = { 1 << FEATURE_ARCH | 1 << FEATURE_CMDLINE |
			      1 << FEATURE_AUXTRACE },
	};
	struct output output;

	write_metadata(file);
	vec_for_each(queue, &file->queues)
		write_thread(file, queue);
	vec_for_each(queue, &file->queues)
		write_queue(file, queue);
	end_record(file, begin_record(file), RECORD_FINISHED_ROUND, 0);
	header.data.bytes = data_bytes(file);
	append_features(file);
	if (file->failed || output_open(&output, file->export->path))
		return -1;
	fwrite(&header, sizeof(header), 1, output.file);
	fwrite(&id, sizeof(id), 1, output.file);
	fwrite(&attr, sizeof(attr), 1, output.file);
	fwrite(&ids, sizeof(ids), 1, output.file);
	write_data(file, output.file);
	return output_close(&output);
}

static int make_directory(struct file *file)
{
	char *path = format("%s.images", file->export->path);

	if (!output_make_directory(path)) {
		file->directory = realpath(path, NULL);
		if (!file->directory)
			note("%s: %s", path, strerror(errno));
	}
	free(path);
	return file->directory ? 0 : -1;
}

int export_perf(struct export_job *export)
{
	struct file file = { export };
	int ret;

	if (!strcmp(export->path, "-"))
		return fail(
			"a perf.data has its code in a directory beside it, so -o must name a file");
	if (export_split(export))
		return -1;
	vec_for_each(stretch, &export->flow.streams.stretches)
		if (selection_has_stretch(export->flow.selection, stretch) &&
		    stretch_synced_bytes(stretch) &&
		    magic_of(stretch->stream->source))
			add_stretch(&file, stretch);
	if (!file.queues.count)
		ret = fail("%s has no instruction trace, which is all that a perf.data holds",
			   export->flow.capture->path);
	else if (file.sources.count > LAST_TRACE_ID)
		ret = fail("perf has trace IDs only for CPUs below %d; leave out the others with --cpu",
			   LAST_TRACE_ID);
	else
		ret = make_directory(&file) ?: write_file(&file);
	vec_for_each(queue, &file.queues)
		free(queue->stretches.items);
	free(file.queues.items);
	free(file.sources.items);
	free(file.written.items);
	free(file.data.items);
	free(file.index.items);
	free(file.directory);
	return ret;
}
