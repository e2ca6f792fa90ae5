// SPDX-License-Identifier: MIT
/*
 * Reading the ID registers at a board file's addresses, before the driver writes to any.
 *
 * A wrong address, or a component whose clock is off, can hang the board. So the first
 * time that this machine reads an address, that is noted in the journal of the scans.
 */
#include <sched.h>
#include <stdio.h>

#include "board.h"
#include "dt.h"
#include "scan.h"
#include "topology.h"
#include "board-apply.h"

/* Like the journal, it has an address a line: those that have answered. */
#define ANSWERED_PATH "/var/lib/cst/answered"

struct survey {
	struct board *board;
	unsigned int flags;
	struct cst_error *err;
	/* Without a disk to write to, the IDs are still checked. */
	bool durable;
	struct journal journal;
	struct journal answered;
	/* By component: an online CPU's trace unit, or fed by one. */
	bool on_route[CST_MAX_COMPONENTS];
	bool left_out[CST_MAX_COMPONENTS];
};

static void find_routes(struct survey *survey)
{
	const struct cst_component_desc *comp;
	unsigned int i;

	topology_for_each(comp, i, survey->board->topo) {
		if (comp->cpu < 0 || !pin_to_cpu(comp->cpu))
			continue;
		survey->on_route[i] = true;
		topology_mark_downstream(survey->board->topo, i,
					 survey->on_route);
	}
}

static bool is_wired_to_route(const struct survey *survey, unsigned int index)
{
	const struct cst_topology *topo = survey->board->topo;
	const struct cst_property_desc *wire;
	unsigned int i;

	for (i = 0; (wire = cst_topology_property(topo, i)); i++)
		if (wire->component == index && property_is_wire(wire) &&
		    survey->on_route[cst_topology_find(topo, wire->node)])
			return true;
	return false;
}

/* What a recording of CPUs may touch. Bus probes can be off, and wait until asked for. */
static bool is_surveyed(const struct survey *survey, unsigned int index)
{
	const struct cst_component_desc *comp =
		cst_topology_component(survey->board->topo, index);

	if (!survey->board->parts.items[index].in_file ||
	    kind_is(comp->kind, ROLE_STATIC | ROLE_UNSUPPORTED))
		return false;
	return survey->on_route[index] || comp->kind == CST_KIND_TSGEN ||
	       comp->kind == CST_KIND_STM || is_wired_to_route(survey, index);
}

static unsigned int list_supplies(const struct cst_topology *topo,
				  unsigned int index,
				  struct cst_property_desc *supplies)
{
	const struct cst_property_desc *property;
	unsigned int i, count = 0;

	for (i = 0; (property = cst_topology_property(topo, i)); i++) {
		if (property->component != index || count == CST_MAX_SUPPLIES ||
		    (property->key != CST_PROPERTY_POWER_TISCI &&
		     property->key != CST_PROPERTY_POWER_CLOCK))
			continue;
		supplies[count] = *property;
		supplies[count++].component = 0;
	}
	return count;
}

static bool kinds_agree(enum cst_kind described, enum cst_kind found)
{
	return described == found ||
	       (described == CST_KIND_TMC &&
		(found == CST_KIND_TMC_ETB || found == CST_KIND_TMC_ETF ||
		 found == CST_KIND_TMC_ETR));
}

/* Returns what is wrong, for the caller to free; or NULL. */
static char *find_mismatch(const struct cst_component_desc *comp,
			   const struct cst_identify_args *id, uint32_t *cause)
{
	enum cst_kind found = kind_identified(id);
	int cpu = comp->cpu < 0 ? -1 : cpu_identified(id);

	*cause = id->pidr ? CST_CAUSE_IDENTITY : CST_CAUSE_ABSENT;
	/* Some chips have trace units for only some of their cores. */
	if (!id->pidr && comp->cpu >= 0)
		return NULL;
	if (!id->pidr)
		return format(
			"no CoreSight component answers at %#llx (component ID %#010x): the address is wrong or its clock is off",
			id->address, id->cidr);
	if (!kinds_agree(comp->kind, found))
		return format(
			"described as kind %s, but the ID registers at %#llx are those of kind %s (DEVTYPE %#04x)",
			kind_name(comp->kind), id->address, kind_name(found),
			id->devtype);
	if (cpu >= 0 && cpu != comp->cpu)
		return format(
			"described as the trace unit of CPU %d, but it says that it is CPU %d's",
			comp->cpu, cpu);
	return NULL;
}

