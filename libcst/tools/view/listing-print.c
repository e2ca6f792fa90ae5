// SPDX-License-Identifier: MIT
/* An entry as text, or as a line of JSON. */
#include <stdarg.h>
#include <stdio.h>

#include "listing.h"
#include "profile.h"
#include "print.h"

/* Beyond this depth a number stands for the indentation. */
#define MAX_INDENT 40

static const char *const branch_names[] = {
	[BRANCH_NONE] = "",
	[BRANCH_JUMP] = "jump",
	[BRANCH_INDIRECT_JUMP] = "jump",
	[BRANCH_CALL] = "call",
	[BRANCH_RETURN] = "return",
	[BRANCH_EXCEPTION_RETURN] = "eret",
};

static const char *const isa_names[] = { "A64", "A32", "T32", "other" };

/* Returns the line's object, or NULL if it is to be text. */
static json_object *begin(const struct listing *listing,
			  const struct entry *entry, const char *type)
{
	json_object *object;

	if (!listing->json)
		return NULL;
	object = must(json_object_new_object());
	put_text(object, "type", type);
	put_text(object, "source", entry->source ? entry->source->name : NULL);
	put_cpu(object, entry->source ? entry->source->cpu : -1);
	put_number(object, "pid", entry->pid);
	put_number(object, "tid", entry->tid);
	if (entry->coroutine)
		put_number(object, "stack", entry->coroutine + 1);
	if (entry->type != ENTRY_PACKET) {
		put_number(object, "time", entry->element.time);
		put_text(object, "unit", unit_name(listing->flow.clock.unit));
	}
	return object;
}

static void end(json_object *object)
{
	if (object)
		print_json(object, true);
	else
		putchar('\n');
}

static void put_place(struct listing *listing, json_object *object,
		      const char *key, uint64_t address)
{
	uint64_t offset;
	const struct symbol *symbol =
		view_symbol(&listing->seen, address, &offset);

	if (object) {
		object = key ? put_object(object, key) : object;
		put_address(object, "address", address);
		put_text(object, "function",
			 symbol ? symbol_label(symbol) : NULL);
		put_number(object, "offset", offset);
		return;
	}
	fputs(symbol ? symbol_label(symbol) : "[unknown]", stdout);
	if (offset)
		printf("+%#" PRIx64, offset);
}

static void print_titles(enum time_unit unit)
{
	static const char *const titles[][2] = {
		[UNIT_INSTRUCTIONS] = { "start-instr", "instr" },
		[UNIT_TICKS] = { "start-ticks", "ticks" },
		[UNIT_NS] = { "start", "elapsed" },
	};

	printf("%13s %9s  call\n", titles[unit][0], titles[unit][1]);
}

/* Whose trace follows, each time that this changes. */
static void print_heading(struct listing *listing, const struct entry *entry)
{
	const struct source *source = entry->source;

	if (listing->json || !source || entry->type == ENTRY_LEAVE ||
	    (source == listing->heading.source &&
	     entry->tid == listing->heading.tid &&
	     entry->coroutine == listing->heading.coroutine))
		return;
	if (listing->view == VIEW_CALLS && !listing->heading.source)
		print_titles(listing->flow.clock.unit);
	listing->heading = *entry;
	printf("== %s", source->name);
	if (source->cpu >= 0)
		printf(", CPU %d", source->cpu);
	if (entry->tid)
		printf(", process %u, thread %u", entry->pid, entry->tid);
	if (entry->coroutine)
		printf(", stack %zu", entry->coroutine + 1);
	putchar('\n');
}

static void print_range(struct listing *listing, const struct entry *entry)
{
	json_object *object = begin(listing, entry, "range");
	const struct element *range = &entry->element;

	if (!object)
		printf("%16" PRIx64 " %5" PRIu64 "  %-6s  ", range->address,
		       range->number, branch_names[range->branch]);
	put_place(listing, object, NULL, range->address);
	if (object) {
		put_address(object, "end", range->end);
		put_number(object, "instructions", range->number);
		put_text(object, "branch",
			 range->branch ? branch_names[range->branch] : NULL);
	}
	end(object);
}

