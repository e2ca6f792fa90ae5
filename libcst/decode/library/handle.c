// SPDX-License-Identifier: MIT
/* Opening a capture for an application, and looking things up in it. */
#include <errno.h>

#include "library.h"
#include "debug.h"
#include "numbers.h"
#include "readers.h"

#define KNOWN_FLAGS                                                   \
	(CST_CAPTURE_STRICT | CST_CAPTURE_ONE_ID | CST_CAPTURE_SKIP | \
	 CST_CAPTURE_KEEP_INDEX)

struct opening {
	struct cst_capture *capture;
	struct cst_capture_options given;
};

static const char *keep(const char *text)
{
	return text ? format("%s", text) : NULL;
}

static int read_register(struct input_options *options, const char *text)
{
	const char *equals = strchr(text, '=');
	uint64_t value;

	if (!equals || equals == text || !parse_number(equals + 1, &value))
		return fail("a register is given as NAME=VALUE, like ETMCR=0x1000; not \"%s\"",
			    text);
	*vec_push(&options->regs) =
		(struct reg){ owned(strndup(text, equals - text)), value };
	return 0;
}

/* One more than its index in @words, which ends in NULL; 0 for NULL; or -1. */
static int read_word(const char *what, const char *word,
		     const char *const *words)
{
	struct names known = {};

	for (; word && *words; words++) {
		names_add(&known, *words);
		if (!strcasecmp(word, *words)) {
			release(known.items);
			return (int)known.count;
		}
	}
	return word ? fail_unknown(what, word, &known) : 0;
}

static int read_options(struct cst_capture *capture,
			const struct cst_capture_options *given)
{
	struct input_options *options = &capture->options;
	int framing = read_word("framing", given->framing, framing_names);
	int engine = read_word("engine", given->engine, engine_names);
	const char *const *item;

	if (framing < 0 || engine < 0)
		return -1;
	if (given->flags & ~KNOWN_FLAGS)
		return fail("the options have an unknown flag");
	if (given->trace_id >= NR_TRACE_IDS)
		return fail("the options have a trace ID above 0x7f");
	if (given->skip > INT32_MAX)
		return fail("the options skip more than %d bytes", INT32_MAX);
	options->skip = given->flags & CST_CAPTURE_SKIP ? given->skip + 1 : 0;
	options->framing = framing;
	options->engine.kind = MAX(engine - 1, 0);
	options->trace_id = given->trace_id;
	options->has_id = given->flags & CST_CAPTURE_ONE_ID;
	options->forgets_index = !(given->flags & CST_CAPTURE_KEEP_INDEX);
	options->strict = given->flags & CST_CAPTURE_STRICT;
	for (item = given->images; item && *item; item++)
		*vec_push(&options->images) = keep(*item);
	for (item = given->sysroots; item && *item; item++)
		*vec_push(&options->sysroots) = keep(*item);
	for (item = given->registers; item && *item; item++)
		if (read_register(options, *item))
			return -1;
	options->protocol = protocol_named(given->protocol ?: "");
	if (given->protocol && !options->protocol)
		return fail("the protocol is ETMv3, PTM, ETMv4, ETE, STM or ITM; not \"%s\"",
			    given->protocol);
	options->trace = keep(given->trace);
	options->core = keep(given->core);
	options->timestamp_hz = given->timestamp_hz;
	options->snapshot = given->snapshot;
	options->engine.threads = given->threads;
	capture->hints =
		(struct bus_hints){ keep(given->board), keep(given->layout),
				    .timestamp_hz = given->timestamp_hz };
	return 0;
}

