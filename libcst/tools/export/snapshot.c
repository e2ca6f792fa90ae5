// SPDX-License-Identifier: MIT
/*
 * An Arm snapshot. It knows no processes, so each one gets a buffer of its own,
 * with a core and a source for each CPU that it ran on. Nor does it know time, so
 * a process gets another buffer whenever it replaces some of its code.
 */
#include <stdarg.h>

#include "export.h"
#include "frames.h"
#include "output.h"
#include "readers.h"

#define MAX_DESCRIPTION_BYTES 180

struct group {
	const struct buffer *buffer;
	/* Without a kernel, for trace whose process is not known. */
	struct scope scope;
	DECLARE_VEC(const struct stretch *) stretches;
	uint64_t bytes;
	DECLARE_VEC(const struct source *) sources;
};

struct device {
	const struct group *group;
	const struct source *source;
};

struct snapshot {
	const struct export_job *export;
	DECLARE_VEC(struct group) groups;
	/* Each source of each group, once those are in order. */
	DECLARE_VEC(struct device) devices;
	/* The dumps that have been written, by their first byte. */
	DECLARE_VEC(struct mapped) dumps;
	/* The core's file that is being written. */
	FILE *core;
	unsigned int nr_sections;
	bool failed;
};

/* No name comes from the capture. */
PRINTF(3)
static FILE *create(struct snapshot *snapshot, struct output *output,
		    const char *fmt, ...)
{
	char name[32], *path;
	va_list args;

	va_start(args, fmt);
	vsnprintf(name, sizeof(name), fmt, args);
	va_end(args);
	path = format("%s/%s", snapshot->export->path, name);
	snapshot->failed = snapshot->failed || output_open(output, path);
	free(path);
	return snapshot->failed ? NULL : output->file;
}

static void finish(struct snapshot *snapshot, struct output *output)
{
	snapshot->failed |= output_close(output) != 0;
}

static void write_code(struct snapshot *snapshot, size_t number,
		       const struct place *place)
{
	struct output output;

	if (!create(snapshot, &output, "code%zu.bin", number))
		return;
	fwrite(place->code, 1, place->bytes, output.file);
	finish(snapshot, &output);
}

static void write_trace(struct snapshot *snapshot, const struct group *group)
{
	struct output output;
	struct framer framer;
	struct trace trace;

	if (!create(snapshot, &output, "trace%td.bin",
		    group - snapshot->groups.items))
		return;
	vec_for_each(stretch, &group->stretches) {
		trace = stretch_synced(*stretch, NULL);
		framer = (struct framer){ output.file,
					  source_export_id(trace.source) };
		framer_add(&framer, &trace, 0, trace.bytes);
		framer_finish(&framer);
	}
	finish(snapshot, &output);
}

static void add_stretch(struct snapshot *snapshot, const struct stretch *stretch)
{
	const struct source *source = stretch->stream->source;
	struct scope scope =
		stretch->slice ?
			scope_settled(
				stretch_scope(stretch,
					      snapshot->export->flow.capture)) :
			(struct scope){};
	struct group *found = NULL;

	vec_for_each(group, &snapshot->groups)
		if (group->buffer == source->buffer &&
		    scope_equals(&group->scope, &scope))
			found = group;
	if (!found) {
		found = vec_push(&snapshot->groups);
		found->buffer = source->buffer;
		found->scope = scope;
	}
	*vec_push(&found->stretches) = stretch;
	found->bytes += stretch->bytes;
	vec_for_each(known, &found->sources)
		if (*known == source)
			return;
	*vec_push(&found->sources) = source;
}

static void add_dump(uint64_t address, const struct place *place, void *context)
{
	struct snapshot *snapshot = context;
	size_t number = 0;

	while (number < snapshot->dumps.count &&
	       (snapshot->dumps.items[number].data != place->code ||
		snapshot->dumps.items[number].bytes != place->bytes))
		number++;
	if (number == snapshot->dumps.count) {
		*vec_push(&snapshot->dumps) =
			(struct mapped){ place->code, place->bytes };
		write_code(snapshot, number, place);
	}
	fprintf(snapshot->core,
		"\n[dump%u]\nfile=code%zu.bin\naddress=0x%" PRIx64
		"\nlength=0x%zx\n",
		++snapshot->nr_sections, number, address, place->bytes);
}

static void write_core(struct snapshot *snapshot, size_t number,
		       const struct source *source, struct scope scope)
{
	bool old = source->protocol == PROTOCOL_ETM3 ||
		   source->protocol == PROTOCOL_PTM;
	struct output output;

	snapshot->core = create(snapshot, &output, "core%zu.ini", number);
	if (!snapshot->core)
		return;
	fprintf(output.file,
		"[device]\nname=core%zu\nclass=core\ntype=%s\n\n[regs]\n%s\nCPSR=0\n",
		number,
		source->core && *source->core ? source->core :
		old			      ? "ARMv7-A" :
						"ARM-AA64",
		old ? "R15=0\nR13=0" : "PC(size:64)=0\nSP(size:64)=0");
	snapshot->nr_sections = 0;
	if (!scope.kernel)
		scope = (struct scope){ source->space,
					&snapshot->export->flow.capture->kernel,
					0, UINT64_MAX };
	scope_visit_code(&scope, add_dump, snapshot);
	finish(snapshot, &output);
}

