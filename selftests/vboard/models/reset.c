// SPDX-License-Identifier: GPL-2.0-or-later
/* A warm reset: the CPUs start again, and the debug domain is left as it was. */
#include <errno.h>
#include <stdlib.h>

#include "board.h"
#include "ti/bus.h"
#include "ti/tisci.h"

/* No reset line reaches a RAM's cells; only a loss of power changes them. */
static void reset_registers(struct component *c)
{
	u8 *contents = malloc(c->ram_bytes + 1);

	if (!contents)
		board_refuse(c->region.name, strerror(ENOMEM));
	memcpy(contents, c->ram, c->ram_bytes);
	coresight_reset(c);
	memcpy(c->ram, contents, c->ram_bytes);
	free(contents);
}

static void reset_component(struct component *c)
{
	if (c->cpu != NONE || c->cluster != NONE)
		coresight_reset(c);
	else if (board.settings.debug_reset)
		reset_registers(c);
	else
		c->stale = coresight_enabled(c);
}

void vboard_reset(void)
{
	if (board.log)
		fputs("M reset\n", board.log);
	/* With no result file, run takes this for a crash. */
	if (board.boot++ == board.settings.reboots)
		exit(0);

	bus_advance();
	for (struct component **c = board.components; *c; c++)
		reset_component(*c);
	for (unsigned int cpu = 0; cpu < board.present_cpus; cpu++)
		board.cpus[cpu].awake = cpu == 0;
	cache_reset();
	power_update();
	gates_reset();
	secure_proxy_reset();
	bus_update();
}
