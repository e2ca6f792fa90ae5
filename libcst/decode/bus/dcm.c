// SPDX-License-Identifier: MIT
#include "dcm.h"
#include "numbers.h"
#include "topology.h"

#define PROBE_PREFIX "CPT2_"
#define WINDOW_FIXED 0x3ff
#define MAX_MASTER   255

/* After the mode and the window: the bounds, high word first, then the filters. */
static const uint32_t listed_regs[] = {
	0x24, 0x20, 0x2c, 0x28, 0x30, 0x34, 0x38, 0x3c, 0x40, 0x44, 0x48, 0x4c,
};

/* By enum cst_measure, and the other way round too. */
static const unsigned int modes[] = { 1, 0, 2 };

char *dcm_path(const char *dump, unsigned int trace_id)
{
	const char *dot = strrchr(dump, '.');
	int length =
		(int)(dot && !strchr(dot, '/') && strcasecmp(dot, ".dcm") != 0 ?
			      dot - dump :
			      (long)strlen(dump));

	return trace_id ? format("%.*s-%u.dcm", length, dump, trace_id) :
			  format("%.*s.dcm", length, dump);
}

static uint32_t reg_value(const struct cst_probe_info *info, uint32_t offset)
{
	unsigned int i;

	for (i = 0; i < info->nr_regs; i++)
		if (info->regs[i].offset == offset)
			return info->regs[i].value;
	return 0;
}

static void write_probe(FILE *out, const struct cst_probe_info *info)
{
	size_t i;

	fprintf(out, PROBE_PREFIX "%u=MASTERNAME;%u;%u", info->id,
		modes[info->measure], info->window_cycles);
	for (i = 0; i < ARRAY_SIZE(listed_regs); i++)
		fprintf(out, ";%u", reg_value(info, listed_regs[i]));
	fprintf(out, ";%u\n", info->bus_type);
}

/* The keys of TI's dsptop. The STM's own pointers are not in a capture. */
static void write_heads(FILE *out, bool framed)
{
	fprintf(out,
		"STM_data_flip=%d\nSTM_Buffer_Wrapped=0\nHEAD_Present_0=0\nHEAD_Pointer_0=0\nHEAD_Present_1=0\nHEAD_Pointer_1=0\n",
		!framed);
}

void dcm_write(FILE *out, const struct bus_input *input, unsigned int trace_id)
{
	bool framed = !(input->decoder_flags & CST_BUS_STP1);

	vec_for_each(probe, &input->probes)
		if ((*probe)->info.nr_regs &&
		    (*probe)->info.trace_id == trace_id &&
		    (*probe)->info.measure < ARRAY_SIZE(modes))
			write_probe(out, &(*probe)->info);
	/* The dump has the oldest word first, whether or not the buffer wrapped. */
	if (input->kind == CST_KIND_CPT1_TRACER)
		write_heads(out, framed);
	else
		fprintf(out, "STM_ATB_Id=%u\nSTM_Buffer_Wrapped=0\n", trace_id);
	fprintf(out, "STM_STP_Version=%d\nTWP_Protocol=%d\n", framed ? 2 : 1,
		framed);
}

static struct bus_probe *probe_of_master(struct bus_input *input,
					 unsigned int master)
{
	struct cst_probe_info info = { .kind = CST_KIND_CPT2_PROBE,
				       .id = master };

	vec_for_each(probe, &input->probes)
		if ((*probe)->info.id == master)
			return *probe;
	snprintf(info.name, sizeof(info.name), "master-%u", master);
	return bus_input_add_probe(input, &info);
}

/* Returns how many numbers follow the name, or 0 if one is malformed. */
static size_t parse_numbers(const char *text, uint64_t *numbers, size_t room)
{
	char *item, *copy = copy_text(text), *rest = copy;
	size_t count = 0;

	strsep(&rest, ";");
	while (count < room && (item = strsep(&rest, ";")) && *trim(item)) {
		/* TI prints registers as signed numbers. */
		item = trim(item);
		if (!parse_number(item + (*item == '-'), &numbers[count])) {
			count = 0;
			break;
		}
		if (*item == '-')
			numbers[count] = -numbers[count];
		count++;
	}
	release(copy);
	return count;
}

static int read_probe(struct bus_input *input, const struct ini *ini,
		      const struct ini_entry *entry)
{
	uint64_t master, numbers[2 + ARRAY_SIZE(listed_regs) + 1];
	size_t i, count = parse_numbers(entry->value, numbers,
					ARRAY_SIZE(numbers));
	struct bus_probe *probe;

	if (!parse_number(entry->key + strlen(PROBE_PREFIX), &master) ||
	    master > MAX_MASTER || count < ARRAY_SIZE(numbers) - 1 ||
	    numbers[0] >= ARRAY_SIZE(modes))
		return ini_fail(
			ini, entry->line,
			"expected CPT2_MASTER=NAME;MODE;WINDOW and twelve registers, with \";\" between");
	if (input->kind == CST_KIND_CPT1_TRACER)
		return ini_fail(
			ini, entry->line,
			"this is CP Tracer 2, and the board has CP Tracer 1");
	input->kind = CST_KIND_CPT2_PROBE;
	probe = probe_of_master(input, master);
	probe->expected = true;
	probe->info.measure = modes[numbers[0]];
	probe->info.window_cycles = numbers[1] | WINDOW_FIXED;
	for (i = 0; i < ARRAY_SIZE(listed_regs); i++)
		probe->info.regs[i] =
			(struct cst_reg){ listed_regs[i], numbers[2 + i] };
	probe->info.nr_regs = i;
	probe->info.bus_type = count == ARRAY_SIZE(numbers) ?
				       numbers[count - 1] :
				       BUS_TYPE_UNKNOWN;
	return 0;
}

static int read_entries(struct bus_input *input, const struct ini *ini)
{
	const struct ini_section *section = ini_section(ini, "");
	const struct ini_entry *version = ini_entry(section, "STM_STP_Version");
	const struct ini_entry *id = ini_entry(section, "STM_ATB_Id");
	uint64_t stp_version = 2, trace_id = 0;

	if (!version && !id)
		return fail("%s is no .dcm file: it has neither STM_STP_Version nor STM_ATB_Id",
			    ini->path);
	if ((version && ini_number(ini, version, 2, &stp_version)) ||
	    (id && ini_number(ini, id, 0x7f, &trace_id)))
		return -1;
	vec_for_each(entry, &section->entries)
		if (!strncasecmp(entry->key, PROBE_PREFIX, strlen(PROBE_PREFIX)) &&
		    read_probe(input, ini, entry))
			return -1;
	input->kind = input->kind ?: CST_KIND_CPT1_TRACER;
	input->decoder_flags = stp_version == 2 ? 0 : CST_BUS_STP1;
	vec_for_each(probe, &input->probes)
		if ((*probe)->expected)
			(*probe)->info.trace_id = trace_id;
	return 0;
}

int dcm_read(struct bus_input *input, const char *path)
{
	struct ini ini;
	int ret = ini_load(&ini, path) ?: read_entries(input, &ini);

	ini_release(&ini);
	return ret;
}
