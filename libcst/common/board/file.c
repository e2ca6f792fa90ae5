// SPDX-License-Identifier: MIT
/* The format of board files. Documentation/board-files.rst describes it. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "board.h"
#include "dt.h"
#include "numbers.h"
#include "topology.h"

#define FORMAT_VERSION	   1
#define FIRST_PROBE_OFFSET 0x20000
#define PROBE_STRIDE	   0x1000

static bool is_header(const struct ini_section *section)
{
	return !strcasecmp(section->name, "board");
}

static bool is_component(const struct ini_section *section)
{
	return !is_header(section) &&
	       strcasecmp(section->name, "initiators") != 0;
}

/* The output port that a key like "out" or "out1" stands for, or -1. */
static int output_port(const char *key)
{
	uint64_t port = 0;

	if (strncasecmp(key, "out", 3) != 0 ||
	    (key[3] && !parse_number(key + 3, &port)) || port > UINT16_MAX)
		return -1;
	return (int)port;
}

static bool is_one_of(const char *key, const char *const *keys)
{
	while (*keys && strcasecmp(*keys, key) != 0)
		keys++;
	return *keys;
}

static int check_keys(const struct ini *ini, const struct ini_section *section)
{
	static const char *const header_keys[] = { "version",	 "base",
						   "compatible", "probes",
						   "power",	 NULL };
	static const char *const component_keys[] = { "kind",  "address", "cpu",
						      "mpidr", "about",	  NULL };

	vec_for_each(entry, &section->entries) {
		if (is_header(section) && !is_one_of(entry->key, header_keys))
			return ini_fail(
				ini, entry->line,
				"unknown key \"%s\"; expected version, base, compatible, probes or power",
				entry->key);
		if (is_component(section) &&
		    !is_one_of(entry->key, component_keys) &&
		    !is_property(entry->key) && output_port(entry->key) < 0)
			return ini_fail(
				ini, entry->line,
				"unknown key \"%s\"; expected kind, address, cpu, mpidr, out, outN, about, power, clock, divider, master, stimulus, ports, width, burst, receiver, event, flush or quirks",
				entry->key);
	}
	return 0;
}

static int read_kind(const struct ini *ini, const struct ini_section *section)
{
	const struct ini_entry *entry = ini_require(ini, section->name, "kind");
	char known[512] = "";
	size_t i, length = 0;

	if (!entry)
		return -1;
	for (i = 1; kind_exists(i); i++) {
		if (!strcasecmp(entry->value, kind_name(i)))
			return (int)i;
		length += snprintf(known + length, sizeof(known) - length,
				   " %s", kind_name(i));
	}
	return ini_fail(ini, entry->line,
			"unknown kind \"%s\"; the kinds are:%s", entry->value,
			known);
}

/* Reads a number that the component's kind either needs or forbids. */
static int read_field(const struct ini *ini, const struct ini_section *section,
		      const char *key, bool needed, uint64_t limit,
		      uint64_t *value)
{
	const struct ini_entry *entry = ini_entry(section, key);

	if (!needed && entry)
		return ini_fail(ini, entry->line,
				"this kind of component takes no \"%s\"", key);
	if (!needed)
		return 0;
	entry = ini_require(ini, section->name, key);
	return entry ? ini_number(ini, entry, limit, value) : -1;
}

/* "NAME" or "NAME:PORT". Returns the name for the caller to free, or NULL. */
static char *parse_target(const struct ini *ini, const struct ini_entry *entry,
			  uint64_t *port)
{
	size_t length = strcspn(entry->value, ": ");
	const char *rest = entry->value + length;

	*port = 0;
	rest += strspn(rest, " ");
	if (!*rest || (*rest == ':' &&
		       parse_number(rest + 1 + strspn(rest + 1, " "), port) &&
		       *port <= UINT16_MAX))
		return owned(strndup(entry->value, length));
	note("%s:%d: expected NAME or NAME:PORT, not \"%s\"", ini->path,
	     entry->line, entry->value);
	return NULL;
}

/* A CP Tracer 2 probe lies in its aggregator's space, by its port. */
static int read_address(const struct ini *ini, const struct ini_section *section,
			int kind, uint64_t *address)
{
	const struct ini_entry *out = ini_entry(section, "out"), *base;
	uint64_t port;
	char *parent;

	if (kind_is(kind, ROLE_UNSUPPORTED) && !ini_entry(section, "address"))
		return 0;
	if (kind != CST_KIND_CPT2_PROBE || !out || ini_entry(section, "address"))
		return read_field(ini, section, "address",
				  !kind_is(kind, ROLE_STATIC), UINT64_MAX,
				  address);
	parent = parse_target(ini, out, &port);
	base = parent ? ini_require(ini, parent, "address") : NULL;
	release(parent);
	if (!base || ini_number(ini, base, UINT64_MAX, address))
		return -1;
	*address += FIRST_PROBE_OFFSET + port * PROBE_STRIDE;
	return 0;
}

/* A section with the name of a node only adds links and properties to it. */
static int check_addition(const struct ini *ini,
			  const struct ini_section *section)
{
	static const char *const fixed[] = { "kind", "address", "cpu", "mpidr",
					     NULL };

	vec_for_each(entry, &section->entries)
		if (is_one_of(entry->key, fixed))
			return ini_fail(
				ini, entry->line,
				"the device tree has %s, so its \"%s\" cannot be given here",
				section->name, entry->key);
	return 0;
}

