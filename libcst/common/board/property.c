// SPDX-License-Identifier: MIT
/* The entries of a board file that become a component's properties. */
#include "board.h"
#include "numbers.h"

#define SKIP_POWER_UP "skip-power-up"

struct property {
	const struct cst_topology *topo;
	enum cst_property_key key;
	uint64_t value;
	const char *node;
};

struct syntax {
	const char *key;
	bool (*parse)(const struct syntax *syntax, char *word,
		      struct property *property);
	const char *expected;
	/* For a plain number. */
	enum cst_property_key property;
	uint32_t min;
	uint64_t max;
	/* Whether it takes several words. */
	bool list;
};

static char *after(char *word, const char *prefix)
{
	return strncasecmp(word, prefix, strlen(prefix)) ?
		       NULL :
		       word + strlen(prefix);
}

static bool parse_plain(const struct syntax *syntax, char *word,
			struct property *property)
{
	property->key = syntax->property;
	return parse_number(word, &property->value) &&
	       property->value >= syntax->min && property->value <= syntax->max;
}

/* NAME or NAME:INDEX. The driver takes 0 for no index. */
static bool parse_node(char *word, struct property *property)
{
	property->node = strsep(&word, ":");
	if (!word)
		return true;
	return parse_number(word, &property->value) &&
	       property->value++ < UINT32_MAX;
}

static bool parse_power(const struct syntax *syntax, char *word,
			struct property *property)
{
	property->key = CST_PROPERTY_POWER_CLOCK;
	if (after(word, "node:"))
		return parse_node(after(word, "node:"), property);
	return after(word, "tisci:") &&
	       parse_plain(syntax, after(word, "tisci:"), property);
}

static bool parse_clock(const struct syntax *syntax, char *word,
			struct property *property)
{
	char *clock = after(word, "tisci:"), *device = strsep(&clock, ":");
	uint64_t low;

	property->key = after(word, "node:") ? CST_PROPERTY_CLOCK_NODE :
					       CST_PROPERTY_CLOCK_HZ;
	if (property->key == CST_PROPERTY_CLOCK_NODE)
		return parse_node(after(word, "node:"), property);
	if (!device)
		return !strcasecmp(word, "unknown") ||
		       (parse_rate(word, &property->value) &&
			property->value <= UINT32_MAX);
	if (!clock || !parse_plain(syntax, device, property) ||
	    !parse_number(clock, &low) || low > UINT32_MAX)
		return false;
	property->value = property->value << 32 | low;
	return true;
}

/* For a property that is there or not, and so has just one word. */
static bool parse_flag(const struct syntax *syntax, char *word,
		       struct property *property)
{
	property->key = syntax->property;
	property->value = 1;
	return !strcasecmp(word, syntax->expected);
}

static bool parse_wire(const struct syntax *syntax, char *word,
		       struct property *property)
{
	const struct cst_component_desc *end =
		cst_topology_component(property->topo,
				       cst_topology_find(property->topo,
							 strsep(&word, ":")));

	property->node = end ? end->name : NULL;
	return end && word && parse_plain(syntax, word, property);
}

static bool parse_quirk(const struct syntax *syntax, char *word,
			struct property *property)
{
	property->key = syntax->property;
	property->value = CST_QUIRK_SKIP_POWER_UP;
	return !strcasecmp(word, SKIP_POWER_UP);
}

static const struct syntax syntaxes[] = {
	{ "power", parse_power,
	  "tisci:DEVICE, node:NAME or node:NAME:INDEX, with spaces between",
	  CST_PROPERTY_POWER_TISCI, 0, UINT32_MAX, true },
	{ "clock", parse_clock,
	  "a rate like 500MHz, tisci:DEVICE:CLOCK, node:NAME, node:NAME:INDEX or unknown",
	  CST_PROPERTY_CLOCK_TISCI, 0, UINT32_MAX },
	{ "divider", parse_plain, "a number from 1 to 32", CST_PROPERTY_DIVIDER,
	  1, 32 },
	{ "master", parse_plain, "a number from 0 to 255", CST_PROPERTY_MASTER,
	  0, 255 },
	{ "stimulus", parse_plain, "an address", CST_PROPERTY_STIMULUS, 1,
	  UINT64_MAX },
	{ "ports", parse_flag, "unknown", CST_PROPERTY_PORTS_UNKNOWN },
	{ "width", parse_plain, "a number from 1 to 32",
	  CST_PROPERTY_PORT_WIDTH, 1, 32 },
	{ "burst", parse_plain, "a number of bytes from 1 to 1024",
	  CST_PROPERTY_BURST_BYTES, 1, 1024 },
	{ "receiver", parse_flag, "yes", CST_PROPERTY_RECEIVER },
	{ "event", parse_wire,
	  "NAME:INPUT of a described trace unit, with spaces between",
	  CST_PROPERTY_CTI_EVENT, 0, 31, true },
	{ "flush", parse_wire,
	  "NAME:OUTPUT of a described sink, with spaces between",
	  CST_PROPERTY_CTI_FLUSH, 0, 31, true },
	{ "quirks", parse_quirk, SKIP_POWER_UP, CST_PROPERTY_QUIRKS },
};