static int open_input(void *argument)
{
	struct opening *opening = argument;
	struct cst_capture *capture = opening->capture;

	capture->path = keep(capture->path);
	if (read_options(capture, &opening->given))
		return -1;
	if (!input_may_have_trace(capture->path, &capture->options)) {
		capture->bus = bus_input_open(capture->path, &capture->hints);
		return capture->bus ? 0 : -1;
	}
	capture->options.helper = &capture->helper;
	capture->trace = capture_open_any(capture->path, &capture->options);
	if (!capture->trace)
		return -1;
	capture->nr_given_losses = capture->trace->losses.count;
	vec_for_each(image, &capture->trace->images) {
		*vec_reach(&capture->symbols, (*image)->unnamed.index) =
			&(*image)->unnamed;
		vec_for_each(symbol, &(*image)->symbols)
			*vec_reach(&capture->symbols, symbol->index) = symbol;
	}
	return 0;
}

int cst_capture_open(struct cst_capture **result, const char *path,
		     const struct cst_capture_options *options,
		     struct cst_error *err)
{
	struct cst_capture *capture;
	struct opening opening;
	int ret = library_import(&opening.given, sizeof(opening.given), options,
				 err);

	*result = NULL;
	if (ret)
		return ret;
	capture = calloc(1, sizeof(*capture));
	if (!capture)
		return library_refuse(err, ENOMEM, "out of memory");
	capture->object =
		(struct library_object){ .log = opening.given.log,
					 .log_context = opening.given.context };
	pool_init(&capture->object.pool);
	capture->path = path;
	opening.capture = capture;
	ret = library_call(&capture->object, open_input, &opening, err);
	if (ret)
		cst_capture_close(capture);
	else
		*result = capture;
	return ret;
}

void cst_capture_close(struct cst_capture *capture)
{
	if (capture)
		pool_release(&capture->object.pool);
	free(capture);
}

struct lookup {
	const struct capture *trace;
	const struct symbol *symbol;
	uint64_t linked;
	struct cst_function function;
	struct position position;
};

static int look_up(struct cst_capture *capture, uint32_t index,
		   int (*fn)(void *argument), struct lookup *lookup)
{
	if (capture->object.broken)
		return -ENOMEM;
	if (!capture->trace || index >= capture->trace->nr_symbols)
		return -ENOENT;
	lookup->trace = capture->trace;
	if (index < capture->symbols.count)
		lookup->symbol = capture->symbols.items[index];
	else
		lookup->symbol = capture->trace->inlined
					 .items[index - capture->symbols.count];
	return library_call(&capture->object, fn, lookup, NULL);
}

static int describe_function(void *argument)
{
	struct lookup *lookup = argument;
	const struct symbol *symbol = lookup->symbol;

	lookup->function =
		(struct cst_function){ symbol_label(symbol), symbol->name,
				       symbol->image->path,  symbol->address,
				       symbol->bytes,	     symbol->inlined };
	return 0;
}

int cst_capture_function(struct cst_capture *capture, uint32_t index,
			 struct cst_function *function, size_t size)
{
	struct lookup lookup = {};
	int ret = look_up(capture, index, describe_function, &lookup);

	if (!ret)
		library_export(function, size, &lookup.function,
			       sizeof(lookup.function));
	return ret;
}

static int find_line(void *argument)
{
	struct lookup *lookup = argument;

	lookup->position = debug_line(lookup->trace, lookup->symbol->image,
				      lookup->linked, NULL);
	return lookup->position.file ? 0 : -ENOENT;
}

int cst_capture_line(struct cst_capture *capture, uint32_t function,
		     uint64_t linked, const char **file, unsigned int *line)
{
	struct lookup lookup = { .linked = linked };
	int ret = look_up(capture, function, find_line, &lookup);

	if (ret)
		return ret;
	*file = lookup.position.file;
	*line = lookup.position.line;
	return 0;
}

int cst_capture_path(struct cst_capture *capture, uint32_t path,
		     uint32_t *function, uint32_t *callers)
{
	const struct node *node;

	if (capture->object.broken || !path ||
	    path > capture->profile.paths.nodes.count)
		return -ENOENT;
	node = capture->profile.paths.nodes.items[path - 1];
	*function = node->function->index;
	*callers = node->parent->number;
	return 0;
}

const char *cst_capture_omissions(const struct cst_capture *capture)
{
	return capture->trace && !capture->object.broken ?
		       capture->trace->partial :
		       NULL;
}
