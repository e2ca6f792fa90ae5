// SPDX-License-Identifier: MIT
/* What the user can do about each cause of the driver's refusals. */
#include "remedies.h"
#include "util.h"

static const char *const remedies[] = {
	[CST_CAUSE_NOT_FOUND] = "\"cst topology show\" lists the components",
	[CST_CAUSE_IDENTITY] =
		"check its kind and address in the board file or the device tree",
	[CST_CAUSE_ADDRESS] =
		"check its address in the board file or the device tree",
	[CST_CAUSE_LINUX_DRIVER] =
		"add --take-over; cst gives it back afterwards",
	[CST_CAUSE_DEBUGGER] =
		"end the debugger's trace session, or disconnect it and power-cycle the board",
	[CST_CAUSE_IN_USE] =
		"wait for that to end; \"cst monitor --counters\" lists cst's sessions",
	[CST_CAUSE_FIRMWARE] =
		"only the board's firmware or its fuses can allow this; ask the vendor how",
	[CST_CAUSE_POWER] =
		"bring its CPU online, or describe its clocks and power and load their drivers",
	[CST_CAUSE_HARDWARE] =
		"if it happens again, one of its clocks may be off, or what it feeds may be stalled",
	[CST_CAUSE_NO_ROUTE] =
		"\"cst topology show\" lists the links, and \"cst doctor\" tries them",
	[CST_CAUSE_MEMORY] =
		"ask for a smaller --buffer; a larger cma= at boot gives more that is contiguous",
	[CST_CAUSE_ABSENT] =
		"check its address; if that is right, describe the clock or power that it needs",
	[CST_CAUSE_IGNORED] =
		"the board's firmware or its fuses keep it locked; ask the vendor how to open it",
};

/* A refusal names what the caller lacks. */
static const struct lack {
	const char *name;
	const char *remedy;
} lacks[] = {
	{ "group cst",
	  "run as root, or have root run \"usermod -aG cst USER\" and log in again; the udev rule from \"make install\" lets that group in" },
	{ "CAP_PERFMON",
	  "run as root, or have root run \"setcap cap_perfmon+ep $(command -v cst)\"" },
	{ "CAP_SYS_RAWIO",
	  "leave this to root; for others to record, root runs \"cst topology apply\" each time that the module is loaded" },
	{ "lockdown", "boot the kernel without lockdown" },
};

const char *remedy_for(enum cst_cause cause)
{
	return cause < ARRAY_SIZE(remedies) ? remedies[cause] : NULL;
}

const char *remedy_for_error(const struct cst_error *err)
{
	size_t i;

	if (err->cause && err->cause != CST_CAUSE_PRIVILEGE)
		return remedy_for(err->cause);
	for (i = 0; i < ARRAY_SIZE(lacks); i++)
		if (strstr(err->message, lacks[i].name))
			return lacks[i].remedy;
	return NULL;
}

int fail_driver_at(const char *origin, const struct cst_error *err)
{
	note("%s%s%s%s%s", origin ?: "", origin ? ": " : "", err->component,
	     *err->component ? ": " : "", err->message);
	if (remedy_for_error(err))
		note("%s", remedy_for_error(err));
	return -1;
}
