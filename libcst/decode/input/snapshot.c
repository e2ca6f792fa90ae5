// SPDX-License-Identifier: MIT
/* Arm's snapshot directories. */

#include "capture.h"
#include "inifile.h"
#include "partial.h"
#include "readers.h"

#define MISSING_DUMP_BYTES (1 << 30)
#define MAX_DEVICES	   1024

struct snapshot {
	struct capture *capture;
	const char *directory;
	struct ini index;
	struct ini trace;
	DECLARE_VEC(struct ini) devices;
	size_t ini_bytes;
};

static const struct source_type source_types[] = {
	{ "ETM3", "ETMTRACEIDR", 0, PROTOCOL_ETM3 },
	{ "PTM1", "ETMTRACEIDR", 0, PROTOCOL_PTM },
	{ "PTM", "ETMTRACEIDR", 0, PROTOCOL_PTM },
	{ "PFT", "ETMTRACEIDR", 0, PROTOCOL_PTM },
	{ "ETM4", "TRCTRACEIDR", 0, PROTOCOL_ETM4 },
	{ "ETE", "TRCTRACEIDR", 0, PROTOCOL_ETE },
	{ "STM", "STMTCSR", 16, PROTOCOL_STM },
	{ "ITM", "ITMTCR", 16, PROTOCOL_ITM },
};

const struct source_type *snapshot_source_type(enum protocol protocol)
{
	const struct source_type *type = source_types;

	while (type->protocol != protocol)
		type++;
	return type;
}

/* Arm's debuggers on Windows write backslashes. */
static char *path_of(const struct snapshot *snapshot, const char *name)
{
	char *c, *path = *name == '/' ?
				 format("%s", name) :
				 format("%s/%s", snapshot->directory, name);

	for (c = path + strlen(path) - strlen(name); *c; c++)
		if (*c == '\\')
			*c = '/';
	return path;
}

static int load(struct snapshot *snapshot, struct ini *ini, const char *name)
{
	char *path = path_of(snapshot, name);
	int ret = ini_load(ini, path);

	release(path);
	snapshot->ini_bytes += ini->bytes;
	if (!ret && (snapshot->ini_bytes > MAX_INI_BYTES ||
		     snapshot->devices.count > MAX_DEVICES))
		return fail("%s: the limit is %d devices, and %d MiB of ini files",
			    snapshot->directory, MAX_DEVICES,
			    MAX_INI_BYTES >> 20);
	return ret;
}

static int map(const struct snapshot *snapshot, const char *name,
	       struct mapped *file)
{
	char *path = path_of(snapshot, name);
	int ret = map_file(path, file);

	release(path);
	return ret;
}

static const char *value_of(const struct ini *ini, const char *section,
			    const char *key)
{
	const struct ini_entry *entry =
		ini_entry(ini_section(ini, section), key);

	return entry ? entry->value : "";
}

static int read_buffer(struct snapshot *snapshot, const char *section)
{
	const struct ini *ini = &snapshot->trace;
	const struct ini_entry *name, *path, *layout;
	struct buffer *buffer;
	struct mapped *file;
	int ret;

	name = ini_require(ini, section, "name");
	path = name ? ini_require(ini, section, "file") : NULL;
	layout = path ? ini_require(ini, section, "format") : NULL;
	if (!layout)
		return -1;
	file = vec_push(&snapshot->capture->files);
	ret = map(snapshot, path->value, file);
	if (ret)
		return ini_fail(ini, path->line, "%s: %s", path->value,
				map_error(ret));

	buffer = capture_add_buffer(snapshot->capture, name->value);
	if (!strcasecmp(layout->value, "dstream_coresight")) {
		buffer->framing = FRAMING_PORT;
		buffer_fill(buffer, file, true);
		return 0;
	}
	if (!strcasecmp(layout->value, "coresight"))
		buffer->framing = FRAMING_MEMORY;
	else if (strcasecmp(layout->value, "source_data") != 0)
		return ini_fail(
			ini, layout->line,
			"unknown format \"%s\"; expected coresight, source_data or dstream_coresight",
			layout->value);
	buffer_fill(buffer, file, false);
	return 0;
}