static void print_instruction(struct listing *listing,
			      const struct entry *entry, uint64_t address,
			      const struct place *place, const char *text)
{
	struct position at = debug_line(listing->flow.capture, place->image,
					place->address, NULL);
	json_object *object = begin(listing, entry, "instruction");

	if (!object)
		printf("%16" PRIx64 "  %-32s  ", address, text);
	put_place(listing, object, NULL, address);
	if (object) {
		put_text(object, "text", text);
		put_text(object, "file", at.file);
		put_number(object, "line", at.file ? at.line : 0);
	} else if (at.file) {
		printf("  %s:%u", basename(at.file), at.line);
	}
	end(object);
}

static void print_instructions(struct listing *listing,
			       const struct entry *entry, uint64_t skipped)
{
	uint64_t i, address = entry->element.address;
	char text[DISASM_TEXT_BYTES];
	struct place place;
	unsigned int bytes;

	listing->disasm = listing->disasm ?: disasm_new(listing->flow.capture);
	for (i = 0; i < entry->element.number &&
		    view_locate(&listing->seen, address, &place);
	     i++) {
		bytes = disassemble(listing->disasm, entry->element.isa, &place,
				    address, text);
		if (i >= skipped)
			print_instruction(listing, entry, address, &place, text);
		address += bytes;
	}
}

static void print_line(struct listing *listing, const struct entry *entry)
{
	const struct capture *capture = listing->flow.capture;
	struct source_place place = source_place_at(capture, &listing->seen,
						    entry->element.address,
						    NULL);
	json_object *object = begin(listing, entry, "line");

	if (object)
		put_address(object, "address", entry->element.address);
	source_place_show(object, &listing->texts, capture, &place);
	end(object);
}

static void print_branch(struct listing *listing, const struct entry *entry)
{
	json_object *object = begin(listing, entry, "branch");
	const struct element *branch = &entry->element;

	if (object)
		put_text(object, "branch", branch_names[branch->branch]);
	else
		printf("%u %" PRIx64 " %" PRIx64 " %s ", entry->tid,
		       branch->last, branch->address,
		       branch_names[branch->branch]);
	put_place(listing, object, "from", branch->last);
	if (!object)
		fputs(" -> ", stdout);
	put_place(listing, object, "to", branch->address);
	end(object);
}

static char *elapsed_text(const struct listing *listing,
			  const struct took *took, char text[TIME_TEXT_BYTES])
{
	enum time_unit unit = listing->flow.clock.unit;

	if (unit == UNIT_INSTRUCTIONS)
		return time_text(unit, took->cost.instructions, 0, text);
	return time_text(unit, cost_elapsed(&took->cost), took->resolution,
			 text);
}

static void indent(const struct listing *listing, const struct entry *entry)
{
	char start[TIME_TEXT_BYTES], elapsed[TIME_TEXT_BYTES] = "";

	if (listing->flow.clock.unit == UNIT_NS)
		snprintf(start, sizeof(start), "%.4f ms",
			 (double)entry->element.time / 1e6);
	else
		time_text(listing->flow.clock.unit, entry->element.time, 0,
			  start);
	if (entry->took.is_known)
		elapsed_text(listing, &entry->took, elapsed);
	printf("%13s %9s  %*s", start, elapsed,
	       2 * (int)MIN(entry->depth, MAX_INDENT), "");
	if (entry->depth > MAX_INDENT)
		printf("[%zu] ", entry->depth);
}

static void print_off_cpu(const struct listing *listing, const struct took *took)
{
	char text[TIME_TEXT_BYTES];

	if (!listing->flow.knows_off || !took->cost.off)
		return;
	printf(" (%s off the CPU",
	       time_text(UNIT_NS, took->cost.off, took->resolution, text));
	if (took->cost.held)
		printf(", of which cst held it for %s",
		       time_text(UNIT_NS, took->cost.held, took->resolution,
				 text));
	putchar(')');
}