static void write_source(struct snapshot *snapshot, size_t number,
			 const struct source *source)
{
	const struct source_type *type = snapshot_source_type(source->protocol);
	const struct reg *id = source_reg(source, type->id_register);
	struct output output;

	if (!create(snapshot, &output, "source%zu.ini", number))
		return;
	fprintf(output.file,
		"[device]\nname=source%zu\nclass=trace_source\ntype=%s\n\n[regs]\n%s=0x%" PRIx64
		"\n",
		number, type->name, type->id_register,
		(id ? id->value & ~(0x7fU << type->id_shift) : 0) |
			source_export_id(source) << type->id_shift);
	vec_for_each(reg, &source->regs)
		if (reg != id)
			fprintf(output.file, "%s=0x%" PRIx64 "\n", reg->name,
				reg->value);
	finish(snapshot, &output);
}

static bool has_core(const struct source *source)
{
	return source->protocol != PROTOCOL_STM &&
	       source->protocol != PROTOCOL_ITM;
}

static void write_trace_ini(struct snapshot *snapshot)
{
	struct output output;
	size_t i;

	if (!create(snapshot, &output, "trace.ini"))
		return;
	fputs("[trace_buffers]\nbuffers=", output.file);
	for (i = 0; i < snapshot->groups.count; i++)
		fprintf(output.file, "%sbuffer%zu", i ? "," : "", i);
	for (i = 0; i < snapshot->groups.count; i++)
		fprintf(output.file,
			"\n\n[buffer%zu]\nname=trace%zu\nfile=trace%zu.bin\nformat=coresight",
			i, i, i);
	fputs("\n\n[source_buffers]\n", output.file);
	for (i = 0; i < snapshot->devices.count; i++)
		fprintf(output.file, "source%zu=trace%td\n", i,
			snapshot->devices.items[i].group -
				snapshot->groups.items);
	fputs("\n[core_trace_sources]\n", output.file);
	for (i = 0; i < snapshot->devices.count; i++)
		if (has_core(snapshot->devices.items[i].source))
			fprintf(output.file, "core%zu=source%zu\n", i, i);
	finish(snapshot, &output);
}

static void write_snapshot(struct snapshot *snapshot)
{
	size_t number = 0, nr_devices = 0;
	const char *partial = snapshot->export->flow.capture->partial;
	struct output output;

	if (!create(snapshot, &output, "snapshot.ini"))
		return;
	fputs("[snapshot]\nversion=1.0\n", output.file);
	/* Readers have short lines, and take a semicolon for a comment. */
	if (partial)
		fprintf(output.file, "description=%.*s\n",
			(int)MIN(strcspn(partial, ";#"), MAX_DESCRIPTION_BYTES),
			partial);
	fputs("\n[trace]\nmetadata=trace.ini\n\n[device_list]\n", output.file);
	vec_for_each(device, &snapshot->devices) {
		if (has_core(device->source)) {
			write_core(snapshot, number, device->source,
				   device->group->scope);
			fprintf(output.file, "device%zu=core%zu.ini\n",
				nr_devices++, number);
		}
		write_source(snapshot, number, device->source);
		fprintf(output.file, "device%zu=source%zu.ini\n", nr_devices++,
			number++);
	}
	vec_for_each(group, &snapshot->groups)
		write_trace(snapshot, group);
	write_trace_ini(snapshot);
	finish(snapshot, &output);
}

/* Arm's tools open the first buffer by themselves. */
static int compare_groups(const void *a, const void *b)
{
	return COMPARE(((const struct group *)b)->bytes,
		       ((const struct group *)a)->bytes);
}

int export_snapshot(struct export_job *export)
{
	struct snapshot snapshot = { export };

	if (export_split(export) || output_make_directory(export->path))
		return -1;
	vec_for_each(stretch, &export->flow.streams.stretches)
		if (selection_has_stretch(export->flow.selection, stretch) &&
		    stretch_synced_bytes(stretch))
			add_stretch(&snapshot, stretch);
	vec_sort(&snapshot.groups, compare_groups);
	vec_for_each(group, &snapshot.groups)
		vec_for_each(source, &group->sources)
			*vec_push(&snapshot.devices) =
				(struct device){ group, *source };
	write_snapshot(&snapshot);
	if (!snapshot.failed && snapshot.groups.count > 1)
		note("there is a buffer for each process or sink, trace0 to trace%zu; trc_pkt_lister takes one with -src_name",
		     snapshot.groups.count - 1);
	vec_for_each(group, &snapshot.groups) {
		free(group->stretches.items);
		free(group->sources.items);
	}
	free(snapshot.groups.items);
	free(snapshot.devices.items);
	free(snapshot.dumps.items);
	return snapshot.failed ? -1 : 0;
}
