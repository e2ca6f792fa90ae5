// SPDX-License-Identifier: MIT
/* How much of a capture decoded, and explaining a decode that gave little or nothing. */
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>

#include "follow.h"

static const struct {
	const char *key;
	const char *text;
} reasons[NR_UNDECODED] = {
	[UNDECODED_NO_SOURCE] = { "no_source",
				  "have a trace ID that no source has" },
	[UNDECODED_NO_DECODER] = { "no_decoder",
				   "are of a source that cannot be decoded" },
	[UNDECODED_NO_SYNC] = { "no_sync", "come before a sync point" },
	[UNDECODED_NO_CODE] = { "no_image", "are of code with no image" },
	[UNDECODED_DAMAGED] = { "damaged", "are damaged, or stale RAM" },
};

struct share flow_share(const struct flow *flow)
{
	struct share share = { .undecoded[UNDECODED_NO_CODE] =
				       flow->totals.bytes_without_code };
	uint64_t sum = 0;
	size_t i;

	vec_for_each(item, &flow->streams.all) {
		const struct stream *stream = *item;

		share.bytes += stream->bytes;
		if (!stream->decoded)
			share.undecoded[stream->source ? UNDECODED_NO_DECODER :
							 UNDECODED_NO_SOURCE] +=
				stream->bytes;
		share.undecoded[UNDECODED_NO_SYNC] += stream->unsynced_bytes;
	}
	vec_for_each(loss, &flow->capture->losses)
		if ((loss->kind == LOSS_BAD_TRACE || loss->kind == LOSS_STALE) &&
		    loss->amount != CST_AMOUNT_UNKNOWN)
			share.undecoded[UNDECODED_DAMAGED] += loss->amount;
	for (i = 0; i < NR_UNDECODED; i++)
		sum += share.undecoded[i];
	share.decoded = share.bytes ? 1 - (double)MIN(sum, share.bytes) /
						      (double)share.bytes :
				      0;
	return share;
}

void share_to_json(json_object *root, const struct share *share)
{
	json_object *object = put_object(root, "decoded");
	size_t i;

	put_real(object, "share", share->decoded);
	put_number(object, "bytes", share->bytes);
	for (i = 0; i < NR_UNDECODED; i++)
		put_number(object, reasons[i].key, share->undecoded[i]);
}

char *share_describe(const struct share *share)
{
	size_t i;
	struct bytes text = {}, *out = &text;

	/* Rounded down, so that 100% means all. */
	text_add(out, "%.1f%% of %" PRIu64 " bytes of trace decoded",
		 floor(1000 * share->decoded) / 10, share->bytes);
	for (i = 0; i < NR_UNDECODED; i++)
		if (share->undecoded[i])
			text_add(out, "; %" PRIu64 " %s", share->undecoded[i],
				 reasons[i].text);
	return (char *)text.items;
}

static void note_absences(const struct flow *flow)
{
	vec_for_each(absence, &flow->totals.absences) {
		if (!absence->selected && flow->totals.instructions)
			continue;
		note("execution reached code with no image %" PRIu64
		     " times, first at %#" PRIx64
		     "; decoding went on at the next known address",
		     absence->count, absence->first_address);
		if (absence->image)
			note("that is in %s, but %s; give the file with --image, or its root with --sysroot",
			     absence->image->path, absence->image->fault);
		else
			note("that code is in no file, or could not be proved to be what ran; if you have it, give it with --image FILE or --image FILE@ADDRESS");
	}
}

static void note_unknown_cores(const struct flow *flow)
{
	static const char *const known[] = { "", "Cortex-[AXRM]*", "Neoverse*",
					     "ARMv[6-9]*", "ARM-AA64" };
	const char *core, *noted = "";
	size_t i;

	vec_for_each(source, &flow->capture->sources) {
		core = (*source)->core ?: "";
		for (i = 0; i < ARRAY_SIZE(known) &&
			    fnmatch(known[i], core, FNM_CASEFOLD);
		     i++)
			continue;
		if (i == ARRAY_SIZE(known) && strcmp(core, noted) != 0)
			note("the core \"%s\" is unknown, and taken to be of the A profile; if not, name it like Cortex-R5 or ARMv8-M",
			     core);
		noted = i == ARRAY_SIZE(known) ? core : noted;
	}
}

/* A file that the user gave, and that was taken to lie where it was linked. */
static void note_idle_images(const struct capture *capture)
{
	vec_for_each(image, &capture->images)
		if ((*image)->awaits_use)
			note("--image %s matches nothing: it is none of the input's files, and nothing ran at its addresses; if it lay elsewhere, give it as FILE@ADDRESS",
			     (*image)->path);
}

/* Of the losses, those that can leave nothing at all. */
static void note_causes(const struct capture *capture)
{
	char *message;

	vec_for_each(loss, &capture->losses) {
		if (loss->kind != LOSS_NO_SYNC && loss->kind != LOSS_FAULT &&
		    loss->kind != LOSS_STALE && loss->buffer)
			continue;
		message = loss_describe(loss);
		note("%s", message);
		release(message);
	}
}

int flow_conclude(const struct flow *flow, bool need_code)
{
	const struct capture *capture = flow->capture;
	const struct selection *selection = flow->selection;
	bool usable = false, owned = false, ran = false;

	vec_for_each(item, &flow->streams.all) {
		const struct stream *stream = *item;

		owned |= !!stream->source;
		usable |= stream->synced || (stream->source && !stream->decoded);
		ran |= stream->instructions;
	}
	note_unknown_cores(flow);
	note_absences(flow);
	if (ran)
		note_idle_images(capture);
	if (flow_check_part(flow))
		return -1;
	if (usable && (!need_code || flow->totals.instructions ||
		       flow->totals.stm_data_packets))
		return 0;

	note_causes(capture);
	if (ran && selection_is_one_function(selection))
		return fail("%s has no call of %s", capture->path,
			    selection->functions.items[0]);
	if (ran && selection_is_partial(selection))
		return fail("%s: nothing in it is of the selected CPUs, process, time and function",
			    capture->path);
	if (!owned && flow->streams.all.count)
		return fail("%s: no source has any of the trace IDs in its buffers",
			    capture->path);
	if (!ran && get_member(capture->session, "slow", json_type_object))
		return fail("%s: no call of %s was slow enough to be kept",
			    capture->path, capture->function);
	if (capture->function && !flow->totals.absences.count &&
	    !capture->losses.count)
		return fail("%s: the program never called %s; if it was inlined, trace its caller",
			    capture->path, capture->function);
	if (!owned)
		return fail("%s holds no trace", capture->path);
	return fail("%s: no instruction could be decoded%s", capture->path,
		    flow->totals.absences.count ?
			    "; \"cst decode --packets\" needs no image" :
			    "");
}

int flow_conclude_code(const struct flow *flow)
{
	if (flow_conclude(flow, true))
		return -1;
	if (!flow->totals.instructions && !flow->markers_suffice)
		return fail("%s has no instruction trace; \"cst decode\" lists its STM data",
			    flow->capture->path);
	return 0;
}
