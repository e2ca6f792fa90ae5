// SPDX-License-Identifier: MIT
/*
 * gdb's remote protocol, as the appendix of its manual describes it.
 *
 * The only registers with values are the program counter, and one of cst's own that names the
 * innermost frame. replay.py unwinds by that one. The only memory is code.
 */
#include <stdio.h>
#include <unistd.h>

#include "numbers.h"
#include "replay.h"

#define PACKET_BYTES 4096
/* gdb's numbers. With the first, it stops without naming a signal. */
#define GDB_NO_SIGNAL 0
#define GDB_SIGTRAP   5
#define A64_GENERAL   31
#define A32_GENERAL   13

struct server {
	struct replay *replay;
	FILE *in;
	FILE *out;
	struct bytes reply;
	/* Whose registers are asked for, and who is to step; NULL for the current thread. */
	struct cursor *inspected;
	struct cursor *stepping;
	bool acknowledges;
};

static void send_reply(struct server *server)
{
	uint8_t sum = 0;

	vec_for_each(byte, &server->reply)
		sum += *byte;
	fprintf(server->out, "$%.*s#%02x", (int)server->reply.count,
		server->reply.count ? (char *)server->reply.items : "", sum);
	fflush(server->out);
	server->reply.count = 0;
}

static void add_hex(struct server *server, const void *data, size_t bytes)
{
	text_add_hex(&server->reply, data, bytes);
}

/* To gdb's console. Frees @text. */
static void say(struct server *server, char *text)
{
	text_add(&server->reply, "O");
	add_hex(server, text, strlen(text));
	send_reply(server);
	free(text);
}

/* Trace without threads has one for each CPU. */
static uint64_t id_of(const struct cursor *cursor)
{
	return cursor->thread->thread.tid ?: cursor->thread->number + 1;
}

/* NULL for "any" and "all". */
static struct cursor *cursor_named(const struct server *server, const char *text)
{
	uint64_t id = strtoull(text, NULL, 16);

	vec_for_each(cursor, &server->replay->cursors)
		if (cursor->thread && id_of(cursor) == id)
			return cursor;
	return NULL;
}

static void tell_stop(struct server *server, struct stop stop, bool back)
{
	const char *side = back ? "before" : "after";

	if (stop.gap && stop.gap->type == STEP_NO_CODE)
		say(server, format("cst: stopped %s code at %#" PRIx64
				   " that has no image\n",
				   side, stop.gap->address));
	else if (stop.gap)
		say(server, format("cst: stopped %s a %s\n", side,
				   gap_text(stop.gap->detail)));
	if (stop.cause == STOP_END && back &&
	    server->replay->history.has_dropped)
		say(server,
		    format("cst: the capture has more, but only its end is replayed; --to, --function or --call choose another part\n"));
	text_add(&server->reply, "T%02xthread:%" PRIx64 ";",
		 stop.gap ? GDB_NO_SIGNAL : GDB_SIGTRAP,
		 id_of(server->replay->current));
	if (stop.cause == STOP_END)
		text_add(&server->reply, "replaylog:%s;",
			 back ? "begin" : "end");
	server->inspected = NULL;
}

static void resume(struct server *server, bool steps, bool back)
{
	struct replay *replay = server->replay;

	tell_stop(server,
		  steps ? replay_step(replay,
				      server->stepping		?:
					      server->inspected ?:
								  replay->current,
				      back) :
			  replay_continue(replay, back),
		  back);
}

/* "vCont;ACTION[:THREAD]...". A step of one thread comes first, if there is one. */
static void resume_by_list(struct server *server, const char *list)
{
	const char *thread = list + strcspn(list, ":;");

	server->stepping = *thread == ':' ? cursor_named(server, thread + 1) :
					    NULL;
	resume(server, *list == 's' || *list == 'S', false);
	server->stepping = NULL;
}

static void add_unavailable(struct server *server, size_t bytes)
{
	while (bytes--)
		text_add(&server->reply, "xx");
}

static uint64_t frame_word(uint32_t site, uint32_t known)
{
	return (uint64_t)known << 32 | site;
}

