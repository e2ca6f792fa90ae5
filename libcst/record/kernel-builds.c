// SPDX-License-Identifier: MIT
/* The build IDs of the kernel and its modules, by which a reader finds their debug files. */
#include <elf.h>
#include <sys/utsname.h>

#include "kernel-text.h"

#define MAX_NOTES_BYTES 4096
#define NOTE_ALIGNMENT	4

/* sysfs has the notes of the ELF file, as they are. */
static void put_build_id(json_object *part, const char *path)
{
	struct bytes notes = {}, hex = {};
	size_t at = 0, name, id;
	Elf32_Nhdr note;

	if (read_file(path, MAX_NOTES_BYTES, &notes))
		notes.count = 0;
	for (; !hex.count && at + sizeof(note) <= notes.count;
	     at = id + roundup((size_t)note.n_descsz, NOTE_ALIGNMENT)) {
		memcpy(&note, notes.items + at, sizeof(note));
		name = at + sizeof(note);
		id = name + roundup((size_t)note.n_namesz, NOTE_ALIGNMENT);
		if (note.n_type != NT_GNU_BUILD_ID ||
		    note.n_namesz != sizeof("GNU") ||
		    id + note.n_descsz > notes.count ||
		    memcmp(notes.items + name, "GNU", sizeof("GNU")) != 0)
			continue;
		text_add_hex(&hex, notes.items + id, note.n_descsz);
	}
	put_text(part, "build_id", (char *)hex.items ?: "");
	release(hex.items);
	release(notes.items);
}

void kernel_describe(const struct image *kernel, json_object *description)
{
	json_object *part, *parts, *object = put_object(description, "kernel");
	struct utsname system = {};
	char *path;

	uname(&system);
	put_text(object, "release", system.release);
	parts = put_array(object, "parts");
	part = append_object(parts);
	put_build_id(part, "/sys/kernel/notes");
	vec_for_each(symbol, &kernel->symbols)
		if (!strcmp(symbol->name, KERNEL_ANCHOR))
			put_number(part, "start", symbol->address);
	vec_for_each(module, &kernel->modules) {
		part = append_object(parts);
		put_text(part, "name", module->name);
		put_number(part, "start", module->start);
		put_number(part, "end", module->end);
		path = format("/sys/module/%s/notes/.note.gnu.build-id",
			      module->name);
		put_build_id(part, path);
		release(path);
	}
}
