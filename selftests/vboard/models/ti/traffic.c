// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Scripted initiators. A script's Nth transaction and its time depend on N
 * alone, so the stretch that no monitor sees can be skipped at no cost.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "bus.h"

#define MAX_SCRIPTS 32
#define MAX_CHOICES 8
#define MAX_AT_ONCE 1000000
#define MAX_TIME_NS (1000 * NS_PER_SECOND)

#define DDR_BASE  0x800000000
#define DDR_BYTES 0x40000000

struct range {
	u64 low, high;
};

struct choices {
	struct range ranges[MAX_CHOICES];
	unsigned int count;
};

struct script {
	struct monitor *monitor; /* NULL in a free slot */
	bool random;
	u64 count; /* 0 is endless */
	u64 every_ns, delay_ns, stride, seed;
	struct choices signals[SIGNALS];
	u64 given;

	u64 start_ns, next, next_ns;
};

/* Those in use come first, in the order in which they were given. */
static struct script scripts[MAX_SCRIPTS + 1];

static u64 noise_of(const struct script *s)
{
	u64 stream = s->seed;

	stream = seed_next(&stream) + s->next;
	return seed_next(&stream);
}

static void go_to(struct script *s, u64 index)
{
	s->next = index;
	s->next_ns = s->start_ns + index * s->every_ns;
	if (s->random && s->every_ns)
		s->next_ns += noise_of(s) % s->every_ns;
	if (s->count && index >= s->count)
		s->next_ns = NEVER;
}

static u64 choose(const struct choices *choices, u64 *noise)
{
	const struct range *range = choices->ranges;

	if (choices->count > 1)
		range += seed_below(noise, choices->count);
	if (range->low == range->high)
		return range->low;
	return range->low + seed_next(noise) % (range->high - range->low + 1);
}

static struct monitor *controller_of(const struct script *s)
{
	struct monitor *controller = (struct monitor *)s->monitor->c.controller;

	return controller && controller->running ? controller : NULL;
}

static bool is_seen(const struct script *s)
{
	return s->monitor->running || controller_of(s);
}

static void issue(struct script *s)
{
	const struct monitor_ops *ops = s->monitor->c.model->monitor;
	u64 noise = noise_of(s);
	struct transaction t;

	for (unsigned int i = 0; i < SIGNALS; i++)
		t.signal[i] = choose(&s->signals[i], &noise);
	t.signal[ADDRESS] += s->next * s->stride;
	t.signal[ADDRESS] &= (1ULL << ops->signals[ADDRESS].bits) - 1;
	if (ops->from_script)
		ops->from_script(&t, s->given, s->random ? &noise : NULL);
	if (controller_of(s))
		controller_of(s)->c.model->monitor->observe(controller_of(s),
							    &t);
	if (s->monitor->running)
		ops->observe(s->monitor, &t);
	go_to(s, s->next + 1);
}

void traffic_issue(void)
{
	for (struct script *s = scripts; s->monitor; s++)
		while (is_seen(s) && s->next_ns <= bus_now_ns)
			issue(s);
}

u64 traffic_due_ns(void)
{
	u64 due_ns = NEVER;

	for (struct script *s = scripts; s->monitor; s++)
		if (is_seen(s))
			due_ns = MIN(due_ns, s->next_ns);
	return due_ns;
}

void traffic_skip(void)
{
	for (struct script *s = scripts; s->monitor; s++) {
		if (is_seen(s) || s->next_ns > bus_now_ns)
			continue;
		go_to(s, s->every_ns ? (bus_now_ns - s->start_ns) / s->every_ns :
				       s->count);
		if (s->next_ns <= bus_now_ns)
			go_to(s, s->next + 1);
	}
}

unsigned int traffic_unfinished(void)
{
	unsigned int count = 0;

	traffic_skip();
	for (struct script *s = scripts; s->monitor; s++)
		count += s->count && s->next_ns != NEVER;
	return count;
}

/* Returns the first free slot. */
static struct script *drop_finished(void)
{
	struct script *to = scripts;

	traffic_skip();
	for (struct script *s = scripts; s->monitor; s++)
		if (s->next_ns != NEVER)
			*to++ = *s;
	to->monitor = NULL;
	return to;
}

static bool parse_value(const char *text, u64 largest, u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncmp(text, "0x", 2) ? 10 : 16);
	return !errno && end != text && !*end && *value <= largest;
}

/* VALUE or LOW-HIGH, or several of these with commas between. */
static bool parse_choices(char *text, u64 largest, struct choices *choices)
{
	for (choices->count = 0; text; choices->count++) {
		struct range *range = &choices->ranges[choices->count];
		char *high = strsep(&text, ",");
		char *low = strsep(&high, "-");

		if (choices->count == MAX_CHOICES ||
		    !parse_value(low, largest, &range->low) ||
		    !parse_value(high ?: low, largest, &range->high) ||
		    range->low > range->high)
			return false;
	}
	return true;
}