static void put_took(const struct listing *listing, json_object *object,
		     const struct took *took)
{
	waits_to_json(object, &listing->flow, &took->cost);
	if (listing->flow.clock.unit != UNIT_INSTRUCTIONS)
		put_number(object, "resolution", took->resolution);
}

static void put_call(const struct listing *listing, const struct entry *entry)
{
	json_object *object =
		begin(listing, entry,
		      entry->type == ENTRY_ENTER ? "enter" : "leave");

	put_text(object, "function", symbol_label(entry->function));
	put_number(object, "depth", entry->depth);
	if (entry->function->inlined)
		put_bool(object, "inlined", true);
	if (entry->type == ENTRY_LEAVE) {
		put_bool(object, "finished", entry->took.finished);
		put_number(object, "total_instructions",
			   entry->took.cost.instructions);
		put_number(object, "total_time", entry->took.cost.time);
		put_took(listing, object, &entry->took);
	} else {
		put_bool(object, "called", entry->called);
		put_bool(object, "by_jump", entry->by_jump);
		if (entry->element.address)
			put_address(object, "return_address",
				    entry->element.address);
	}
	end(object);
}

static void print_call(const struct listing *listing, const struct entry *entry)
{
	if (listing->json) {
		put_call(listing, entry);
		return;
	}
	indent(listing, entry);
	printf("%s%s%s%s\n", symbol_label(entry->function),
	       entry->function->inlined ? " (inlined)" : "",
	       entry->called ? "" : " (under way)",
	       entry->took.finished ? "" : " (end not seen)");
}

static void print_packet(const struct listing *listing,
			 const struct entry *entry)
{
	json_object *object = begin(listing, entry, "packet");

	if (object) {
		put_number(object, "trace_id", entry->trace_id);
		put_number(object, "offset", entry->element.offset);
		put_text(object, "text", entry->text);
	} else {
		printf("0x%02x %8zu  %s", entry->trace_id,
		       entry->element.offset, entry->text);
	}
	end(object);
}

/* What is no instruction: as text it is @fmt, and in JSON it has a @type. */
PRINTF(4)
static json_object *remark(const struct listing *listing,
			   const struct entry *entry, const char *type,
			   const char *fmt, ...)
{
	va_list args;

	if (listing->json)
		return begin(listing, entry, type);
	if (listing->view == VIEW_CALLS)
		indent(listing, entry);
	fputs("-- ", stdout);
	va_start(args, fmt);
	vprintf(fmt, args);
	va_end(args);
	return NULL;
}

static void print_context(const struct listing *listing,
			  const struct entry *entry)
{
	const struct element *context = &entry->element;
	json_object *object =
		remark(listing, entry, "context", "%s", context->security);

	if (object)
		put_text(object, "security", context->security);
	if (context->level >= 0 && object)
		put_number(object, "exception_level", context->level);
	else if (context->level >= 0)
		printf(", EL%d", context->level);
	if (context->has_id && object)
		put_number(object, "context_id", context->number);
	else if (context->has_id)
		printf(", context ID %" PRIu64, context->number);
	end(object);
}

static void print_data(const struct listing *listing, const struct entry *entry)
{
	const struct element *data = &entry->element;
	json_object *object;

	if (data->type == ELEMENT_HARDWARE)
		object = remark(listing, entry, "hardware",
				"%s, unit %u: 0x%" PRIx64, data->text,
				data->channel, data->number);
	else
		object = remark(listing, entry, "marker",
				"marker 0x%" PRIx64 " (master %u, channel %u)",
				data->number, data->master, data->channel);
	if (object) {
		if (data->type == ELEMENT_HARDWARE)
			put_text(object, "text", data->text);
		else
			put_number(object, "master", data->master);
		put_number(object, "channel", data->channel);
		put_address(object, "value", data->number);
	}
	end(object);
}

