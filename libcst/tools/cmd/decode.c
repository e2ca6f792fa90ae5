// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "listing.h"
#include "partial.h"
#include "reading.h"
#include "open.h"
#include "commands.h"
#include "firmware.h"
#include "print.h"

static const char *protocol_of(const struct stream *stream)
{
	return protocol_name(stream->source ? stream->source->protocol :
					      PROTOCOL_UNKNOWN);
}

static void put_stream(json_object *object, const struct stream *stream)
{
	put_text(object, "buffer", stream->buffer->name);
	put_number(object, "trace_id", stream->trace_id);
	put_text(object, "source", stream->source ? stream->source->name : NULL);
	put_text(object, "protocol", protocol_of(stream));
	put_bool(object, "decoded", stream->synced);
	put_number(object, "bytes", stream->bytes);
	put_number(object, "ranges", stream->ranges);
	put_number(object, "branches", stream->branches);
	put_number(object, "instructions", stream->instructions);
	put_number(object, "exceptions", stream->exceptions);
	put_number(object, "timestamps", stream->timestamps);
	put_number(object, "stm_data_packets", stream->stm_data_packets);
}

static void print_summary_json(const struct flow *flow)
{
	json_object *root = must(json_object_new_object());
	json_object *streams = put_array(root, "streams");
	struct share share = flow_share(flow);

	vec_for_each(stream, &flow->streams.all)
		put_stream(append_object(streams), *stream);
	partial_to_json(root, flow->capture);
	share_to_json(root, &share);
	losses_to_json(root, &flow->capture->losses);
	print_json(root, false);
}

static void print_summary(const struct flow *flow)
{
	size_t stray_ids = 0, stray_bytes = 0;

	printf("%-10s %-4s %-10s %-8s %9s %9s %12s %10s %10s %8s\n", "buffer",
	       "ID", "source", "protocol", "bytes", "ranges", "instructions",
	       "exceptions", "timestamps", "STM data");
	vec_for_each(item, &flow->streams.all) {
		const struct stream *stream = *item;

		if (!stream->source) {
			stray_ids++;
			stray_bytes += stream->bytes;
			continue;
		}
		printf("%-10s 0x%02x %-10s %-8s %9zu %9" PRIu64 " %12" PRIu64
		       " %10" PRIu64 " %10" PRIu64 " %8" PRIu64 "\n",
		       stream->buffer->name, stream->trace_id,
		       stream->source->name, protocol_of(stream), stream->bytes,
		       stream->ranges, stream->instructions, stream->exceptions,
		       stream->timestamps, stream->stm_data_packets);
	}
	if (stray_ids)
		printf("%zu bytes more have one of %zu IDs that no source has\n",
		       stray_bytes, stray_ids);
}

static int summarize(struct flow *flow, bool json)
{
	flow->counts_suffice = true;
	if (flow_run(flow))
		return -1;
	if (json) {
		print_summary_json(flow);
	} else {
		print_summary(flow);
		losses_print(&flow->capture->losses);
	}
	return flow_conclude(flow, false);
}

static void print_losses_json(const struct losses *losses)
{
	json_object *loss, *root = must(json_object_new_object());
	size_t i;

	losses_to_json(root, losses);
	for (i = 0; (loss = get_element(root, "losses", i)); i++) {
		put_text(loss, "type", "loss");
		print_json(json_object_get(loss), true);
	}
	json_object_put(root);
}

static int list(struct listing *listing)
{
	const struct losses *losses = &listing->flow.capture->losses;

	if (listing_run(listing))
		return -1;
	if (listing->json)
		print_losses_json(losses);
	else
		losses_print(losses);
	return flow_conclude(&listing->flow, listing->view != VIEW_PACKETS);
}

/* @view is a listing's, or the letter of another option. */
static int show(struct listing *listing, int view, unsigned int port)
{
	if (view == 's')
		return summarize(&listing->flow, listing->json);
	if (view == 't')
		return firmware_print_text(&listing->flow, port);
	listing->view = view;
	return list(listing);
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "packets", no_argument, NULL, VIEW_PACKETS },
		{ "branches", no_argument, NULL, VIEW_BRANCHES },
		{ "instructions", no_argument, NULL, VIEW_INSTRUCTIONS },
		{ "calls", no_argument, NULL, VIEW_CALLS },
		{ "lines", no_argument, NULL, VIEW_LINES },
		{ "summary", no_argument, NULL, 's' },
		{ "text", no_argument, NULL, 't' },
		{ "port", required_argument, NULL, 'p' },
		{ "json", no_argument, NULL, 'j' },
		{ "depth", required_argument, NULL, 'd' },
		{ "last", required_argument, NULL, 'l' },
		OPTION_HELP,
		{},
	};
	struct reading reading = {};
	struct listing listing = { .flow.selection = &reading.selection };
	int option, view = VIEW_RANGES, port = -1, ret = -1;

	while ((option = next_option_of(argc, argv, "h", options,
					input_option_table,
					selection_option_table)) != -1) {
		if (option == 'j')
			listing.json = true;
		else if (option == 'l')
			listing.last =
				option_number("--last", optarg, 1, UINT32_MAX);
		else if (option == 'p')
			port = (int)option_number("--port", optarg, 0,
						  UINT16_MAX);
		else if (option == 'd')
			listing.depth =
				option_number("--depth", optarg, 1, UINT32_MAX);
		else if (reading_option(&reading, option, optarg))
			continue;
		else if (view && view != option)
			usage_error(
				"choose one of --packets, --branches, --instructions, --lines, --calls, --text and --summary");
		else
			view = option;
	}
	if (view == 's' &&
	    (listing.last || selection_is_partial(&reading.selection)))
		usage_error(
			"--summary counts the whole input; \"cst report\" can take a part");
	if (port >= 0 && view != 't')
		usage_error("--port goes with --text");
	if (view == 't' && (listing.last || listing.json))
		usage_error("--text prints plain text, and all of it");
	if (listing.depth && view != VIEW_CALLS)
		usage_error("--depth goes with --calls");
	if (view == VIEW_PACKETS && selection_needs_code(&reading.selection))
		usage_error(
			"packets can be chosen by --cpu and --pid, but not by time, function or call");

	listing.flow.capture =
		capture_open(capture_operand(argc, argv), &reading.input);
	if (listing.flow.capture) {
		if (listing.flow.capture->strobed)
			note("%s", listing.flow.capture->partial);
		ret = show(&listing, view, MAX(port, 0));
		ret = ret ?: capture_check_strict(listing.flow.capture);
		flow_release(&listing.flow);
		capture_free(listing.flow.capture);
	}
	reading_release(&reading);
	return !!ret;
}

EMBED_HELP("decode");

const struct command decode_command = {
	.name = "decode",
	.help = help,
	.run = run,
};
