// SPDX-License-Identifier: MIT
/* What users can do on this board, and why they cannot do the rest. */
#include "doctor.h"
#include "layout-file.h"
#include "topology.h"

#define FAULTY "see the faults below"

static bool works(const struct doctor *doctor, enum cst_kind kind)
{
	vec_for_each(verdict, &doctor->verdicts)
		if (verdict->source->kind == kind && verdict->works)
			return true;
	return false;
}

static bool was_tried(const struct doctor *doctor, enum cst_kind kind)
{
	vec_for_each(verdict, &doctor->verdicts)
		if (verdict->source->kind == kind)
			return true;
	return false;
}

/* NULL if a source of that kind works. */
static const char *obstacle(const struct doctor *doctor, enum cst_kind kind,
			    const char *absent)
{
	return works(doctor, kind)     ? NULL :
	       was_tried(doctor, kind) ? FAULTY :
					 absent;
}

static void add(struct doctor *doctor, const char *name, const char *what,
		const char *why_not)
{
	*vec_push(&doctor->abilities) =
		(struct ability){ name, what,
				  why_not ? copy_text(why_not) : NULL };
}

static void add_tracing(struct doctor *doctor)
{
	enum cst_kind kind = was_tried(doctor, CST_KIND_ETM3) ? CST_KIND_ETM3 :
								CST_KIND_ETM4;

	add(doctor, "instructions", "trace instructions",
	    obstacle(doctor, kind,
		     "the topology has no trace unit of a CPU that is online"));
	add(doctor, "markers", "record markers",
	    obstacle(doctor, CST_KIND_STM,
		     "the topology has no STM with stimulus ports"));
}

static bool can_name_transactions(void)
{
	struct board *board = board_of_machine();
	struct layout layout;
	bool can = !layout_load(&layout, CST_KIND_CPT2_PROBE, NULL, NULL) &&
		   !layout_add_learnt(&layout, board) &&
		   layout_has(&layout, "transaction", "words");

	layout_release(&layout);
	board_free(board);
	return can;
}

static void add_buses(struct doctor *doctor)
{
	enum cst_kind kind = topology_has(doctor->topo, CST_KIND_CPT1_TRACER) ?
				     CST_KIND_CPT1_TRACER :
				     CST_KIND_CPT2_PROBE;
	const char *why_not = obstacle(
		doctor, kind,
		topology_has(doctor->topo, kind) ?
			"no board file names the probes that are safe to try" :
			"the topology has no CP Tracer");
	char *no_setup = format("a tracer cannot be set up without a layout. %s",
				layout_advice(kind));

	if (!why_not && doctor->only_as_found) {
		add(doctor, "as-found",
		    "read tracers that other software has set up", NULL);
		why_not = no_setup;
	}
	add(doctor, "ddr", "measure DDR throughput",
	    works(doctor, CST_KIND_TI_DDR) ?
		    NULL :
	    why_not && topology_has(doctor->topo, CST_KIND_TI_DDR) ?
		    obstacle(doctor, CST_KIND_TI_DDR,
			     "the topology lacks the controller's \"burst\"") :
		    why_not);
	add(doctor, "statistics", "measure waits, and each initiator", why_not);
	if (kind == CST_KIND_CPT2_PROBE && !why_not && !can_name_transactions())
		why_not = "run \"cst bus learn\" first";
	add(doctor, "transactions", "list transactions", why_not);
	free(no_setup);
}

void doctor_list_abilities(struct doctor *doctor)
{
	add_tracing(doctor);
	add_buses(doctor);
}
