// SPDX-License-Identifier: MIT
/* The bus probes of a .cst: their description, and their records. */
#include <stdio.h>

#include "input.h"
#include "topology.h"
#include "open.h"

static const struct {
	const char *key;
	size_t offset;
} numbers[] = {
#define NUMBER(member)                                           \
	{                                                        \
#member, offsetof(struct cst_probe_info, member) \
	}
	NUMBER(kind),	       NUMBER(measure),	 NUMBER(access),
	NUMBER(window_cycles), NUMBER(bus_type), NUMBER(trace_id),
	NUMBER(stp_version),   NUMBER(id),
};

void bus_probe_to_json(json_object *object, const struct cst_probe_info *info,
		       unsigned int divider)
{
	json_object *reg, *regs;
	size_t i;

	put_text(object, "name", info->name);
	for (i = 0; i < ARRAY_SIZE(numbers); i++)
		put_number(object, numbers[i].key,
			   *(const uint32_t *)((const char *)info +
					       numbers[i].offset));
	put_number(object, "clock_hz", info->clock_hz);
	put_number(object, "timestamp_hz", info->timestamp_hz);
	put_number(object, "divider", divider);
	regs = put_array(object, "regs");
	for (i = 0; i < info->nr_regs; i++) {
		reg = append_object(regs);
		put_number(reg, "offset", info->regs[i].offset);
		put_number(reg, "value", info->regs[i].value);
	}
}

static void read_probe(struct bus_input *input, json_object *object)
{
	struct cst_probe_info info = {
		.clock_hz = get_number(object, "clock_hz"),
		.timestamp_hz = get_number(object, "timestamp_hz"),
	};
	char *name = copy_text(get_text(object, "name"));
	struct bus_probe *probe;
	json_object *reg;
	size_t i;

	snprintf(info.name, sizeof(info.name), "%s", name);
	release(name);
	for (i = 0; i < ARRAY_SIZE(numbers); i++)
		*(uint32_t *)((char *)&info + numbers[i].offset) =
			get_number(object, numbers[i].key);
	while (info.nr_regs < CST_MAX_PROBE_REGS &&
	       (reg = get_element(object, "regs", info.nr_regs)))
		info.regs[info.nr_regs++] =
			(struct cst_reg){ get_number(reg, "offset"),
					  get_number(reg, "value") };
	/* STP 1.0 comes without frames, so without a trace ID. */
	if (info.stp_version == 1) {
		input->decoder_flags |= CST_BUS_STP1;
		info.trace_id = 0;
	}
	input->kind = info.kind == CST_KIND_TI_DDR ? CST_KIND_CPT2_PROBE :
						     info.kind;
	probe = bus_input_add_probe(input, &info);
	probe->divider = get_number(object, "divider");
	probe->is_ddr = get_bool(object, "ddr");
	probe->expected = true;
}

struct survey {
	struct bus_input *input;
	struct cst_record first_clock;
	struct cst_record last_clock;
};

static void survey_record(const struct cst_record *record, void *context)
{
	struct survey *survey = context;
	struct bus_input *input = survey->input;

	if (record->type == CST_RECORD_LOSS &&
	    record->loss.cause == CST_LOSS_UNLATCHED &&
	    record->loss.probe < input->probes.count)
		input->probes.items[record->loss.probe]->unlatched = true;
	if (record->type != CST_RECORD_CLOCK)
		return;
	if (!survey->first_clock.type)
		survey->first_clock = *record;
	survey->last_clock = *record;
}

/* The counter's rate is what it was measured to be, from start to stop. */
static void survey_records(struct bus_input *input)
{
	struct survey survey = { .input = input };
	const struct cst_record *first = &survey.first_clock,
				*last = &survey.last_clock;

	capture_visit_records(input->capture, survey_record, &survey);
	if (last->time_ns <= first->time_ns ||
	    last->clock.ticks <= first->clock.ticks)
		return;
	input->ticks_per_s = 1e9 *
			     (double)(last->clock.ticks - first->clock.ticks) /
			     (double)(last->time_ns - first->time_ns);
	input->origin = first->clock.ticks;
	input->has_origin = true;
}

static void take_sample(const struct cst_record *record, void *context)
{
	struct bus_input *input = context;
	struct cst_bus_record window;

	if (record->type != CST_RECORD_SAMPLE ||
	    record->sample.probe >= input->probes.count)
		return;
	cst_bus_record_of_sample(&window, &record->sample,
				 &input->probes.items[record->sample.probe]->info);
	bus_input_take(input, &window, &record->sample);
}

static int read_samples(struct bus_input *input)
{
	capture_visit_records(input->capture, take_sample, input);
	return 0;
}

static bool is_probe_of(const struct board *board, const struct bus_probe *probe)
{
	int index = cst_topology_find(board->topo, probe->info.name);
	struct cst_probe_info info;

	return index >= 0 && topology_probe_info(board->topo, index, &info) &&
	       info.id == probe->info.id;
}

/* A capture may have been brought here from another chip. */
int bus_input_add_learnt(struct bus_input *input)
{
	struct board *board = layout_is_learnt() ? board_of_machine() : NULL;
	bool same_chip = board;
	int ret;

	vec_for_each(probe, &input->probes)
		same_chip = same_chip && is_probe_of(board, *probe);
	ret = same_chip ? layout_add_learnt(&input->layout, board) : 0;
	board_free(board);
	return ret;
}

int bus_capture_open(struct bus_input *input, const char *path)
{
	json_object *bus, *probe;

	input->capture = capture_open_any(path, NULL);
	if (!input->capture)
		return -1;
	bus = get_member(input->capture->session, "bus", json_type_object);
	while ((probe = get_element(bus, "probes", input->probes.count)))
		read_probe(input, probe);
	if (!input->probes.count)
		return fail("%s is no recording of a bus; \"cst report\" reads instruction trace",
			    path);
	if (get_bool(bus, "port") && path == input->path)
		return fail("%s went to a trace port; give the receiver's dump, with --like %s",
			    path, path);

	initiators_from_json(&input->initiators, bus);
	survey_records(input);
	input->polled = !get_bool(bus, "traced");
	vec_for_each(item, &input->probes)
		(*item)->changes_only = input->polled &&
					!(*item)->info.clock_hz &&
					input->kind == CST_KIND_CPT2_PROBE;
	input->read = input->polled ? read_samples : bus_input_decode_buffer;
	if (input->polled) {
		input->ticks_per_s = 1e9;
		input->origin = get_number(bus, "began_ns");
		input->has_origin = true;
	} else {
		input->buffer = input->capture->buffers.items[0];
		if (input->buffer->beginning_lost)
			input->decoder_flags |= CST_BUS_BEGINNING_LOST;
	}
	if (get_bool(bus, "port"))
		input->decoder_flags |= CST_FRAMES_FROM_PORT;
	if (layout_load(&input->layout, input->kind,
			get_member(bus, "layout", json_type_object),
			input->hints.layout))
		return -1;
	return input->polled ? 0 : bus_input_add_learnt(input);
}