static int read_buffers(struct snapshot *snapshot)
{
	const struct ini_entry *list =
		ini_require(&snapshot->trace, "trace_buffers", "buffers");
	char *section, *rest;

	if (!list)
		return -1;
	for (rest = list->value; (section = strsep(&rest, ", "));)
		if (*section && read_buffer(snapshot, section))
			return -1;
	return 0;
}

static int optional_number(const struct ini *ini,
			   const struct ini_section *section, const char *key,
			   uint64_t *value)
{
	const struct ini_entry *entry = ini_entry(section, key);

	return entry ? ini_number(ini, entry, UINT64_MAX, value) : 0;
}

/* Cores often share a dump, whose code is then counted as one image. */
static const struct image *dump_image(struct snapshot *snapshot,
				      const char *name)
{
	struct image *image;
	struct mapped file;

	vec_for_each(known, &snapshot->capture->images)
		if (!strcmp((*known)->path, name))
			return *known;
	image = image_new(name, "");
	if (!map(snapshot, name, &file)) {
		*vec_push(&snapshot->capture->files) = file;
		image_borrow_code(image, 0, 0, file.data, file.bytes);
	} else {
		image->fault = copy_text("the snapshot names it, and lacks it");
	}
	capture_add_image(snapshot->capture, image);
	return image;
}

/* A dump that is missing is an image without code: decoding names it. */
static int read_dump(struct snapshot *snapshot, const struct ini *core,
		     const struct ini_section *section, struct space *space)
{
	const struct ini_entry *file = ini_require(core, section->name, "file");
	struct mapping mapping = {};

	if (!file || !ini_require(core, section->name, "address") ||
	    optional_number(core, section, "address", &mapping.start) ||
	    optional_number(core, section, "length", &mapping.bytes) ||
	    optional_number(core, section, "offset", &mapping.offset))
		return -1;
	mapping.image = dump_image(snapshot, file->value);
	if (!mapping.image->segments.count) {
		/* So that the address at which it is missed can name it. */
		mapping.bytes = mapping.bytes ?: MISSING_DUMP_BYTES;
		*vec_push(&space->missing) = mapping;
		return 0;
	}
	if (mapping.offset >= mapping.image->segments.items->code.count)
		return 0;
	if (!mapping.bytes)
		mapping.bytes = mapping.image->segments.items->code.count -
				mapping.offset;
	*vec_push(&space->mappings) = mapping;
	return 0;
}

static const struct ini *core_of(const struct snapshot *snapshot,
				 const char *source)
{
	const struct ini_section *pairs =
		ini_section(&snapshot->trace, "core_trace_sources");

	if (!pairs)
		return NULL;
	vec_for_each(pair, &pairs->entries)
		vec_for_each(device, &snapshot->devices)
			if (!strcasecmp(pair->value, source) &&
			    !strcasecmp(pair->key,
					value_of(device, "device", "name")))
				return device;
	return NULL;
}

static int read_core(struct snapshot *snapshot, struct source *source)
{
	const struct ini *core = core_of(snapshot, source->name);
	struct space *space;

	source->core = copy_text(core ? value_of(core, "device", "type") : "");
	if (!core)
		return 0;
	space = capture_add_space(snapshot->capture, 0, 0, NULL);
	source->space = space;
	vec_for_each(section, &core->sections)
		if (!strncasecmp(section->name, "dump", 4) &&
		    read_dump(snapshot, core, section, space))
			return -1;
	return 0;
}

/* "NAME=VALUE", "NAME(ID)=VALUE" or "NAME(size:64)=VALUE" */
static int read_reg(const struct ini *device, const struct ini_entry *entry,
		    struct source *source)
{
	char *equals = strchr(entry->value, '=');
	struct ini_entry plain = *entry;
	uint64_t value;

