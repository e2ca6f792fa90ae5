// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>

#include "loss.h"
#include "commands.h"
#include "print.h"

static const char *const event_names[] = {
	[CST_CMD_TOPOLOGY] = "topology", [CST_CMD_START] = "start",
	[CST_CMD_STOP] = "stop",	 [CST_CMD_TRIGGER] = "trigger",
	[CST_CMD_LOSS] = "loss",	 [CST_CMD_COUNTERS] = "counters",
};

static const char *const state_names[] = {
	[CST_STATE_STOPPED] = "stopped",
	[CST_STATE_RUNNING] = "running",
	[CST_STATE_PAUSED] = "paused",
};

#define NAME_OF(names, index)                                             \
	((index) < ARRAY_SIZE(names) && (names)[index] ? (names)[index] : \
							 "unknown")

static void put_session(json_object *root, const struct cst_event *event)
{
	json_object *losses;
	unsigned int cause;

	put_number(root, "session", event->session);
	put_text(root, "sink", event->sink);
	put_text(root, "state", NAME_OF(state_names, event->state));
	if (event->cause)
		put_text(root, "cause", loss_name(loss_of_cause(event->cause)));
	put_number(root, "bytes", event->bytes);
	losses = put_object(root, "losses");
	for (cause = 0; cause < CST_EVENT_LOSS_CAUSES; cause++)
		if (event->losses[cause])
			put_number(losses, loss_name(loss_of_cause(cause)),
				   event->losses[cause]);
}

/* The same fields as the JSON, as "key=value" words. */
static void print_words(json_object *object, const char *prefix)
{
	struct json_object_iter field;

	json_object_object_foreachC(object, field) {
		if (json_object_is_type(field.val, json_type_object))
			continue;
		printf(" %s%s=%s", prefix, field.key,
		       json_object_get_string(field.val));
	}
}

static void print_event(const struct cst_event *event, void *json)
{
	const char *name = NAME_OF(event_names, event->command);
	json_object *losses, *root = must(json_object_new_object());

	if (*(bool *)json)
		put_text(root, "event", name);
	if (event->session)
		put_session(root, event);
	else
		put_number(root, "components", event->components);

	if (*(bool *)json) {
		print_json(root, true);
	} else {
		printf("%-8s", name);
		print_words(root, "");
		losses = get_member(root, "losses", json_type_object);
		if (losses)
			print_words(losses, "losses.");
		putchar('\n');
		json_object_put(root);
	}
	fflush(stdout);
}

static int watch(bool json)
{
	struct cst_events *events;
	int ret = cst_events_open(&events);

	if (ret)
		return ret;
	note("watching for events");
	while (!ret && !ferror(stdout)) {
		ret = cst_events_read(events, print_event, &json);
		if (ret == -ENOBUFS) {
			note("events came too fast, and some were dropped");
			ret = 0;
		}
	}
	cst_events_close(events);
	return ret;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "counters", no_argument, NULL, 'c' },
		{ "json", no_argument, NULL, 'j' },
		OPTION_HELP,
		{},
	};
	bool counters = false, json = false;
	int option, ret;

	while ((option = next_option(argc, argv, "h", options)) != -1) {
		counters |= option == 'c';
		json |= option == 'j';
	}
	no_operands(argc, argv);

	ret = counters ? cst_counters_read(print_event, &json) : watch(json);
	if (ret == -ENOENT)
		note("cst.ko is not loaded");
	else if (ret)
		note("netlink: %s", strerror(-ret));
	return !!ret;
}

EMBED_HELP("monitor");

const struct command monitor_command = {
	.name = "monitor",
	.help = help,
	.run = run,
};