static const char *parse_signal(struct script *s, const char *key, char *text)
{
	const struct quantity *signals = s->monitor->c.model->monitor->signals;
	static char error[80];
	char dir[] = { '0' + !strcmp(text, "read"), '\0' };

	for (unsigned int i = 0; i < SIGNALS; i++) {
		u64 largest = (1ULL << signals[i].bits) - 1;

		if (!signals[i].name || strcmp(signals[i].name, key))
			continue;
		if (i == DIR &&
		    (!strcmp(text, "read") || !strcmp(text, "write")))
			text = dir;
		s->given |= 1ULL << i;
		if (parse_choices(text, largest, &s->signals[i]))
			return NULL;
		snprintf(error, sizeof(error),
			 "%s takes values and ranges up to 0x%" PRIx64, key,
			 largest);
		return error;
	}
	return "no such key";
}

static const char *parse_key(struct script *s, char *text)
{
	const struct {
		const char *key;
		u64 *value;
		u64 largest;
	} keys[] = {
		{ "count", &s->count, UINT32_MAX },
		{ "every", &s->every_ns, NS_PER_SECOND },
		{ "delay", &s->delay_ns, MAX_TIME_NS },
		{ "stride", &s->stride, UINT32_MAX },
		{ "seed", &s->seed, UINT32_MAX },
	};
	const char *key = strsep(&text, "=");

	if (!text)
		return "expected KEY=VALUE";
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcmp(keys[i].key, key))
			return parse_value(text, keys[i].largest, keys[i].value) ?
				       NULL :
				       "bad number";
	return parse_signal(s, key, text);
}

static void set_range(struct script *s, enum signal which, u64 low, u64 high)
{
	s->signals[which] = (struct choices){ { { low, high } }, 1 };
}

static void set_random_defaults(struct script *s)
{
	const struct quantity *signals = s->monitor->c.model->monitor->signals;

	for (unsigned int i = 0; i < SIGNALS; i++)
		set_range(s, i, 0, (1ULL << signals[i].bits) - 1);
	set_range(s, ADDRESS, DDR_BASE, DDR_BASE + DDR_BYTES - 1);
	set_range(s, DTYPE, DTYPE_CPU_DATA, DTYPE_DMA);
	set_range(s, WAIT, 0, 255);
	set_range(s, CREDIT, 0, 15);
	s->random = true;
	s->count = 1000;
	s->every_ns = 1000;
}

static void set_defaults(struct script *s, const char *verb)
{
	s->seed = 1;
	if (!strcmp(verb, "random")) {
		set_random_defaults(s);
		return;
	}
	set_range(s, ADDRESS, DDR_BASE, DDR_BASE);
	set_range(s, DIR, DIR_READ, DIR_READ);
	set_range(s, BYTECOUNT, 64, 64);
	set_range(s, DTYPE, DTYPE_DMA, DTYPE_DMA);
	if (!strcmp(verb, "burst"))
		s->count = 1;
	else
		s->every_ns = 1000;
}

static const char *add_script(const char *verb, struct monitor *m, char *keys)
{
	struct script script = { .monitor = m }, *slot = drop_finished();
	const char *error = NULL;

	if (slot == scripts + MAX_SCRIPTS)
		return "too many scripts";
	set_defaults(&script, verb);
	while (keys && !error)
		error = parse_key(&script, strsep(&keys, " "));
	if (error)
		return error;
	if (!script.every_ns && (!script.count || script.count > MAX_AT_ONCE))
		return "with every=0, count must be 1 to 1000000";
	script.start_ns = bus_now_ns + script.delay_ns;
	go_to(&script, 0);
	slot[0] = script;
	slot[1].monitor = NULL;
	return NULL;
}

const char *traffic_command(char *line)
{
	const char *verb = strsep(&line, " "), *name = strsep(&line, " ");
	struct component *c = name ? settings_component(name) : NULL;
	bool stop = !strcmp(verb, "stop");

	if (!strcmp(verb, "emu"))
		return bus_pulse(name && strlen(name) == 1 ? *name - '0' :
							     EMU_LINES);
	if ((name || !stop) && (!c || !c->model->monitor))
		return "no such probe or tracer";
	if (!stop)
		return add_script(verb, (struct monitor *)c, line);
	for (struct script *s = scripts; s->monitor; s++)
		if (!c || c == &s->monitor->c)
			s->next_ns = NEVER;
	return NULL;
}
