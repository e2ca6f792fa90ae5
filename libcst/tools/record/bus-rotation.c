// SPDX-License-Identifier: MIT
/*
 * Few route IDs are published, so initiators are found by search: a share that
 * has traffic is halved, until it is one ID or lies within one name.
 */
#include <math.h>
#include <poll.h>
#include <unistd.h>

#include "bus-rotation.h"
#include "totals.h"
#include "signals.h"

#define MAX_SHARES 256
/* Short, so that 24 bits hold 16 GB/s. */
#define WINDOW_US 1000
/* Short, so that reads and writes see the same load. */
#define MAX_TURN_NS   50000000
#define MIN_WINDOW_NS 200000

static void add_share(struct rotation *rotation, size_t at, unsigned int first,
		      unsigned int size)
{
	struct tally *tallies =
		must(calloc(rotation->setup->probes.count, sizeof(*tallies)));
	struct share *shares;

	vec_push(&rotation->shares);
	shares = rotation->shares.items;
	memmove(&shares[at + 1], &shares[at],
		(rotation->shares.count - 1 - at) * sizeof(*shares));
	shares[at] = (struct share){ first, size, tallies };
}

static void clear(const struct rotation *rotation, struct share *share)
{
	memset(share->tallies, 0,
	       rotation->setup->probes.count * sizeof(*share->tallies));
}

static struct cst_request *request_for(const struct rotation *rotation,
				       const struct share *share,
				       unsigned int direction)
{
	struct cst_probe_desc desc = rotation->setup->desc;
	unsigned int id;

	desc.chosen.access = CST_ACCESS_READ << direction;
	if (!desc.window_cycles && !desc.window_us)
		desc.window_us = WINDOW_US;
	if (rotation->by_initiator && rotation->nr_ids == NR_ROUTE_IDS) {
		desc.values[CST_ATTRIBUTE_ROUTEID] = share->first;
		desc.masks[CST_ATTRIBUTE_ROUTEID] = NR_ROUTE_IDS - share->size;
	} else if (rotation->by_initiator) {
		for (id = share->first; id < share->first + share->size; id++)
			desc.chosen.masters[id / 64] |= 1ULL << id % 64;
	}
	return bus_setup_request(rotation->setup, &desc, CST_BUS_PAUSED);
}

static bool is_wanted(const struct rotation *rotation, unsigned int direction)
{
	return rotation->access & CST_ACCESS_READ << direction;
}

static int check_sample(const struct rotation *rotation,
			const struct cst_record_sample *sample)
{
	const struct cst_probe_info *info = &rotation->infos[sample->probe];

	if (count_is_saturated(info->kind == CST_KIND_CPT1_TRACER ?
				       CST_BUS_TRACER :
				       CST_BUS_THROUGHPUT,
			       CST_THROUGHPUT_BYTES,
			       sample->counts[CST_THROUGHPUT_BYTES]))
		return fail("%s: its count of bytes stands at its limit, so the rate would be too low; use a shorter --window",
			    info->name);
	return 0;
}

/* The first window may have begun under the filter before. */
static int collect(struct rotation *rotation, struct share *share,
		   unsigned int direction)
{
	const struct cst_record *record;
	struct tally *tally;

	while ((record = cst_session_next(rotation->session))) {
		if (record->type == CST_RECORD_LOSS &&
		    record->loss.cause == CST_LOSS_UNLATCHED)
			return fail("%s: %s",
				    rotation->infos[record->loss.probe].name,
				    loss_meaning(LOSS_UNLATCHED));
		if (record->type != CST_RECORD_SAMPLE ||
		    (record->sample.flags & CST_SAMPLE_FIRST))
			continue;
		if (check_sample(rotation, &record->sample))
			return -1;
		tally = &share->tallies[record->sample.probe];
		/* Its registers may not have held a whole window. */
		if (record->sample.flags & CST_SAMPLE_UNCHECKED)
			continue;
		tally->bytes[direction] +=
			record->sample.counts[CST_THROUGHPUT_BYTES];
		tally->windows[direction]++;
	}
	return 0;
}

static int take_turn(struct rotation *rotation, struct share *share,
		     unsigned int direction, uint64_t ns)
{
	struct cst_request *request = request_for(rotation, share, direction);
	struct timespec turn = { (time_t)(ns / 1000000000),
				 (long)(ns % 1000000000) };
	struct pollfd signals = { rotation->signals, POLLIN };
	struct cst_session *session = rotation->session;
	struct cst_error err;
	int ret = cst_session_set_probes(session, request, &err);

	if (!ret)
		ret = cst_session_resume(session, &err);
	cst_request_free(request);
	if (!ret && ppoll(&signals, 1, &turn, NULL) > 0)
		rotation->interrupted |=
			signals_end_recording(rotation->signals, NULL);
	if (ret || cst_session_pause(session, &err))
		return bus_fail_driver(rotation->setup, &err);
	return collect(rotation, share, direction);
}

static bool should_split(const struct rotation *rotation,
			 const struct share *share)
{
	const struct tally *tally = share->tallies;
	size_t i;

	if (!rotation->by_initiator || share->size == 1 ||
	    rotation->shares.count == MAX_SHARES ||
	    initiator_name(bus_setup_initiators(rotation->setup), share->first,
			   share->first + share->size - 1))
		return false;
	for (i = 0; i < rotation->setup->probes.count; i++)
		if (tally[i].bytes[0] || tally[i].bytes[1])
			return true;
	return false;
}

