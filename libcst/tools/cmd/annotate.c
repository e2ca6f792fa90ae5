// SPDX-License-Identifier: MIT
#include "commands.h"
#include "disasm.h"
#include "insn.h"
#include "open.h"
#include "partial.h"
#include "print.h"
#include "reading.h"
#include "source-lines.h"
#include "tally.h"

struct annotation {
	struct tally tally;
	struct flow flow;
	struct texts texts;
	struct disasm *disasm;
	/* NULL for text. */
	json_object *functions;
	/* Of the function in hand, once it has an instruction that is shown. */
	json_object *instructions;
	bool has_begun;
	struct source_place last;
};

static bool is_named(struct annotation *annotation,
		     const struct symbol *function)
{
	return flow_naming(&annotation->flow, function) & NAMING_SELECTED;
}

static bool is_in_named_copy(struct annotation *annotation,
			     const struct inlined *inlined)
{
	while (inlined && !is_named(annotation, inlined->function))
		inlined = inlined->parent;
	return inlined;
}

static void begin_function(struct annotation *annotation,
			   const struct symbol *function)
{
	json_object *object;

	annotation->has_begun = true;
	annotation->last = (struct source_place){};
	if (!annotation->functions) {
		printf("\n%s%s  %s\n%12s %7s %10s  %s\n",
		       is_named(annotation, function) ? "" : "inlined in ",
		       symbol_label(function), function->image->unnamed.name,
		       "count", "taken", "address", "instruction");
		return;
	}
	object = append_object(annotation->functions);
	put_text(object, "name", symbol_label(function));
	put_text(object, "image", function->image->path);
	annotation->instructions = put_array(object, "instructions");
}

/* The calls by which the compiler put it here, the innermost first. */
static void put_inlined_at(json_object *array, const struct capture *capture,
			   const struct symbol *host, uint64_t address)
{
	const struct inlined *inlined =
		debug_inlined(capture, host->image, address);

	for (; inlined; inlined = inlined->parent)
		source_place_put(append_object(array),
				 &(struct source_place){
					 inlined->parent ?
						 inlined->parent->function :
						 host,
					 host, inlined->call });
}

static void put_instruction(struct annotation *annotation,
			    const struct source_place *source,
			    struct level level, bool conditional,
			    const char *text)
{
	json_object *object = append_object(annotation->instructions);

	put_address(object, "address", level.address);
	put_text(object, "instruction", text);
	put_number(object, "count", level.times);
	if (conditional)
		put_number(object, "taken", level.taken);
	source_place_show(object, &annotation->texts, annotation->flow.capture,
			  source);
	put_inlined_at(put_array(object, "inlined_at"),
		       annotation->flow.capture, source->host, level.address);
}

/* A share is rounded towards the middle, so that 0 means never and 100 always. */
static void print_instruction(struct annotation *annotation,
			      const struct source_place *source,
			      struct level level, bool conditional,
			      const char *text)
{
	double share = 100.0 * (double)level.taken / (double)(level.times ?: 1);

	if (source->at.file && !source_place_equals(source, &annotation->last)) {
		source_place_show(NULL, &annotation->texts,
				  annotation->flow.capture, source);
		putchar('\n');
	}
	annotation->last = *source;
	printf("%12" PRIu64 " ", level.times);
	if (level.taken && level.taken < level.times)
		share = MIN(MAX(share, 0.1), 99.9);
	if (conditional && level.times)
		printf("%6.1f%% ", share);
	else
		printf("%7s ", "");
	printf("%10" PRIx64 "  %s\n", level.address, text);
}

static void show_function(struct annotation *annotation,
			  struct image_tally *tally,
			  const struct symbol *function)
{
	struct walk walk = { function->image, function->address,
			     function->thumb };
	enum isa isa = function->thumb		? ISA_T32 :
		       function->image->aarch32 ? ISA_A32 :
						  ISA_A64;
	const struct capture *capture = tally->capture;
	char text[DISASM_TEXT_BYTES];
	const struct inlined *inlined;
	const struct segment *segment;
	struct source_place source;
	uint64_t address, into;
	bool conditional;

	annotation->has_begun = false;
	while (walk.address - function->address < function->bytes &&
	       (segment = image_segment_at(walk.image, walk.address))) {
		address = walk.address;
		conditional = walk_next(&walk).conditional;
		inlined = debug_inlined(capture, walk.image, address);
		if (!is_named(annotation, function) &&
		    !is_in_named_copy(annotation, inlined))
			continue;
		if (!annotation->has_begun)
			begin_function(annotation, function);
		source = (struct source_place){
			inlined ? inlined->function : function, function,
			debug_line(capture, walk.image, address, NULL)
		};
		into = address - segment->address;
		disassemble(annotation->disasm, isa,
			    &(struct place){ segment->code.items + into,
					     segment->code.count - into,
					     walk.image, address },
			    address, text);
		(annotation->functions ?
			 put_instruction :
			 print_instruction)(annotation, &source,
					    tally_at(tally, address),
					    conditional, text);
	}
}

static int annotate(struct annotation *annotation, bool json)
{
	struct flow *flow = &annotation->flow;
	json_object *root;

	if (flow_run(flow) || flow_conclude_code(flow))
		return -1;
	tally_finish(&annotation->tally, flow->capture);
	root = json ? new_object() : NULL;
	if (root) {
		annotation->functions = put_array(root, "functions");
		partial_to_json(root, flow->capture);
		losses_to_json(root, &flow->capture->losses);
	} else {
		if (flow->capture->partial)
			puts(flow->capture->partial);
		losses_print(&flow->capture->losses);
	}
	annotation->disasm = disasm_new(flow->capture);
	vec_for_each(tally, &annotation->tally.images)
		vec_for_each(function, &tally->image->symbols)
			if (tally_has_run(tally, function->address,
					  function->bytes))
				show_function(annotation, tally, function);
	if (root)
		print_json(root, false);
	return capture_check_strict(flow->capture);
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		OPTION_HELP,
		{},
	};
	struct reading reading = {};
	struct annotation annotation = { .flow = { NULL, &reading.selection,
						   &tally_observer,
						   &annotation.tally } };
	int option, ret = -1;
	bool json = false;

	while ((option = next_option_of(argc, argv, "h", options,
					input_option_table,
					selection_option_table)) != -1)
		if (!reading_option(&reading, option, optarg))
			json = true;
	if (!reading.selection.functions.count)
		usage_error("--function is missing");
	annotation.flow.capture =
		capture_open(capture_operand(argc, argv), &reading.input);
	if (annotation.flow.capture) {
		ret = annotate(&annotation, json);
		flow_release(&annotation.flow);
		capture_free(annotation.flow.capture);
	}
	tally_release(&annotation.tally);
	texts_release(&annotation.texts);
	disasm_free(annotation.disasm);
	reading_release(&reading);
	return !!ret;
}

EMBED_HELP("annotate");

const struct command annotate_command = {
	.name = "annotate",
	.help = help,
	.run = run,
};
