// SPDX-License-Identifier: MIT
/*
 * The ITM and DWT of Cortex-M, which Debian's OpenCSD lacks. The protocol is in
 * appendix D4 of the ARMv7-M Architecture Reference Manual.
 */
#include <stdio.h>

#include "engine.h"

#define SYNC_ZEROS	5
#define CONTINUES	0x80
#define OVERFLOW	0x70
#define GLOBAL_LOW	0x94
#define GLOBAL_HIGH	0xb4
#define GLOBAL_LOW_BITS 26
#define FROM_HARDWARE	0x04

struct itm {
	const struct trace *trace;
	size_t bytes;
	element_fn *element;
	packet_fn *packet;
	void *context;
	/* Where the packet begins, and the next byte. */
	size_t begin;
	size_t at;
	unsigned int page;
	uint64_t local_time;
	uint64_t global_time;
	/* The bytes from @window_at up to @window_end. */
	size_t window_at;
	size_t window_end;
	uint8_t window[BUFSIZ];
};

static uint8_t byte_at(struct itm *itm, size_t at)
{
	if (at < itm->window_at || at >= itm->window_end) {
		itm->window_at = at;
		itm->window_end = MIN(at + sizeof(itm->window), itm->bytes);
		trace_read(itm->trace, at, itm->window_end - at, itm->window);
	}
	return itm->window[at - itm->window_at];
}

static void report(struct itm *itm, const char *name, struct element element)
{
	char text[96];

	element.offset = itm->begin;
	if (itm->element && element.type != ELEMENT_RANGE)
		itm->element(&element, itm->context);
	if (!itm->packet)
		return;
	if (element.type == ELEMENT_STM_DATA || element.type == ELEMENT_HARDWARE)
		snprintf(text, sizeof(text), "%s %u: %#" PRIx64, name,
			 element.channel, element.number);
	else
		snprintf(text, sizeof(text), "%s%s%.0" PRIu64, name,
			 element.number ? " " : "", element.number);
	itm->packet(itm->begin, text, itm->context);
}

/* For a packet that is no element. */
static void report_packet(struct itm *itm, const char *name, uint64_t number)
{
	report(itm, name, (struct element){ ELEMENT_RANGE, .number = number });
}

/* Seven bits a byte, for as long as the byte before says so. Returns their number. */
static unsigned int take_continued(struct itm *itm, unsigned int most,
				   uint64_t *value)
{
	unsigned int count = 0;

	*value = 0;
	for (; count < most && (byte_at(itm, itm->at - 1) & CONTINUES) &&
	       itm->at < itm->bytes;
	     count++)
		*value |= (uint64_t)(byte_at(itm, itm->at++) & ~CONTINUES)
			  << 7 * count;
	return 7 * count;
}

static const char *hardware_text(unsigned int id, unsigned int bytes,
				 struct element *element)
{
	static const char *const exceptions[] = { NULL, "exception entered",
						  "exception left",
						  "exception resumed" };
	static const char *const watches[] = { "watchpoint's PC",
					       "watchpoint's address",
					       "watchpoint read",
					       "watchpoint wrote" };
	unsigned int function = element->number >> 12 & 3;

	if (id == 0)
		return "counters wrapped";
	if (id == 1) {
		element->number &= 0x1ff;
		return exceptions[function];
	}
	if (id == DWT_PC_SAMPLE)
		return bytes == 1 ? "asleep at a sample" : "PC sample";
	element->channel = id >> 1 & 3;
	return id >= 8 && id < 24 ? watches[(id >= 16) << 1 | (id & 1)] : NULL;
}

static bool take_source(struct itm *itm, uint8_t header)
{
	unsigned int i, bytes = 1 << ((header & 3) - 1), id = header >> 3;
	struct element element = { ELEMENT_STM_DATA, .end = bytes };

	if (bytes > itm->bytes - itm->at) {
		itm->at = itm->bytes;
		return true;
	}
	for (i = 0; i < bytes; i++)
		element.number |= (uint64_t)byte_at(itm, itm->at++) << 8 * i;
	if (header & FROM_HARDWARE) {
		element.type = ELEMENT_HARDWARE;
		element.master = id;
		element.text = hardware_text(id, bytes, &element);
		if (!element.text)
			return false;
	} else {
		element.channel = itm->page * 32 + id;
	}
	report(itm, element.text ?: "port", element);
	return true;
}

static bool take_sync(struct itm *itm)
{
	while (itm->at < itm->bytes && !byte_at(itm, itm->at))
		itm->at++;
	if (itm->at == itm->bytes)
		return true;
	if (itm->at - itm->begin < SYNC_ZEROS ||
	    byte_at(itm, itm->at) != CONTINUES)
		return false;
	itm->at++;
	itm->page = 0;
	report_packet(itm, "sync", 0);
	return true;
}

/* The low packet leaves out the high bytes that have not changed. */
static void take_global_time(struct itm *itm, bool high)
{
	uint64_t value, mask;
	unsigned int bits = take_continued(itm, high ? 6 : 4, &value);

	mask = high ? UINT64_MAX << GLOBAL_LOW_BITS :
		      (1ULL << MIN(bits, GLOBAL_LOW_BITS)) - 1;
	value <<= high ? GLOBAL_LOW_BITS : 0;
	itm->global_time = (itm->global_time & ~mask) | (value & mask);
	report(itm, "global time",
	       (struct element){ ELEMENT_HARDWARE, .text = "global time",
				 .number = itm->global_time });
}

static bool take_protocol(struct itm *itm, uint8_t header)
{
	uint64_t value = header >> 4;

	if (header == OVERFLOW) {
		report(itm, "overflow", (struct element){ ELEMENT_OVERFLOW });
	} else if (header == GLOBAL_LOW || header == GLOBAL_HIGH) {
		take_global_time(itm, header == GLOBAL_HIGH);
	} else if (header & 0x08) {
		take_continued(itm, 4, &value);
		value = value << 3 | (header >> 4 & 7);
		if (!(header & FROM_HARDWARE))
			itm->page = value & 7;
		report_packet(itm, "extension", value);
	} else if ((header & 0x8f) == 0 || (header & 0xcf) == 0xc0) {
		if (header & CONTINUES)
			take_continued(itm, 4, &value);
		itm->local_time += value;
		report(itm, "local time",
		       (struct element){ ELEMENT_TIMESTAMP,
					 .number = itm->local_time });
	} else {
		return false;
	}
	return true;
}

/* With no sync point to wait for, an invalid packet costs only itself. */
void itm_run(const struct trace *trace, element_fn *element, packet_fn *packet,
	     void *context)
{
	struct itm itm = { trace, trace->bytes, element, packet, context };
	uint8_t header;
	bool valid;

	while (itm.at < itm.bytes) {
		itm.begin = itm.at;
		header = byte_at(&itm, itm.at++);
		if (header & 3)
			valid = take_source(&itm, header);
		else
			valid = header ? take_protocol(&itm, header) :
					 take_sync(&itm);
		if (!valid)
			report(&itm, "not valid; bytes:",
			       (struct element){ ELEMENT_BAD_TRACE,
						 .number = itm.at - itm.begin });
	}
}
