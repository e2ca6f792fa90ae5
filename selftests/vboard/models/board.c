// SPDX-License-Identifier: GPL-2.0-or-later
/* Start-up, the entry points for register accesses, and violations. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include "board.h"
#include "ti/bus.h"

#define MAX_VIOLATIONS_SHOWN 20

struct board board = {
	.settings = {
		.instruction_ns = 1,
		.access_ns = 150,
		.link_rate = 1600,
		.dirty_bytes = 0x10000,
		.niden = 1,
		.dbgen = 1,
		.power_down = 1,
		.layout_seed = 1,
		.log_windows = 1,
		.cpu_traffic = 1,
		.cpu_wait = 40,
		.sync_requests = 1,
		.ram_alias = 1,
		.fifo_depth = 16,
		.overflow_loses = 10,
		.tracer_divider = 3,
		.preset_window = 65535,
		.preset_exports = 1,
	},
};

/* The status is the one for wrong usage, and run passes it on. */
void board_refuse(const char *what, const char *why)
{
	fprintf(stderr, "vboard: %s: %s\n", what, why);
	exit(2);
}

void violate(const struct vboard_region *where, const char *kind,
	     const char *format, ...)
{
	static char previous[256];
	static unsigned int shown;
	char text[sizeof(previous)];
	va_list args;
	int used;

	used = snprintf(text, sizeof(text), "%.64s: %s: ", where->name, kind);
	va_start(args, format);
	vsnprintf(text + used, sizeof(text) - used, format, args);
	va_end(args);

	/* A polling loop or a stream of trace repeats one mistake. */
	if (!strcmp(text, previous))
		return;
	memcpy(previous, text, sizeof(text));
	board.violations++;
	if (shown++ < MAX_VIOLATIONS_SHOWN)
		fprintf(stderr, "vboard: violation: %s (CPU %u, thread %u)\n",
			text, board.initiator.cpu, board.initiator.thread);
	if (board.log)
		fprintf(board.log, "V %s\n", text);
}

/* For memory and registers that have no reset value. The same on every run. */
u32 stale_word(void)
{
	static unsigned int seed = 1;

	return (u32)rand_r(&seed) << 16 ^ rand_r(&seed);
}

/* Boards list sources before sinks, and room appears at the sink first. */
void board_resume(void)
{
	struct component **c = board.components;

	board.resume_wanted = false;
	while (*c)
		c++;
	while (c-- > board.components)
		if ((*c)->model->resume && (*c)->powered && (*c)->clocked)
			(*c)->model->resume(*c);
}

static bool begin_access(struct vboard_region *region,
			 struct vboard_initiator who, u32 offset,
			 unsigned int bytes)
{
	board.initiator = who;
	bus_advance();
	if (region->store || (bytes == 4 && offset % 4 == 0))
		return true;
	violate(region, "width", "%u-byte access at 0x%03x", bytes, offset);
	return false;
}

static void end_access(struct vboard_region *region, char type, u32 offset,
		       u32 value)
{
	if (region == &control_region)
		return;
	if (region->read == coresight_read) {
		board.accesses++;
		vboard_host_delay(board.settings.access_ns);
	}
	if (board.log && board.settings.log_registers)
		fprintf(board.log, "%c %u %u %s %x %x\n", type,
			board.initiator.cpu, board.initiator.thread,
			region->name, offset, value);
	board_resume();
}

u32 vboard_read(struct vboard_region *region, struct vboard_initiator who,
		u32 offset, unsigned int bytes)
{
	u32 value;

	if (!begin_access(region, who, offset, bytes))
		return 0;
	value = region->read(region, offset);
	end_access(region, 'R', offset, value);
	return value;
}

void vboard_write(struct vboard_region *region, struct vboard_initiator who,
		  u32 offset, unsigned int bytes, u64 value)
{
	if (!begin_access(region, who, offset, bytes))
		return;
	if (region->store) {
		region->store(region, offset, bytes, value);
		board_resume();
		return;
	}
	region->write(region, offset, value);
	bus_update();
	end_access(region, 'W', offset, value);
}

bool vboard_is_wide(const struct vboard_region *region)
{
	return region->store;
}

/* An ETMv4's comparator registers have 64 bits. */
static bool is_double(u32 offset)
{
	return offset >= 0x400 && offset < 0x680;
}

u64 vboard_etm_read(struct vboard_initiator who, u32 offset)
{
	struct vboard_region *region = &board.cpus[who.cpu].etm->region;
	u64 value = vboard_read(region, who, offset, 4);

	if (is_double(offset))
		value |= (u64)vboard_read(region, who, offset + 4, 4) << 32;
	return value;
}

/* The software lock guards only the memory-mapped interface. */
void vboard_etm_write(struct vboard_initiator who, u32 offset, u64 value)
{
	struct component *c = board.cpus[who.cpu].etm;

	c->locked = false;
	vboard_write(&c->region, who, offset, 4, (u32)value);
	if (is_double(offset))
		vboard_write(&c->region, who, offset + 4, 4, value >> 32);
	c->locked = true;
}

/*
 * The first line is the --dt option, which is returned. The others are --set
 * options, of which some shape the board and the rest need it built.
 */
static bool read_options(const char *path, bool shaping)
{
	FILE *file = fopen(path, "re");
	char line[256], copy[sizeof(line)];
	const char *error;
	bool with_nodes;

	if (!file || !fgets(line, sizeof(line), file))
		board_refuse(path, "cannot be read");
	with_nodes = !strcmp(line, "nodes\n");

	while (fgets(line, sizeof(line), file)) {
		line[strcspn(line, "\n")] = '\0';
		if (settings_shapes_board(line) != shaping)
			continue;
		error = settings_set(memcpy(copy, line, sizeof(line)));
		if (error)
			board_refuse(line, error);
	}
	fclose(file);
	return with_nodes;
}

const struct vboard_machine *vboard_init(unsigned int cpus)
{
	bool with_nodes;

	/* The file exists only if a log was asked for. */
	board.log = fopen("log", "r+e");
	if (!board.log && errno != ENOENT)
		board_refuse("log", strerror(errno));

	board.present_cpus = cpus;
	board.cpus[0].awake = true;
	with_nodes = read_options("options", true);
	describe_board("board.dtb");
	cache_reset();
	power_update();
	describe_for_guest(with_nodes);
	read_options("options", false);
	bus_update();
	return &board.machine;
}