/* The driver checks the rest again before it uses them, and goes round what has failed. */
static int judge(struct survey *survey, unsigned int index,
		 const struct cst_identify_args *id)
{
	const struct cst_component_desc *comp =
		cst_topology_component(survey->board->topo, index);
	struct cst_error *err = survey->err;
	uint32_t cause;
	char *message;

	if (!survey->on_route[index] || (survey->flags & CST_TOPOLOGY_PARTIAL))
		return 0;
	message = find_mismatch(comp, id, &cause);
	if (!message)
		return 0;
	err->cause = cause;
	memcpy(err->component, comp->name, sizeof(err->component));
	snprintf(err->message, sizeof(err->message), "%s", message);
	free(message);
	return -1;
}

/* If one that a recording needs has hung the board, the next is likely to as well. */
static int explain_hang(struct survey *survey, unsigned int index)
{
	const struct cst_component_desc *comp =
		cst_topology_component(survey->board->topo, index);

	part_note(survey->board, index,
		  "the board went down when cst read %s, at %#llx: the address is wrong, its clock or power is off, or secure firmware guards it",
		  comp->name, comp->address);
	if (survey->on_route[index] && !(survey->flags & CST_TOPOLOGY_PARTIAL))
		return fail("mend that, or correct a copy of the board file; to try again, take the address out of %s",
			    survey->journal.path);
	note("%s is left out; to try again, take the address out of %s",
	     comp->name, survey->journal.path);
	survey->left_out[index] = true;
	return 0;
}

static int visit(struct survey *survey, unsigned int index)
{
	const struct cst_component_desc *comp =
		cst_topology_component(survey->board->topo, index);
	struct cst_property_desc supplies[CST_MAX_SUPPLIES];
	struct cst_identify_args id = {
		.header.flags = survey->flags & CST_TOPOLOGY_TAKE_OVER,
		.address = comp->address,
		.supplies = { (uintptr_t)supplies,
			      list_supplies(survey->board->topo, index, supplies),
			      sizeof(*supplies) },
	};
	bool first = survey->durable &&
		     !journal_has(&survey->answered, comp->address);
	int ret;

	/* On the HiKey960, another core's read of a trace unit has given a bus error. */
	if (comp->cpu >= 0)
		pin_to_cpu(comp->cpu);
	ret = journal_identify(first ? &survey->journal : NULL, &id, NULL);
	/* If the driver would not read it, it refuses the topology too, and says why. */
	if (ret)
		return MIN(ret, 0);
	if (first && id.pidr && journal_add(&survey->answered, comp->address))
		return -1;
	return judge(survey, index, &id);
}

static int visit_all(struct survey *survey)
{
	const struct cst_component_desc *comp;
	unsigned int i;

	topology_for_each(comp, i, survey->board->topo)
		if (is_surveyed(survey, i) &&
		    journal_has(&survey->journal, comp->address) &&
		    explain_hang(survey, i))
			return -1;
	topology_for_each(comp, i, survey->board->topo)
		if (is_surveyed(survey, i) && !survey->left_out[i] &&
		    visit(survey, i))
			return -1;
	return board_leave_out(survey->board, survey->left_out);
}

static bool has_work(const struct survey *survey)
{
	unsigned int i;

	for (i = 0; i < survey->board->parts.count; i++)
		if (is_surveyed(survey, i))
			return true;
	return false;
}

static int survey_with_journals(struct survey *survey)
{
	int ret = journal_open(&survey->journal, DEFAULT_JOURNAL);

	if (!ret)
		ret = journal_open(&survey->answered, ANSWERED_PATH);
	survey->durable = !ret;
	if (ret > 0)
		note("if the board hangs now, the next run will not know at which address");
	if (ret >= 0)
		ret = visit_all(survey);
	journal_close(&survey->answered);
	journal_close(&survey->journal);
	return ret;
}

int board_survey(struct board *board, unsigned int flags, struct cst_error *err)
{
	struct survey survey = { board, flags, err, .answered.fd = -1 };
	cpu_set_t allowed;
	int ret = 0;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	find_routes(&survey);
	if (has_work(&survey))
		ret = survey_with_journals(&survey);
	sched_setaffinity(0, sizeof(allowed), &allowed);
	return ret;
}