/* In the order of the description. A 32-bit core has a link register after its stack pointer. */
static void read_registers(struct server *server)
{
	const struct cursor *cursor = server->inspected ?:
							  server->replay->current;
	const struct step *step = cursor_step(server->replay, cursor);
	uint64_t address = step->address + cursor->into,
		 frame = frame_word(step->site, step->known);
	size_t bytes = server->replay->aarch32 ? sizeof(uint32_t) :
						 sizeof(uint64_t);

	add_unavailable(server,
			bytes * (server->replay->aarch32 ? A32_GENERAL + 2 :
							   A64_GENERAL + 1));
	add_hex(server, &address, bytes);
	add_unavailable(server, sizeof(uint32_t));
	add_hex(server, &frame, sizeof(frame));
}

static void describe_target(struct server *server, const char *request)
{
	bool narrow = server->replay->aarch32;
	unsigned int i, bits = narrow ? 32 : 64;
	struct bytes text = {};
	size_t offset, bytes;
	char *rest;

	text_add(&text,
		 "<target><architecture>%s</architecture><feature name='org.gnu.gdb.%s.core'>",
		 narrow ? "arm" : "aarch64", narrow ? "arm" : "aarch64");
	for (i = 0; i < (narrow ? A32_GENERAL : A64_GENERAL); i++)
		text_add(&text, "<reg name='%c%u' bitsize='%u'/>",
			 narrow ? 'r' : 'x', i, bits);
	text_add(&text,
		 "<reg name='sp' bitsize='%u' type='data_ptr'/>%s<reg name='pc' bitsize='%u' type='code_ptr'/>",
		 bits, narrow ? "<reg name='lr' bitsize='32'/>" : "", bits);
	text_add(&text,
		 "<reg name='cpsr' bitsize='32'/></feature><feature name='cst'><reg name='traced_frame' bitsize='64' type='uint64' group='cst'/></feature></target>");
	offset = strtoul(request, &rest, 16);
	offset = MIN(offset, text.count);
	bytes = strtoul(rest + !!*rest, NULL, 16);
	bytes = MIN(bytes, text.count - offset);
	text_add(&server->reply, "%c%.*s",
		 offset + bytes < text.count ? 'm' : 'l', (int)bytes,
		 (char *)text.items + offset);
	free(text.items);
}

static void read_memory(struct server *server, const char *request)
{
	struct replay *replay = server->replay;
	struct place place;
	char *rest;
	uint64_t address = strtoull(request, &rest, 16),
		 bytes = strtoull(rest + !!*rest, NULL, 16);

	history_view(&replay->history,
		     cursor_step(replay, server->inspected ?: replay->current),
		     &replay->view);
	if (view_locate(&replay->view, address, &place))
		add_hex(server, place.code,
			MIN(MIN(bytes, place.bytes), PACKET_BYTES / 2));
	else
		text_add(&server->reply, "E01");
}

/* "Z0,ADDRESS,KIND", or "z0" to remove it. The types above 1 are watchpoints, of which it has none. */
static void change_breakpoint(struct server *server, const char *request)
{
	__auto_type all = &server->replay->breakpoints;
	uint64_t address;

	if ((request[1] != '0' && request[1] != '1') || !request[2])
		return;
	address = strtoull(request + 3, NULL, 16);
	if (*request == 'Z')
		*vec_push(all) = address;
	vec_for_each(breakpoint, all) {
		if (*request == 'z' && *breakpoint == address) {
			*breakpoint = all->items[--all->count];
			break;
		}
	}
	text_add(&server->reply, "OK");
}

static void list_threads(struct server *server)
{
	vec_for_each(cursor, &server->replay->cursors)
		if (cursor->thread)
			text_add(&server->reply, "%c%" PRIx64,
				 server->reply.count ? ',' : 'm', id_of(cursor));
}

/*
 * For replay.py: the frame's depth and function, and its caller's address and frame, or zeros.
 * A function that has left by a jump has no frame on a real stack, and gdb's stepping expects none.
 */