static const struct syntax *find_syntax(const char *key)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(syntaxes); i++)
		if (!strcasecmp(syntaxes[i].key, key))
			return &syntaxes[i];
	return NULL;
}

bool is_property(const char *key)
{
	return find_syntax(key);
}

bool property_is_wire(const struct cst_property_desc *property)
{
	return property->key == CST_PROPERTY_CTI_EVENT ||
	       property->key == CST_PROPERTY_CTI_FLUSH;
}

/* Spaces separate the words of a list, but not where they stand beside a colon. */
static void close_up_colons(char *text)
{
	char *from, *to = text;

	for (from = text; *from; from++)
		if (*from != ' ' || !((to > text && to[-1] == ':') ||
				      from[strspn(from, " ")] == ':'))
			*to++ = *from;
	*to = '\0';
}

int read_property(const struct ini *ini, const char *component,
		  const struct ini_entry *entry, struct cst_topology *topo)
{
	const struct syntax *syntax = find_syntax(entry->key);
	char *word, *copy = copy_text(entry->value), *rest = copy;
	bool valid = *copy;

	close_up_colons(copy);
	while (valid && (word = strsep(&rest, syntax->list ? " ," : ""))) {
		struct property property = { topo };

		valid = !*word || (syntax->parse(syntax, word, &property) &&
				   !cst_topology_add_property(topo, component,
							      property.key,
							      property.value,
							      property.node));
	}
	release(copy);
	if (!valid)
		return ini_fail(ini, entry->line, "%s: expected %s, not \"%s\"",
				syntax->key, syntax->expected, entry->value);
	return 0;
}

const char *property_key(const struct cst_property_desc *property)
{
	unsigned int i, key = property->key;

	if (key == CST_PROPERTY_POWER_CLOCK)
		key = CST_PROPERTY_POWER_TISCI;
	if (key == CST_PROPERTY_CLOCK_HZ || key == CST_PROPERTY_CLOCK_NODE)
		key = CST_PROPERTY_CLOCK_TISCI;
	for (i = 0; i < ARRAY_SIZE(syntaxes); i++)
		if (syntaxes[i].property == key)
			return syntaxes[i].key;
	return "; unknown";
}

char *property_word(const struct cst_property_desc *property)
{
	switch (property->key) {
	case CST_PROPERTY_POWER_TISCI:
		return format("tisci:%llu", property->value);
	case CST_PROPERTY_POWER_CLOCK:
	case CST_PROPERTY_CLOCK_NODE:
		if (property->value)
			return format("node:%s:%llu", property->node,
				      property->value - 1);
		return format("node:%s", property->node);
	case CST_PROPERTY_CLOCK_TISCI:
		return format("tisci:%llu:%u", property->value >> 32,
			      (uint32_t)property->value);
	case CST_PROPERTY_CLOCK_HZ:
		return property->value ? format("%llu", property->value) :
					 copy_text("unknown");
	case CST_PROPERTY_STIMULUS:
		return format("%#llx", property->value);
	case CST_PROPERTY_PORTS_UNKNOWN:
		return copy_text("unknown");
	case CST_PROPERTY_RECEIVER:
		return copy_text("yes");
	case CST_PROPERTY_CTI_EVENT:
	case CST_PROPERTY_CTI_FLUSH:
		return format("%s:%llu", property->node, property->value);
	case CST_PROPERTY_QUIRKS:
		return copy_text(SKIP_POWER_UP);
	default:
		return format("%llu", property->value);
	}
}
