// SPDX-License-Identifier: MIT
/*
 * Running OpenCSD in a child process, for the library.
 *
 * OpenCSD can crash on damaged trace, ends its process if memory runs out, and has global
 * tables that two threads must not use at once. A host program should suffer none of that.
 * The child is a plain fork, so it has the whole capture at the same addresses, and a request
 * can consist of pointers. That holds only for what existed at the fork: see helper_keep().
 */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "opencsd.h"

#define BATCH	   256
#define NOTE_BYTES 512

struct request {
	/* Otherwise it asks only whether the trace's source is supported. */
	bool decode;
	struct trace trace;
	size_t first;
};

struct reply {
	bool last;
	bool supported;
	bool starved;
	char note[NOTE_BYTES];
	size_t count;
	struct element elements[BATCH];
};

struct service {
	int socket;
	struct request request;
	struct reply reply;
};

static void send_reply(struct service *service)
{
	struct reply *reply = &service->reply;

	if (send(service->socket, reply,
		 offsetof(struct reply, elements) +
			 reply->count * sizeof(*reply->elements),
		 MSG_NOSIGNAL) < 0)
		_exit(EXIT_SUCCESS);
	memset(reply, 0, offsetof(struct reply, elements));
}

static void queue_element(const struct element *element, void *context)
{
	struct service *service = context;

	service->reply.elements[service->reply.count++] = *element;
	if (service->reply.count == BATCH)
		send_reply(service);
}

static void queue_note(const char *text, bool is_failure, void *context)
{
	struct service *service = context;

	snprintf(service->reply.note, NOTE_BYTES, "%s", text);
}

static void answer(void *context)
{
	struct service *service = context;
	const struct request *request = &service->request;

	if (request->decode)
		opencsd_decode_here(&request->trace, request->first,
				    queue_element, service);
	else
		service->reply.supported =
			opencsd_supports_here(request->trace.source);
}

/* The host's handlers would take a crash here for its own, and its files must not stay open. */
static void leave_host(int socket)
{
	sigset_t all;
	int number;

	for (number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	/* A terminal's signals are for the host, which ends this process by closing the socket. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_DUMPABLE, 0);
	dup2(socket, STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
}

static __attribute__((noreturn)) void serve(int socket)
{
	struct service service = { STDIN_FILENO };
	struct listener listener = { queue_note, .context = &service };

	leave_host(socket);
	while (!service.reply.starved && recv(service.socket, &service.request,
					      sizeof(service.request), 0) > 0) {
		bool served =
			guard_call((struct surroundings){ .listener = &listener },
				   answer, &service);

		service.reply.starved = !served;
		service.reply.last = true;
		send_reply(&service);
	}
	_exit(EXIT_SUCCESS);
}

static void end_process(struct helper *helper)
{
	close(helper->socket);
	kill(helper->pid, SIGKILL);
	while (waitpid(helper->pid, NULL, 0) < 0 && errno == EINTR)
		continue;
	helper->pid = 0;
}

DEFINE_DROP(end_process)

/* The system refuses a process or a socket only for want of memory, or at a like limit. */
static void start_process(struct helper *helper)
{
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		out_of_memory();
	pid = fork();
	if (!pid)
		serve(ends[1]);
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		out_of_memory();
	}
	helper->pid = pid;
	helper->socket = ends[0];
	track(helper, drop_end_process);
}

static bool receive(const struct helper *helper, struct reply *reply)
{
	ssize_t got;

	do
		got = recv(helper->socket, reply, sizeof(*reply), 0);
	while (got < 0 && errno == EINTR);
	return got > 0;
}

/* Returns the last reply's verdict. If the helper dies, the rest of the trace counts as damaged. */
static bool ask(struct helper *helper, const struct request *request,
		element_fn *fn, void *context)
{
	struct element damage = { ELEMENT_BAD_TRACE, request->first };
	struct reply *reply = allocate(struct reply);
	bool supported;
	size_t i;

	if (!helper->pid)
		start_process(helper);
	send(helper->socket, request, sizeof(*request), MSG_NOSIGNAL);
	while (!reply->last && receive(helper, reply)) {
		if (reply->starved)
			out_of_memory();
		if (*reply->note)
			note("%s", reply->note);
		for (i = 0; i < reply->count; i++) {
			damage.offset = reply->elements[i].offset;
			fn(&reply->elements[i], context);
		}
	}
	if (!reply->last || !helper->steady)
		release_by(end_process, helper);
	damage.number =
		request->trace.bytes - MIN(damage.offset, request->trace.bytes);
	if (!reply->last && request->decode)
		fn(&damage, context);
	supported = reply->last && reply->supported;
	release(reply);
	return supported;
}

/* A kernel can be built without them. OpenCSD then has to run in the caller's process. */
static bool has_unix_sockets(void)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return errno != EAFNOSUPPORT;
	close(fd);
	return true;
}

/* ITM is decoded by cst's own code. */
static struct helper *helper_for(const struct source *source)
{
	if (source->protocol == PROTOCOL_ITM || !source->helper)
		return NULL;
	return source->helper->pid || has_unix_sockets() ? source->helper : NULL;
}

bool opencsd_supports(const struct source *source)
{
	if (!helper_for(source))
		return opencsd_supports_here(source);
	return ask(source->helper, &(struct request){ .trace.source = source },
		   NULL, NULL);
}

void opencsd_decode(const struct trace *trace, size_t first, element_fn *fn,
		    void *context)
{
	if (helper_for(trace->source))
		ask(trace->source->helper,
		    &(struct request){ true, *trace, first }, fn, context);
	else
		opencsd_decode_here(trace, first, fn, context);
}

/* A capture's sources share one. */
static struct helper *helper_of(const struct capture *capture)
{
	return capture->sources.count ? capture->sources.items[0]->helper : NULL;
}

void helper_keep(const struct capture *capture)
{
	if (helper_of(capture))
		helper_of(capture)->steady = true;
}

void helper_dismiss(const struct capture *capture)
{
	struct helper *helper = helper_of(capture);

	if (!helper)
		return;
	helper->steady = false;
	if (helper->pid)
		release_by(end_process, helper);
}