static bool is_valid_name(const char *name)
{
	for (; *name; name++)
		if (!is_name_character(*name))
			return false;
	return true;
}

/* Sets @cpu to the logical number or, if that is not known, to its place in the file. */
static int read_mpidr(struct board *board, const struct ini_section *section,
		      uint64_t *cpu, bool *absent)
{
	const struct ini_entry *entry = ini_entry(section, "mpidr");
	uint64_t mpidr;
	int running;

	if (ini_entry(section, "cpu"))
		return ini_fail(&board->ini, entry->line,
				"[%s] has both \"cpu\" and \"mpidr\"",
				section->name);
	if (ini_number(&board->ini, entry, UINT64_MAX, &mpidr))
		return -1;
	running = running_cpu_of_affinity(mpidr);
	board->cpus_guessed = !running_cpus_have_nodes();
	*absent = running < 0 && !board->cpus_guessed;
	*cpu = running >= 0 ? (uint64_t)running : board->nr_mpidrs;
	board->nr_mpidrs++;
	return 0;
}

static int read_cpu(struct board *board, const struct ini_section *section,
		    int kind, uint64_t *cpu, bool *absent)
{
	bool needed = kind_is(kind, ROLE_TRACE_UNIT);

	if (needed && ini_entry(section, "mpidr"))
		return read_mpidr(board, section, cpu, absent);
	if (read_field(&board->ini, section, "mpidr", false, 0, NULL))
		return -1;
	return read_field(&board->ini, section, "cpu", needed, INT_MAX, cpu);
}

static int read_component(struct board *board, const struct ini_section *section)
{
	const struct ini *ini = &board->ini;
	uint64_t address = 0, cpu = 0;
	bool absent = false;
	int kind;

	if (!is_valid_name(section->name))
		return ini_fail(ini, section->line,
				"a name has only letters, digits and \"-_.@\"");
	if (cst_topology_find(board->topo, section->name) >= 0)
		return check_addition(ini, section);
	kind = read_kind(ini, section);
	if (kind < 0 || read_address(ini, section, kind, &address) ||
	    read_cpu(board, section, kind, &cpu, &absent))
		return -1;
	if (board_add(board, format("%s:%d", ini->path, section->line),
		      section->name, kind, address,
		      kind_is(kind, ROLE_TRACE_UNIT) ? (int)cpu : -1) < 0)
		return -1;
	vec_last(&board->parts)->in_file = true;
	vec_last(&board->parts)->absent = absent;
	return 0;
}

static int read_link(const struct ini *ini, const char *from,
		     const struct ini_entry *entry, struct cst_topology *topo)
{
	uint64_t port;
	char *to = parse_target(ini, entry, &port);
	int ret;

	if (!to)
		return -1;
	ret = cst_topology_connect(topo, from, output_port(entry->key), to,
				   port);
	if (ret == -ENOENT)
		ret = ini_fail(ini, entry->line,
			       "%s leads to \"%s\", which is not described",
			       from, to);
	else if (ret)
		ret = ini_fail(ini, entry->line, "more than %d links",
			       CST_MAX_LINKS);
	release(to);
	return ret;
}

static int read_details(const struct ini *ini, const struct ini_section *section,
			struct cst_topology *topo)
{
	const struct ini_entry *power =
		ini_entry(ini_section(ini, "board"), "power");

	if (power && ini_entry(section, "address") &&
	    !ini_entry(section, "power") &&
	    read_property(ini, section->name, power, topo))
		return -1;
	vec_for_each(entry, &section->entries)
		if ((output_port(entry->key) >= 0 &&
		     read_link(ini, section->name, entry, topo)) ||
		    (is_property(entry->key) &&
		     read_property(ini, section->name, entry, topo)))
			return -1;
	return 0;
}

static int read_initiators(struct board *board)
{
	const struct ini_section *section =
		ini_section(&board->ini, "initiators");

	if (section)
		vec_for_each(entry, &section->entries)
			if (!initiators_add(&board->initiators, entry->key,
					    entry->value))
				return ini_fail(
					&board->ini, entry->line,
					"expected IDs up to 4095, like \"8, 16-19\"; not \"%s\"",
					entry->value);
	return 0;
}

int board_file_has_base(const struct ini *ini)
{
	const struct ini_entry *base =
		ini_entry(ini_section(ini, "board"), "base");

	if (ini_check_version(ini, "board", FORMAT_VERSION) ||
	    ini_check_unique(ini))
		return -1;
	if (base && strcasecmp(base->value, "device-tree") != 0)
		return ini_fail(ini, base->line,
				"base: expected device-tree, not \"%s\"",
				base->value);
	return !!base;
}

int board_read_file(struct board *board)
{
	const struct ini *ini = &board->ini;

	vec_for_each(section, &ini->sections)
		if (check_keys(ini, section) ||
		    (is_component(section) && read_component(board, section)))
			return -1;
	vec_for_each(section, &ini->sections)
		if (is_component(section) &&
		    read_details(ini, section, board->topo))
			return -1;
	return read_initiators(board);
}