static void describe_frame(struct server *server, const char *hex)
{
	const struct history *history = &server->replay->history;
	const struct site *own, *chain;
	struct standing standing = {};
	char text[32] = "";
	uint64_t word;
	size_t i;

	for (i = 0; i < sizeof(text) - 1 && hex[2 * i] && hex[2 * i + 1]; i++)
		text[i] =
			(char)strtoul((char[]){ hex[2 * i], hex[2 * i + 1], 0 },
				      NULL, 16);
	if (!parse_number(text, &word) ||
	    (uint32_t)word >= history->sites.count) {
		say(server, format("cst has no monitor commands\n"));
		text_add(&server->reply, "OK");
		return;
	}
	standing = (struct standing){ .site = word, .known = word >> 32 };
	own = &history->sites.items[standing.site];
	for (chain = own; chain->by_jump && chain->parent;)
		chain = &history->sites.items[chain->parent];
	do {
		if (!history_go_out(history, &standing) ||
		    (!standing.address && !standing.by_jump))
			standing = (struct standing){};
	} while (standing.by_jump);
	say(server,
	    format("%u %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", chain->depth,
		   own->function ? own->function->address : 0, standing.address,
		   frame_word(standing.site, standing.known)));
	text_add(&server->reply, "OK");
}

/* What follows @prefix, or NULL. */
static const char *after(const char *request, const char *prefix)
{
	return strncmp(request, prefix, strlen(prefix)) ?
		       NULL :
		       request + strlen(prefix);
}

static void answer_query(struct server *server, const char *request)
{
	const char *part = after(request, "qXfer:features:read:target.xml:"),
		   *command = after(request, "qRcmd,");

	if (after(request, "qSupported"))
		text_add(&server->reply,
			 "PacketSize=%x;qXfer:features:read+;ReverseStep+;ReverseContinue+;vContSupported+;QStartNoAckMode+",
			 PACKET_BYTES);
	else if (part)
		describe_target(server, part);
	else if (command)
		describe_frame(server, command);
	else if (!strcmp(request, "qfThreadInfo"))
		list_threads(server);
	else if (!strcmp(request, "qsThreadInfo"))
		text_add(&server->reply, "l");
	else if (!strcmp(request, "qC"))
		text_add(&server->reply, "QC%" PRIx64,
			 id_of(server->replay->current));
}

/* An empty reply says that a request is not known. */
static void answer(struct server *server, const char *request)
{
	switch (*request) {
	case '?':
		tell_stop(server, (struct stop){}, false);
		break;
	case 'b':
		resume(server, request[1] == 's', true);
		break;
	case 'c':
	case 's':
		resume(server, *request == 's', false);
		break;
	case 'v':
		if (!strcmp(request, "vCont?"))
			text_add(&server->reply, "vCont;c;C;s;S");
		else if (after(request, "vCont;"))
			resume_by_list(server, after(request, "vCont;"));
		break;
	case 'g':
		read_registers(server);
		break;
	case 'm':
		read_memory(server, request + 1);
		break;
	case 'Z':
	case 'z':
		change_breakpoint(server, request);
		break;
	case 'q':
		answer_query(server, request);
		break;
	case 'H':
		*(request[1] == 'g' ? &server->inspected : &server->stepping) =
			cursor_named(server, request + 1 + !!request[1]);
		/* fallthrough */
	case 'T':
	case 'D':
		text_add(&server->reply, "OK");
		break;
	case 'Q':
		server->acknowledges &= strcmp(request, "QStartNoAckMode") != 0;
		text_add(&server->reply, "%s", server->acknowledges ? "" : "OK");
		break;
	case 'G':
	case 'M':
	case 'P':
	case 'X':
		/* The past cannot be changed. */
		text_add(&server->reply, "E01");
	}
}

/* A packet is "$REQUEST#SUM". The socket loses nothing, so the sum is not looked at. */
void replay_serve(struct replay *replay, int fd)
{
	struct server server = { replay, must(fdopen(fd, "r")),
				 must(fdopen(dup(fd), "w")),
				 .acknowledges = true };
	char *request, *packet = NULL;
	size_t size = 0;

	while (read_until('#', server.in, &packet, &size)) {
		request = strchr(packet, '$');
		if (!request)
			continue;
		request[strcspn(request, "#")] = '\0';
		if (server.acknowledges)
			fputc('+', server.out);
		if (request[1] == 'k')
			break;
		answer(&server, request + 1);
		send_reply(&server);
	}
	fclose(server.in);
	fclose(server.out);
	free(server.reply.items);
	free(packet);
}
