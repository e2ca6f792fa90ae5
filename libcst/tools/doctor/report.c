// SPDX-License-Identifier: MIT
/* What the doctor found: for the user, for a script, and for a bug report. */
#include <netinet/in.h>
#include <resolv.h>
#include <sys/utsname.h>

#include "doctor.h"
#include "output.h"
#include "topology.h"

#define MAX_FACT_BYTES 4096

static const char *const steps[] = { "module", "privilege", "description" };

static void print_finding(FILE *out, const char *prefix,
			  const struct finding *finding)
{
	fprintf(out, "%s%s (%s): ", prefix, finding->fault ? "Fault" : "Remark",
		finding->check);
	vec_for_each(name, &finding->components)
		fprintf(out, "%s%s", *name,
			name == vec_last(&finding->components) ? ": " : ", ");
	fprintf(out, "%s.\n", finding->message);
	if (finding->advice)
		fprintf(out, "%s  What to do: %s.\n", prefix, finding->advice);
}

static void print_verdict(const struct verdict *verdict)
{
	const struct cst_component_desc *source = verdict->source;
	char *label = source->cpu < 0 ?
			      copy_text(source->name) :
			      format("%s (CPU %d)", source->name, source->cpu);

	printf("%-28s", label);
	free(label);
	if (!verdict->works && *verdict->culprit &&
	    strcmp(verdict->culprit, source->name) != 0)
		printf("cannot be traced, because of %s\n", verdict->culprit);
	else if (!verdict->works)
		puts("cannot be traced");
	else if (source->kind == CST_KIND_TI_DDR)
		puts("works: its counters can be polled");
	else if (source->cpu >= 0)
		printf("works: %" PRIu64 " instructions came through %s\n",
		       verdict->instructions, verdict->sink);
	else
		printf("works: %" PRIu64 " bytes came through %s\n",
		       verdict->bytes, verdict->sink);
}

/* Those that fail for one reason share it. */
static void print_abilities(const struct doctor *doctor)
{
	const struct ability *last =
		doctor->abilities.count ? vec_last(&doctor->abilities) : NULL;

	vec_for_each(ability, &doctor->abilities) {
		printf("%-8s%s\n", ability->why_not ? "cannot" : "can",
		       ability->what);
		if (ability->why_not &&
		    (ability == last ||
		     strcmp(ability->why_not, ability[1].why_not ?: "") != 0))
			printf("%-10s(%s)\n", "", ability->why_not);
	}
	if (last)
		putchar('\n');
}

void doctor_print(const struct doctor *doctor)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(steps) && i <= doctor->steps_passed; i++) {
		printf("%-28s%s", steps[i],
		       i < doctor->steps_passed ? "works" : "fails");
		if (i == ARRAY_SIZE(steps) - 1 && doctor->topo)
			printf(": %s", doctor->title ?: "the current topology");
		putchar('\n');
	}
	vec_for_each(verdict, &doctor->verdicts)
		print_verdict(verdict);
	if (doctor->probe_bytes || doctor->controller_bytes)
		printf("%-28sprobes %" PRIu64 " bytes, controller %" PRIu64 "\n",
		       "the same DDR writes", doctor->probe_bytes,
		       doctor->controller_bytes);
	putchar('\n');
	print_abilities(doctor);
	vec_for_each(finding, &doctor->findings)
		print_finding(stdout, "", finding);
	if (!doctor_found_fault(doctor))
		puts("No fault: power, locks, claims, authentication and routes are in order.");
}

void doctor_note_faults(const struct doctor *doctor)
{
	vec_for_each(finding, &doctor->findings)
		if (finding->fault)
			print_finding(stderr, "cst: ", finding);
}

static void put_finding(json_object *object, const struct finding *finding)
{
	json_object *components = put_array(object, "components");

	vec_for_each(name, &finding->components)
		append_text(components, *name);
	put_text(object, "check", finding->check);
	put_text(object, "message", finding->message);
	put_text(object, "advice", finding->advice);
}

json_object *doctor_to_json(const struct doctor *doctor)
{
	json_object *object, *root = must(json_object_new_object());
	json_object *sources = put_array(root, "sources");
	json_object *abilities = put_object(root, "abilities");
	json_object *faults = put_array(root, "faults"),
		    *remarks = put_array(root, "remarks");

	vec_for_each(verdict, &doctor->verdicts) {
		object = append_object(sources);
		put_text(object, "name", verdict->source->name);
		put_cpu(object, verdict->source->cpu);
		put_bool(object, "works", verdict->works);
		put_text(object, "sink", *verdict->sink ? verdict->sink : NULL);
		put_number(object, "bytes", verdict->bytes);
		put_number(object, "instructions", verdict->instructions);
	}
	vec_for_each(ability, &doctor->abilities) {
		object = put_object(abilities, ability->name);
		put_bool(object, "can", !ability->why_not);
		put_text(object, "why_not", ability->why_not);
	}
	if (doctor->probe_bytes || doctor->controller_bytes) {
		object = put_object(root, "witness");
		put_number(object, "probe_bytes", doctor->probe_bytes);
		put_number(object, "controller_bytes", doctor->controller_bytes);
	}
	vec_for_each(finding, &doctor->findings)
		put_finding(append_object(finding->fault ? faults : remarks),
			    finding);
	return root;
}

/* A device tree's lists have NULs between their strings. */
static void put_file(json_object *object, const char *key, const char *path)
{
	struct bytes text = {};

	read_file(path, MAX_FACT_BYTES, &text);
	vec_for_each(byte, &text)
		*byte = *byte ?: ' ';
	vec_push(&text);
	put_text(object, key, text.count > 1 ? trim((char *)text.items) : NULL);
	free(text.items);
}

static void put_versions(json_object *object)
{
	struct utsname names;

	uname(&names);
	put_text(object, "cst", CST_VERSION);
	put_file(object, "module", "/sys/module/cst/version");
	put_text(object, "kernel", names.release);
	put_text(object, "architecture", names.machine);
	put_file(object, "model", "/sys/firmware/devicetree/base/model");
	put_file(object, "compatible",
		 "/sys/firmware/devicetree/base/compatible");
	put_file(object, "online_cpus", "/sys/devices/system/cpu/online");
	put_file(object, "lockdown", "/sys/kernel/security/lockdown");
}

static void put_capture(json_object *root, const struct bytes *capture)
{
	size_t room = capture->count / 3 * 4 + 5;
	char *text = must(malloc(room));

	b64_ntop(capture->items, capture->count, text, room);
	put_text(root, "capture", capture->count ? text : NULL);
	free(text);
}

int doctor_write_bundle(const struct doctor *doctor, const char *path)
{
	struct output output;
	json_object *root;

	if (output_open(&output, path))
		return -1;
	root = doctor_to_json(doctor);
	put_versions(put_object(root, "versions"));
	put_root(root, "topology",
		 doctor->topo ? topology_to_json(doctor->topo) : NULL);
	put_root(root, "registers", json_object_get(doctor->registers));
	put_capture(root, &doctor->capture);
	fprintf(output.file, "%s\n",
		json_whole_text(root, JSON_C_TO_STRING_PRETTY |
					      JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(root);
	return output_close(&output) ?: outputs_commit();
}
