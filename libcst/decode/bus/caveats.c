// SPDX-License-Identifier: MIT
/* What the totals do not show by themselves: doubts, and why they are empty. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "totals.h"

/* A polled window's end is known to a quarter of it; a wrong divider is 1.5 off. */
#define SPACING_TOLERANCE 1.3
#define MIN_SPACINGS	  5

#define NAMES_SHOWN 3

/* One kind of warning, with the words for the first probe that has it. */
struct warning {
	const char *fmt;
	char text[512];
	bool all_alike;
	DECLARE_VEC(const char *) names;
};

struct warnings {
	struct warning *items;
	size_t count;
	size_t room;
};

struct audience {
	struct warnings *warnings;
	const struct bus_probe *probe;
};

PRINTF(2)
static void warn(const struct audience *audience, const char *fmt, ...)
{
	struct warning *warning = NULL, new = { fmt, "", true };
	va_list args;

	va_start(args, fmt);
	vsnprintf(new.text, sizeof(new.text), fmt, args);
	va_end(args);
	vec_for_each(other, audience->warnings)
		if (other->fmt == fmt)
			warning = other;
	if (!warning) {
		warning = vec_push(audience->warnings);
		*warning = new;
	}
	warning->all_alike &= !strcmp(warning->text, new.text);
	if (!warning->names.count ||
	    *vec_last(&warning->names) != audience->probe->info.name)
		*vec_push(&warning->names) = audience->probe->info.name;
}

static void print_names(struct bytes *out, const struct warning *warning,
			size_t first)
{
	size_t i, end = MIN(warning->names.count, first + NAMES_SHOWN);

	for (i = first; i < end; i++)
		text_add(out, "%s%s", i > first ? ", " : "",
			 warning->names.items[i]);
	if (end < warning->names.count)
		text_add(out, " and %zu more", warning->names.count - end);
}

static void pass_on(const struct warning *warning, caveat_fn *fn, void *context)
{
	struct bytes text = {}, *out = &text;

	if (warning->all_alike)
		print_names(out, warning, 0);
	else
		text_add(out, "%s", warning->names.items[0]);
	text_add(out, ": %s", warning->text);
	if (!warning->all_alike && warning->names.count > 1) {
		text_add(out, "%s", ". Likewise ");
		print_names(out, warning, 1);
	}
	fn((char *)text.items, context);
	release(text.items);
}

