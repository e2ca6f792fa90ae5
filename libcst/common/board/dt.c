// SPDX-License-Identifier: MIT
#include <errno.h>
#include <libfdt.h>

#include "dt.h"

#define RUNNING_TREE   "/sys/firmware/fdt"
#define MAX_TREE_BYTES (16 << 20)
#define MAX_DEPTH      64

static bool is_okay(const struct dt *dt, const struct dt_node *node)
{
	const char *status = dt_string(dt, node, "status", 0);

	return !status || !strcmp(status, "okay") || !strcmp(status, "ok");
}

static int index_nodes(struct dt *dt)
{
	const void *fdt = dt->blob.items;
	struct dt_node *above[MAX_DEPTH];
	int offset, depth = 0;

	for (offset = 0; offset >= 0 && depth >= 0;
	     offset = fdt_next_node(fdt, offset, &depth))
		vec_push(&dt->nodes)->offset = offset;
	depth = 0;
	vec_for_each(node, &dt->nodes) {
		if (depth >= MAX_DEPTH)
			return fail("%s: its nodes are nested over %d deep",
				    dt->path, MAX_DEPTH);
		above[depth] = node;
		node->parent = depth ? above[depth - 1] : NULL;
		node->name = fdt_get_name(fdt, node->offset, NULL) ?: "";
		node->phandle = fdt_get_phandle(fdt, node->offset);
		node->enabled = is_okay(dt, node) &&
				(!depth || node->parent->enabled);
		node->component = -1;
		fdt_next_node(fdt, node->offset, &depth);
	}
	return 0;
}

int dt_load(struct dt *dt, const char *path)
{
	int ret;

	*dt = (struct dt){ .path = path ?: RUNNING_TREE, .running = !path };
	ret = read_file(dt->path, MAX_TREE_BYTES, &dt->blob);
	if (ret == -ENOENT && !path)
		return fail(
			"this machine has no device tree; name a board file, or give --dtb");
	if (ret)
		return fail("%s: %s", dt->path, strerror(-ret));
	if (dt->blob.count < sizeof(struct fdt_header) ||
	    fdt_magic(dt->blob.items) != FDT_MAGIC)
		return fail("%s is no compiled device tree; \"dtc -O dtb\" makes one from source",
			    dt->path);
	ret = fdt_check_full(dt->blob.items, dt->blob.count);
	if (ret)
		return fail("%s is cut short or damaged (%s)", dt->path,
			    fdt_strerror(ret));
	return index_nodes(dt);
}

void dt_release(struct dt *dt)
{
	release(dt->blob.items);
	release(dt->nodes.items);
}

char *dt_path(const struct dt_node *node)
{
	char *longer, *path = copy_text("");

	for (; node->parent; node = node->parent) {
		longer = format("/%s%s", node->name, path);
		release(path);
		path = copy_text(longer);
		release(longer);
	}
	return path;
}

bool dt_is_named(const struct dt_node *node, const char *name)
{
	size_t length = strlen(name);

	return node && !strncmp(node->name, name, length) &&
	       (!node->name[length] || node->name[length] == '@');
}

bool dt_has(const struct dt *dt, const struct dt_node *node, const char *name)
{
	return fdt_getprop(dt->blob.items, node->offset, name, NULL);
}

struct cells {
	const fdt32_t *at;
	size_t count;
};

static struct cells cells_of(const struct dt *dt, const struct dt_node *node,
			     const char *name)
{
	int bytes;
	const fdt32_t *at =
		fdt_getprop(dt->blob.items, node->offset, name, &bytes);

	return (struct cells){ at, at ? bytes / sizeof(*at) : 0 };
}

uint32_t dt_cell(const struct dt *dt, const struct dt_node *node,
		 const char *name, unsigned int index, uint32_t otherwise)
{
	struct cells cells = cells_of(dt, node, name);

	return index < cells.count ? fdt32_ld(cells.at + index) : otherwise;
}

const char *dt_string(const struct dt *dt, const struct dt_node *node,
		      const char *name, int index)
{
	return fdt_stringlist_get(dt->blob.items, node->offset, name, index,
				  NULL);
}

struct dt_node *dt_target(const struct dt *dt, const struct dt_node *node,
			  const char *name)
{
	uint32_t phandle = dt_cell(dt, node, name, 0, 0);

	vec_for_each(other, &dt->nodes)
		if (phandle && other->phandle == phandle)
			return other;
	return NULL;
}

static uint64_t take_number(struct cells *cells, size_t count)
{
	uint64_t number = 0;

	for (; count && cells->count; count--, cells->count--)
		number = number << 32 | fdt32_ld(cells->at++);
	return number;
}

/* As in Linux, a bus that does not say has the counts of the one above. */
static size_t nr_cells(const struct dt *dt, const struct dt_node *bus,
		       const char *name)
{
	while (bus->parent && !dt_has(dt, bus, name))
		bus = bus->parent;
	return MIN(dt_cell(dt, bus, name, 0, 1), FDT_MAX_NCELLS);
}

#define address_cells(dt, bus) nr_cells(dt, bus, "#address-cells")
#define size_cells(dt, bus)    nr_cells(dt, bus, "#size-cells")

static bool translate(const struct dt *dt, const struct dt_node *bus,
		      uint64_t *address)
{
	size_t inner = address_cells(dt, bus), sizes = size_cells(dt, bus);
	size_t outer = address_cells(dt, bus->parent);
	struct cells ranges = cells_of(dt, bus, "ranges");
	uint64_t from, to;

	if (!ranges.count)
		return ranges.at;
	while (inner && ranges.count >= inner + outer + sizes) {
		from = take_number(&ranges, inner);
		to = take_number(&ranges, outer);
		if (*address - from < take_number(&ranges, sizes)) {
			*address += to - from;
			return true;
		}
	}
	return false;
}

uint64_t dt_address(const struct dt *dt, const struct dt_node *node,
		    unsigned int index)
{
	struct cells reg = cells_of(dt, node, "reg");
	const struct dt_node *bus = node->parent;
	size_t stride = address_cells(dt, bus) + size_cells(dt, bus);
	uint64_t address;

	if (reg.count < (index + 1) * stride)
		return 0;
	take_number(&reg, index * stride);
	address = take_number(&reg, address_cells(dt, bus));
	for (; bus->parent; bus = bus->parent)
		if (!translate(dt, bus, &address))
			return 0;
	return address;
}