static int go_round(struct rotation *rotation, uint64_t turn_ns)
{
	unsigned int direction;
	struct share *share;
	size_t i = 0;

	while (i < rotation->shares.count && !rotation->interrupted) {
		share = &rotation->shares.items[i];
		for (direction = 0; direction < NR_DIRECTIONS; direction++)
			if (is_wanted(rotation, direction) &&
			    take_turn(rotation, share, direction, turn_ns))
				return -1;
		if (!should_split(rotation, share)) {
			i++;
			continue;
		}
		share->size /= 2;
		clear(rotation, share);
		add_share(rotation, i + 1, share->first + share->size,
			  share->size);
	}
	return 0;
}

int rotation_measure(struct rotation *rotation, uint64_t duration_ns)
{
	uint64_t end_ns = now_ns() + duration_ns;
	uint64_t turn_ns = rotation->by_initiator ?
				   0 :
				   MIN(duration_ns / NR_DIRECTIONS, MAX_TURN_NS);
	int ret;

	vec_for_each(share, &rotation->shares)
		clear(rotation, share);
	/* A pause waits for one window more. */
	do {
		ret = go_round(rotation,
			       MAX(turn_ns, rotation->window_ns +
						    rotation->window_ns / 4));
	} while (!ret && !rotation->interrupted && now_ns() < end_ns);
	return ret;
}

/* The longest window sets the pace. */
static int read_infos(struct rotation *rotation)
{
	size_t i, count = rotation->setup->probes.count;
	struct cst_probe_info *info;
	uint64_t ns;

	rotation->infos = must(calloc(count, sizeof(*info)));
	rotation->window_ns = WINDOW_US * 1000ULL;
	for (i = 0; i < count; i++) {
		info = &rotation->infos[i];
		cst_session_get_probe(rotation->session, i, info, sizeof(*info));
		if (!info->clock_hz)
			return fail("%s: its clock is unknown, so it has no rate; add \"clock\" to the board file",
				    info->name);
		ns = info->window_cycles * 1000000000ULL / info->clock_hz;
		if (ns < MIN_WINDOW_NS)
			return fail("%s: windows under %d us are too short for cst to tell that its registers hold whole ones",
				    info->name, MIN_WINDOW_NS / 1000);
		rotation->window_ns = MAX(rotation->window_ns, ns);
	}
	return 0;
}

static int try_direction(struct rotation *rotation, unsigned int direction,
			 struct cst_error *err)
{
	struct cst_request *request =
		request_for(rotation, rotation->shares.items, direction);
	int ret = rotation->session ?
			  cst_session_set_probes(rotation->session, request,
						 err) :
			  cst_session_open(&rotation->session, request, err);

	cst_request_free(request);
	return ret;
}

/* A filter on the opcode or the direction may leave only one of the two. */
static int open_session(struct rotation *rotation, struct cst_error *err)
{
	unsigned int direction, asked = rotation->setup->desc.chosen.access;
	int ret = 0;

	for (direction = 0; direction < NR_DIRECTIONS; direction++) {
		if (asked && !(asked & CST_ACCESS_READ << direction))
			continue;
		ret = try_direction(rotation, direction, err);
		if (ret && (asked || err->cause != CST_CAUSE_REQUEST))
			return ret;
		if (!ret)
			rotation->access |= CST_ACCESS_READ << direction;
	}
	return rotation->access ? cst_session_start(rotation->session, err) :
				  ret;
}

int rotation_open(struct rotation *rotation, const struct bus_setup *setup,
		  bool by_initiator)
{
	struct cst_error err;

	*rotation = (struct rotation){
		.setup = setup,
		.by_initiator = by_initiator,
		.nr_ids = setup->layout.kind == CST_KIND_CPT1_TRACER ?
				  NR_MASTERS :
				  NR_ROUTE_IDS,
		.signals = signals_open(),
	};
	if (rotation->signals < 0)
		return -1;
	add_share(rotation, 0, 0, rotation->nr_ids);
	if (open_session(rotation, &err))
		return bus_fail_driver(setup, &err);
	return read_infos(rotation);
}

void rotation_close(struct rotation *rotation)
{
	cst_session_close(rotation->session);
	if (rotation->signals >= 0)
		close(rotation->signals);
	vec_for_each(share, &rotation->shares)
		free(share->tallies);
	free(rotation->shares.items);
	free(rotation->infos);
}

double share_bytes_per_s(const struct rotation *rotation,
			 const struct share *share, size_t probe,
			 unsigned int direction)
{
	const struct cst_probe_info *info = &rotation->infos[probe];
	const struct tally *tally = &share->tallies[probe];
	struct cst_bus_record sum = { .type = CST_BUS_THROUGHPUT,
				      .known = 1,
				      .values = { tally->bytes[direction] } };

	return cst_bus_metric(&sum, CST_METRIC_BYTES_PER_S,
			      tally->windows[direction] * info->window_cycles,
			      info->clock_hz);
}