	/* ini_load() has split the last form at its colon. */
	if (equals)
		plain.value = equals + 1 + strspn(equals + 1, " ");
	plain.key[strcspn(plain.key, " (")] = '\0';
	if (ini_number(device, &plain, UINT64_MAX, &value))
		return -1;
	source_add_reg(source, plain.key, value);
	return 0;
}

static int read_protocol(const struct ini *device, struct source *source)
{
	const char *name = value_of(device, "device", "type");
	const struct source_type *type;
	const struct reg *reg;

	for (type = source_types;
	     type < source_types + ARRAY_SIZE(source_types); type++) {
		if (strncasecmp(name, type->name, strlen(type->name)) != 0)
			continue;
		reg = source_reg(source, type->id_register);
		if (!reg)
			return fail("%s: [regs] has no %s, which gives the trace ID",
				    device->path, type->id_register);
		source->protocol = type->protocol;
		source->first_trace_id = reg->value >> type->id_shift & 0x7f;
		return 0;
	}
	note("%s: sources of type \"%s\" are not decoded", device->path, name);
	return 0;
}

static int read_source(struct snapshot *snapshot, const struct ini *device,
		       const struct ini_entry *pair)
{
	const struct ini_section *regs = ini_section(device, "regs");
	struct source *source = capture_add_source(snapshot->capture, pair->key);

	vec_for_each(buffer, &snapshot->capture->buffers)
		if (!strcasecmp((*buffer)->name, pair->value))
			source->buffer = *buffer;
	if (!source->buffer)
		return ini_fail(&snapshot->trace, pair->line,
				"there is no buffer named \"%s\"", pair->value);
	if (regs)
		vec_for_each(entry, &regs->entries)
			if (read_reg(device, entry, source))
				return -1;
	return read_protocol(device, source) ?: read_core(snapshot, source);
}

/* A source that [source_buffers] leaves out was not captured. */
static int read_devices(struct snapshot *snapshot)
{
	const struct ini_section *list =
		ini_section(&snapshot->index, "device_list");
	const struct ini_section *pairs =
		ini_section(&snapshot->trace, "source_buffers");
	const struct ini_entry *name, *pair;

	if (!list)
		return fail("%s: [device_list] is missing or empty",
			    snapshot->index.path);
	vec_for_each(entry, &list->entries)
		if (load(snapshot, vec_push(&snapshot->devices), entry->value))
			return -1;
	vec_for_each(device, &snapshot->devices) {
		name = ini_require(device, "device", "name");
		pair = name ? ini_entry(pairs, name->value) : NULL;
		if (!name || (pair && read_source(snapshot, device, pair)))
			return -1;
	}
	if (!snapshot->capture->sources.count)
		return fail("%s: [source_buffers] names none of the devices",
			    snapshot->trace.path);
	return 0;
}

static int read_all(struct snapshot *snapshot)
{
	const struct ini_entry *metadata, *description;

	if (load(snapshot, &snapshot->index, "snapshot.ini"))
		return -1;
	description = ini_entry(ini_section(&snapshot->index, "snapshot"),
				"description");
	if (description)
		partial_adopt(snapshot->capture, description->value, SIZE_MAX);
	metadata = ini_require(&snapshot->index, "trace", "metadata");
	if (!metadata || load(snapshot, &snapshot->trace, metadata->value))
		return -1;
	return read_buffers(snapshot) ?: read_devices(snapshot);
}

int snapshot_read(struct capture *capture, const char *directory)
{
	struct snapshot snapshot = { .capture = capture,
				     .directory = directory };
	int ret = read_all(&snapshot);

	vec_for_each(device, &snapshot.devices)
		ini_release(device);
	release(snapshot.devices.items);
	ini_release(&snapshot.trace);
	ini_release(&snapshot.index);
	return ret;
}