static int compare_reals(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/* TI's own tables disagree on some clocks, and the windows show the truth. */
static void check_clock(const struct bus_input *input,
			const struct audience *audience)
{
	const struct cst_probe_info *info = &audience->probe->info;
	struct bus_totals totals = audience->probe->totals;
	double hz, ratio;

	if (totals.nr_spacings < MIN_SPACINGS || !input->ticks_per_s ||
	    !info->window_cycles ||
	    (input->polled &&
	     (audience->probe->progress.missed || !info->clock_hz)))
		return;
	sort(totals.spacings, totals.nr_spacings, sizeof(double), compare_reals);
	hz = info->window_cycles / totals.spacings[totals.nr_spacings / 2];
	ratio = hz / (double)info->clock_hz;
	if (!info->clock_hz)
		warn(audience,
		     "the spacing of its windows suggests a clock of %.0f MHz",
		     hz / 1e6);
	else if (fmax(ratio, 1 / ratio) >
		 (input->polled ? SPACING_TOLERANCE : 1.05))
		warn(audience,
		     "the spacing of its windows means a clock of %.0f MHz, not %.0f; its rates are wrong until --clock, --window or the board file is corrected",
		     hz / 1e6, (double)info->clock_hz / 1e6);
}

static void warn_of_raw(const struct bus_input *input,
			const struct audience *audience)
{
	static const char *const sections[] = { "throughput", "latency",
						"transaction" };
	uint64_t count = audience->probe->totals.records[CST_BUS_RAW];
	unsigned int measure = audience->probe->info.measure;

	if (input->kind == CST_KIND_CPT1_TRACER)
		warn(audience,
		     "%" PRIu64
		     " messages are shown raw; events need the layout's [new_request], [last_read], [last_write] or [access_status]. %s",
		     count, layout_advice(input->kind));
	else if (measure >= ARRAY_SIZE(sections))
		warn(audience,
		     "%" PRIu64
		     " messages are shown raw, since nothing says what it measured; give --measure or --dcm",
		     count);
	else if (!layout_has(&input->layout, sections[measure], "words"))
		warn(audience,
		     "%" PRIu64
		     " messages are shown raw; naming their fields needs the layout's [%s]. %s",
		     count, sections[measure], layout_advice(input->kind));
	else
		warn(audience,
		     "%" PRIu64
		     " messages are shown raw, since they do not fit the layout's [%s]; if it has no [overflow], they may be where messages were lost",
		     count, sections[measure]);
}

static void warn_of_windows(const struct bus_input *input,
			    const struct audience *audience)
{
	const struct cst_probe_info *info = &audience->probe->info;
	const struct bus_totals *totals = &audience->probe->totals;

	if (audience->probe->changes_only)
		warn(audience,
		     "its clock is unknown, so only windows that differ from the one before are counted, and cst cannot tell their share, their rate or that they are whole; add \"clock\" to the board file, and record again");
	else if (totals->unchecked && info->kind == CST_KIND_TI_DDR)
		warn(audience,
		     "%" PRIu64
		     " windows were read late, and have equal shares of what was counted meanwhile",
		     totals->unchecked);
	else if (totals->unchecked)
		warn(audience,
		     "%" PRIu64
		     " windows were polled too seldom for cst to tell that its registers held whole ones; a longer --window would show it",
		     totals->unchecked);
	if (!audience->probe->changes_only &&
	    (!info->window_cycles || !info->clock_hz))
		warn(audience, "rates need %s",
		     info->window_cycles ? "--clock" :
		     info->clock_hz	 ? "--window" :
					   "--window and --clock");
	if (totals->saturated)
		warn(audience,
		     "in %" PRIu64
		     " windows a count stands at its limit, and may be too low; use a shorter --window",
		     totals->saturated);
	if (totals->sum.type == CST_BUS_LATENCY &&
	    count_is_saturated(CST_BUS_LATENCY, CST_LATENCY_MAX_WAIT,
			       totals->sum.values[CST_LATENCY_MAX_WAIT]))
		warn(audience,
		     "the longest wait stands at the most that a probe counts, and may have been longer");
	check_clock(input, audience);
}

static void warn_of_file(const struct audience *audience)
{
	const struct bus_probe *probe = audience->probe;

	if (probe->totals.uncounted && probe->totals.windows)
		warn(audience,
		     "%" PRIu64
		     " windows have TI's metrics and no counts, so only --rows has them",
		     probe->totals.uncounted);
	if (probe->progress.unread)
		warn(audience,
		     "%" PRIu64
		     " rows are neither counts nor metrics of a window, and cst does not read them",
		     probe->progress.unread);
}

/* Aggregators reuse masters, and a raw dump does not say which one it is of. */
static void warn_of_namesakes(const struct bus_input *input,
			      const struct audience *audience)
{
	vec_for_each(other, &input->probes)
		if (input->buffer == &input->dump && *other != audience->probe &&
		    (*other)->info.id == audience->probe->info.id)
			warn(audience,
			     "%s sends under the same master, so these may be its messages",
			     (*other)->info.name);
}

void bus_caveats(const struct bus_input *input, caveat_fn *fn, void *context)
{
	struct warnings warnings = {};

	vec_for_each(probe, &input->probes) {
		struct audience audience = { &warnings, *probe };

		if ((*probe)->left_out)
			continue;
		if ((*probe)->totals.records[CST_BUS_RAW])
			warn_of_raw(input, &audience);
		if ((*probe)->totals.windows)
			warn_of_windows(input, &audience);
		warn_of_file(&audience);
		if ((*probe)->progress.seen && !input->hints.like)
			warn_of_namesakes(input, &audience);
	}
	vec_for_each(warning, &warnings) {
		pass_on(warning, fn, context);
		release(warning->names.items);
	}
	release(warnings.items);
}

static void note_caveat(const char *text, void *context)
{
	note("%s", text);
}

static int explain_empty(const struct bus_input *input)
{
	const struct bus_probe *first =
		input->probes.count ? input->probes.items[0] : NULL;

	if (!first || !first->expected || input->losses.count)
		return fail("%s holds no message that can be decoded",
			    input->path);
	if (input->kind == CST_KIND_CPT1_TRACER && !first->info.access)
		return fail("%s holds no message: a tracer that is taken as found sends only what other software has set it up for",
			    input->path);
	if (first->info.measure != CST_MEASURE_TRANSACTIONS)
		return fail("%s holds no window: it ended before the first did, or no trigger came",
			    input->path);
	note("no transaction passed the filters; a --range takes the probe's addresses, in which a K3 chip's DDR begins at 0x800000000");
	return 0;
}

int bus_totals_conclude(const struct bus_input *input)
{
	bool seen = false, unlatched = false;

	bus_caveats(input, note_caveat, NULL);
	vec_for_each(probe, &input->probes) {
		if ((*probe)->unlatched && !(*probe)->left_out && !unlatched) {
			note("%s: %s", (*probe)->info.name,
			     loss_meaning(LOSS_UNLATCHED));
			unlatched = true;
		}
		seen |= (*probe)->progress.seen;
	}
	if (unlatched)
		return seen ? 0 : -1;
	return seen ? 0 : explain_empty(input);
}
