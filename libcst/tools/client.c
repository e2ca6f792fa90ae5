// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>

#include "client.h"
#include "print.h"
#include "open.h"

/* In the text, as elsewhere, a few stand for the rest. */
#define SHOWN_LOSSES 5

static void log_message(const char *message, void *context)
{
	terminal.say(message, false, NULL);
}

struct cst_capture *client_open(const char *path, const struct reading *reading)
{
	const struct input_options *input = &reading->input;
	struct names images = {}, roots = {}, registers = {};
	struct cst_capture *capture;

	vec_for_each(image, &input->images)
		names_add(&images, *image);
	vec_for_each(root, &input->sysroots)
		names_add(&roots, *root);
	vec_for_each(reg, &input->regs)
		names_add(&registers,
			  format("%s=%" PRIu64, reg->name, reg->value));
	names_add(&images, NULL);
	names_add(&roots, NULL);
	names_add(&registers, NULL);
	client_check(cst_capture_open(
		&capture, path,
		&(struct cst_capture_options){
			.size = sizeof(struct cst_capture_options),
			.log = log_message,
			.images = images.items,
			.sysroots = roots.items,
			.trace = input->trace,
			.protocol = input->protocol ?
					    protocol_name(input->protocol) :
					    NULL,
			.core = input->core,
			.registers = registers.items,
			.timestamp_hz = input->timestamp_hz,
			.snapshot = input->snapshot,
			.threads = input->engine.threads,
			.framing = input->framing ?
					   framing_names[input->framing - 1] :
					   NULL,
			.engine = engine_names[input->engine.kind],
			.trace_id = input->trace_id,
			.flags = CST_CAPTURE_KEEP_INDEX |
				 (input->strict ? CST_CAPTURE_STRICT : 0) |
				 (input->has_id ? CST_CAPTURE_ONE_ID : 0) |
				 (input->skip ? CST_CAPTURE_SKIP : 0),
			.skip = input->skip ? input->skip - 1 : 0,
		},
		NULL));
	vec_for_each(text, &registers)
		free((char *)*text);
	free(registers.items);
	free(roots.items);
	free(images.items);
	return capture;
}

int client_check(int ret)
{
	if (ret == -ENOMEM)
		out_of_memory();
	return ret ? -1 : 0;
}

struct cst_part client_part(const struct selection *selection)
{
	struct bytes names = {};

	vec_for_each(name, &selection->functions)
		text_add(&names, "%s%s", names.count ? "," : "", *name);
	return (struct cst_part){
		sizeof(struct cst_part),
		(char *)names.items,
		selection->from,
		selection->to,
		selection->cpus.items,
		selection->cpus.count,
		selection->id,
		selection->call,
		selection->inlining == INLINING_HIDDEN ? 0 : CST_PART_INLINED,
	};
}

struct cst_function client_function(struct cst_capture *capture, uint32_t index)
{
	struct cst_function function = {};

	client_check(cst_capture_function(capture, index, &function,
					  sizeof(function)));
	return function;
}

struct teller {
	json_object *losses;
	uint64_t count;
};

static int tell_losses(const struct cst_batch *batch, void *context)
{
	struct teller *teller = context;
	const struct cst_loss *loss;
	json_object *object;
	size_t i;

	for (i = 0; i < batch->count; i++) {
		loss = cst_batch_row(batch, i);
		if (!teller->losses) {
			if (teller->count++ < SHOWN_LOSSES)
				printf("Loss (%s): %s\n", loss->cause,
				       loss->message);
			continue;
		}
		object = append_object(teller->losses);
		put_text(object, "cause", loss->cause);
		put_text(object, "message", loss->message);
	}
	return 0;
}

int client_tell_limits(struct cst_capture *capture, json_object *root)
{
	const char *omissions = cst_capture_omissions(capture);
	struct teller teller = {};
	int ret;

	if (root &&
	    (omissions || !get_member(root, "partial", json_type_string)))
		put_text(root, "partial", omissions);
	else if (!root && omissions)
		puts(omissions);
	if (root)
		teller.losses = get_member(root, "losses", json_type_array) ?:
					put_array(root, "losses");
	ret = client_check(
		cst_capture_losses(capture, tell_losses, &teller, NULL));
	if (teller.count > SHOWN_LOSSES)
		printf("And %" PRIu64 " more losses.\n",
		       teller.count - SHOWN_LOSSES);
	return ret;
}