static void print_number(const struct listing *listing,
			 const struct entry *entry, const char *type,
			 const char *key)
{
	json_object *object = remark(listing, entry, type, "%s %" PRIu64, type,
				     entry->element.number);

	if (object)
		put_number(object, key, entry->element.number);
	else if (entry->element.type == ELEMENT_TIMESTAMP &&
		 listing->flow.clock.unit == UNIT_NS)
		printf(" (%.4f ms)", (double)entry->element.time / 1e6);
	end(object);
}

static void print_exception(const struct listing *listing,
			    const struct entry *entry)
{
	const char *name = exception_name(entry->source, entry->element.number);
	uint64_t number = entry->element.number;
	char text[TIME_TEXT_BYTES];
	json_object *object =
		exception_is_system_call(entry->source, number) ?
			remark(listing, entry, "exception", "system call") :
			remark(listing, entry, "exception",
			       "exception %" PRIu64, number);

	if (object) {
		put_number(object, "number", number);
		if (name)
			put_text(object, "name", name);
		if (entry->took.is_known)
			put_took(listing, object, &entry->took);
		end(object);
		return;
	}
	if (name && !exception_is_system_call(entry->source, number))
		printf(" (%s)", name);
	if (entry->took.is_known && listing->view != VIEW_CALLS)
		printf(", %s%s", elapsed_text(listing, &entry->took, text),
		       listing->flow.clock.unit == UNIT_TICKS ? " ticks" : "");
	print_off_cpu(listing, &entry->took);
	end(object);
}

static void print_element(struct listing *listing, const struct entry *entry,
			  uint64_t skipped)
{
	const struct element *element = &entry->element;
	json_object *object;

	switch (element->type) {
	case ELEMENT_RANGE:
		if (listing->view == VIEW_INSTRUCTIONS)
			print_instructions(listing, entry, skipped);
		else
			print_range(listing, entry);
		break;
	case ELEMENT_EXCEPTION:
		print_exception(listing, entry);
		break;
	case ELEMENT_EXCEPTION_RETURN:
		end(remark(listing, entry, "exception_return",
			   "return from exception"));
		break;
	case ELEMENT_NO_CODE:
		object = remark(listing, entry, "no_image",
				"no image for %#" PRIx64, element->address);
		if (object)
			put_address(object, "address", element->address);
		end(object);
		break;
	case ELEMENT_TIMESTAMP:
		print_number(listing, entry, "timestamp", "ticks");
		break;
	case ELEMENT_CYCLES:
		print_number(listing, entry, "cycles", "cycles");
		break;
	case ELEMENT_CONTEXT:
		print_context(listing, entry);
		break;
	default:
		print_data(listing, entry);
	}
}

static void print_change(const struct listing *listing,
			 const struct entry *entry)
{
	const char *isa = isa_names[entry->element.isa];
	json_object *object;

	if (entry->type == ENTRY_ISA)
		object = remark(listing, entry, "isa", "instruction set %s",
				isa);
	else
		object = remark(listing, entry, "gap", "%s",
				gap_text(entry->gap));
	if (object && entry->type == ENTRY_ISA)
		put_text(object, "isa", isa);
	else if (object)
		put_text(object, "cause", gap_name(entry->gap));
	else if (entry->type == ENTRY_GAP && entry->tid)
		printf(" (thread %u)", entry->tid);
	end(object);
}

void listing_print(struct listing *listing, const struct entry *entry,
		   uint64_t skipped)
{
	struct view *view = &listing->seen;

	if (!scope_equals(&view->scope, &entry->scope))
		*view = (struct view){ entry->scope };
	print_heading(listing, entry);
	if (entry->type == ENTRY_ELEMENT)
		print_element(listing, entry, skipped);
	else if (entry->type == ENTRY_PACKET)
		print_packet(listing, entry);
	else if (entry->type == ENTRY_LINE)
		print_line(listing, entry);
	else if (entry->type == ENTRY_BRANCH)
		print_branch(listing, entry);
	else if (entry->type == ENTRY_ENTER || entry->type == ENTRY_LEAVE)
		print_call(listing, entry);
	else
		print_change(listing, entry);
}
