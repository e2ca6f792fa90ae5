// SPDX-License-Identifier: MIT
#include <errno.h>
#include <unistd.h>

#include "board.h"
#include "layout-file.h"
#include "names.h"

DEFINE_DROP(cst_layout_free)

#define FORMAT_VERSION 1

static const char *device_name(enum cst_kind kind)
{
	return kind == CST_KIND_CPT1_TRACER ? "cptracer1" : "cptracer2";
}

const char *layout_advice(enum cst_kind kind)
{
	if (kind == CST_KIND_CPT1_TRACER)
		return "TI has the facts in packages/ti/csl/cslr_cp_tracer.h of its free PDK for C6678 (version 1.1.2.6), and in its guides SPRUGZ2 and SPRUHM4; put the entries in a layout file, and give that with --layout";
	return "TI has not published this part of CP Tracer 2; \"cst bus learn\", on the board, measures where messages have their fields";
}

/* The library's spelling of a section, or of a key in @section; or NULL. */
static const char *known_name(const struct layout *layout, const char *section,
			      const char *wanted)
{
	const char *name;
	unsigned int i = 0;

	do {
		name = cst_layout_name(layout->fields, section, i++);
	} while (name && strcasecmp(name, wanted) != 0);
	return name;
}

static int set(struct layout *layout, const char *section, const char *key,
	       const char *value, struct cst_error *err)
{
	int ret = cst_layout_set(layout->fields, section, key, value, err);

	if (ret)
		return ret;
	section = known_name(layout, NULL, section);
	put_text(get_member(layout->entries, section, json_type_object) ?:
			 put_object(layout->entries, section),
		 known_name(layout, section, key), value);
	return 0;
}

static int unknown(const struct layout *layout, const struct ini *ini, int line,
		   const char *section, const char *wrong)
{
	char *what = format("%s of a %s layout (%s:%d)",
			    section ? "entry" : "section",
			    device_name(layout->kind), ini->path, line);
	struct names names = {};
	const char *name;

	while ((name = cst_layout_name(layout->fields, section, names.count)))
		names_add(&names, name);
	fail_unknown(what, wrong, &names);
	release(what);
	return -1;
}

/* An entry that this version does not know is a later one's, and is left out. */
static void set_section(struct layout *layout, const char *name,
			json_object *section)
{
	struct json_object_iter entry;

	if (!json_object_is_type(section, json_type_object))
		return;
	json_object_object_foreachC(section, entry)
		set(layout, name, entry.key, get_text(section, entry.key), NULL);
}

static void forget_section(struct layout *layout, const char *name)
{
	json_object *others = layout->entries;
	struct json_object_iter section;

	json_object_object_del(others, name);
	release_by(cst_layout_free, layout->fields);
	layout->fields = owned_by(cst_layout_free, cst_layout_new(layout->kind));
	layout->entries = new_object();
	json_object_object_foreachC(others, section)
		set_section(layout, section.key, section.val);
	release_json(others);
}

static int read_section(struct layout *layout, const struct ini *ini,
			const struct ini_section *section)
{
	const char *name = known_name(layout, NULL, section->name);
	struct cst_error err;
	int ret;

	if (!name)
		return unknown(layout, ini, section->line, NULL, section->name);
	/* The entries of a measurement hold only together. */
	if (ini_entry(section, "words") &&
	    (ini_entry(section, "standing") ||
	     layout_has(layout, name, "standing")))
		forget_section(layout, name);
	vec_for_each(entry, &section->entries) {
		ret = set(layout, section->name, entry->key, entry->value, &err);
		if (ret == -ENOENT)
			return unknown(layout, ini, entry->line, section->name,
				       entry->key);
		if (ret)
			return ini_fail(ini, entry->line, "%s", err.message);
	}
	return 0;
}

static int read_ini(struct layout *layout, const struct ini *ini)
{
	const struct ini_section *header = ini_section(ini, "layout");
	const struct ini_entry *device;
	struct cst_error err;

	if (ini_check_version(ini, "layout", FORMAT_VERSION) ||
	    ini_check_unique(ini))
		return -1;
	device = ini_require(ini, "layout", "device");
	if (!device)
		return -1;
	if (strcasecmp(device->value, device_name(layout->kind)) != 0)
		return ini_fail(ini, device->line,
				"this is a layout of \"%s\", and the probes are %s",
				device->value, device_name(layout->kind));
	vec_for_each(section, &ini->sections)
		if (section != header && read_section(layout, ini, section))
			return -1;
	if (cst_layout_check(layout->fields, &err))
		return fail("%s: %s", ini->path, err.message);
	return 0;
}

static int read_layout_file(struct layout *layout, const char *path)
{
	struct ini ini;
	int ret = ini_load(&ini, path) ?: read_ini(layout, &ini);

	ini_release(&ini);
	return ret;
}

static int read_stored(struct layout *layout, json_object *stored)
{
	struct json_object_iter section;
	struct cst_error err;

	json_object_object_foreachC(stored, section)
		set_section(layout, section.key, section.val);
	if (cst_layout_check(layout->fields, &err))
		return fail("the capture's layout: %s", err.message);
	return 0;
}

int layout_load(struct layout *layout, enum cst_kind kind, json_object *stored,
		const char *path)
{
	char *name = format("layouts/%s", device_name(kind)),
	     *shipped = shipped_path(name);
	int ret;

	*layout =
		(struct layout){ kind,
				 owned_by(cst_layout_free, cst_layout_new(kind)),
				 new_object() };
	ret = read_layout_file(layout, shipped);
	if (!ret && stored)
		ret = read_stored(layout, stored);
	if (!ret && path)
		ret = read_layout_file(layout, path);
	release(shipped);
	release(name);
	return ret;
}

static bool was_learnt_on(const struct board *board)
{
	const char *chip = board_text(board, "board", "compatible");
	const struct ini_entry *entry = NULL;
	struct ini ini;
	bool same;

	if (!ini_load(&ini, LEARNT_LAYOUT))
		entry = ini_entry(ini_section(&ini, "layout"), "compatible");
	same = chip && entry && !strcasecmp(entry->value, chip);
	ini_release(&ini);
	return same;
}

bool layout_is_learnt(void)
{
	return !access(LEARNT_LAYOUT, R_OK);
}

int layout_add_learnt(struct layout *layout, const struct board *board)
{
	struct json_object_iter section;
	struct layout learnt;
	int ret;

	if (layout->kind != CST_KIND_CPT2_PROBE || !layout_is_learnt() ||
	    !was_learnt_on(board))
		return 0;
	ret = layout_load(&learnt, layout->kind, NULL, LEARNT_LAYOUT);
	json_object_object_foreachC(learnt.entries, section)
		if (!ret &&
		    !get_member(layout->entries, section.key, json_type_object))
			set_section(layout, section.key, section.val);
	layout_release(&learnt);
	return ret;
}

void layout_release(struct layout *layout)
{
	release_by(cst_layout_free, layout->fields);
	release_json(layout->entries);
}

bool layout_has(const struct layout *layout, const char *section,
		const char *key)
{
	return *get_text(get_member(layout->entries, section, json_type_object),
			 key);
}
