// SPDX-License-Identifier: MIT
/*
 * Running gdb on a replay.
 *
 * Its script and the files that it lacks are in memory, and it inherits their descriptors. The
 * socket lies in a private directory only until gdb has connected.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "debug.h"
#include "embed.h"
#include "image-write.h"
#include "replay.h"

EMBED(script, "libcst/tools/replay/replay.py");

/* An image that ran, and how far from its own addresses. */
struct placement {
	const struct symbol *function;
	uint64_t bias;
};

struct launch {
	struct replay *replay;
	DECLARE_VEC(struct placement) placements;
	char *directory;
	struct sockaddr_un address;
	int listener;
};

static void place(struct launch *launch, uint64_t address)
{
	struct place code;

	if (!view_locate(&launch->replay->view, address, &code))
		return;
	vec_for_each(known, &launch->placements)
		if (known->function->image == code.image &&
		    known->bias == address - code.address)
			return;
	*vec_push(&launch->placements) =
		(struct placement){ image_symbol_at(code.image, code.address),
				    address - code.address };
}

static void find_placements(struct launch *launch)
{
	struct replay *replay = launch->replay;

	vec_for_each(step, &replay->history.steps) {
		history_view(&replay->history, step, &replay->view);
		if (step->type == STEP_RANGE)
			place(launch, step->address);
	}
	history_view(&replay->history, cursor_step(replay, replay->current),
		     &replay->view);
	vec_for_each(site, &replay->history.sites)
		if (site->from)
			place(launch, site->from);
}

/* Frees the contents. Returns a name by which gdb can open them, for the caller to free. */
static char *share(const char *name, struct bytes contents)
{
	FILE *file = fdopen(memfd_create(name, 0), "w");
	char *path;

	if (!file ||
	    fwrite(contents.items, 1, contents.count, file) != contents.count ||
	    fflush(file))
		out_of_memory();
	path = format("/proc/self/fd/%d", dup(fileno(file)));
	fclose(file);
	free(contents.items);
	return path;
}

static void add_file(json_object *files, const char *path, uint64_t bias,
		     bool is_program)
{
	json_object *object = append_object(files);
	struct bytes hex = {};

	/* A name need not be UTF-8. */
	text_add_hex(&hex, path, strlen(path));
	put_text(object, "path", (char *)hex.items);
	put_address(object, "bias", bias);
	put_bool(object, "is_program", is_program);
	free(hex.items);
}

/* Without debug information, gdb gets the code and the names that the capture has. */
static void add_placement(json_object *files, const struct replay *replay,
			  const struct placement *placement)
{
	const struct image *image = placement->function->image;
	const char *program = replay->current->thread->name;
	bool is_program = program && !strcmp(basename(image->path), program);
	uint64_t bias;
	const char *debug =
		debug_path(replay->capture, placement->function, &bias);
	char *path;

	if (debug)
		add_file(files, debug, placement->bias + bias, is_program);
	/* The kernel's own file lacks the modules. */
	if (debug && *image->path != '[')
		return;
	path = share("image", image_to_elf(image));
	add_file(files, path, placement->bias, is_program);
	free(path);
}

static void set_environment(struct launch *launch)
{
	json_object *root = new_object(), *files = put_array(root, "files");
	const struct input_options *options = launch->replay->capture->options;
	json_object *sources = put_array(root, "sources");
	char *text;

	find_placements(launch);
	vec_for_each(placement, &launch->placements)
		add_placement(files, launch->replay, placement);
	vec_for_each(directory, &options->sources)
		append_text(sources, *directory);
	put_text(root, "socket", launch->address.sun_path);
	put_bool(root, "is_32_bit", launch->replay->aarch32);
	text = json_text(root, 0);
	setenv("CST_REPLAY", text, 1);
	free(text);
	release_json(root);
}

/* Through a descriptor, the socket's name is short and plain whatever $TMPDIR is. */
static int listen_privately(struct launch *launch)
{
	int directory;

	launch->directory =
		format("%s/cst-replay.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	directory = mkdtemp(launch->directory) ?
			    open(launch->directory, O_PATH) :
			    -1;
	launch->address.sun_family = AF_UNIX;
	snprintf(launch->address.sun_path, sizeof(launch->address.sun_path),
		 "/proc/self/fd/%d/socket", directory);
	launch->listener =
		directory < 0 ? -1 :
				socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (launch->listener < 0 ||
	    bind(launch->listener, (struct sockaddr *)&launch->address,
		 sizeof(launch->address)) ||
	    listen(launch->listener, 1))
		return fail("cannot make a socket in %s: %s", launch->directory,
			    strerror(errno));
	return 0;
}

static void stop_listening(struct launch *launch)
{
	unlink(launch->address.sun_path);
	rmdir(launch->directory);
	if (launch->listener >= 0)
		close(launch->listener);
}

static pid_t spawn_gdb(char *const *options)
{
	const char *chosen = getenv("GDB");
	struct bytes text = {};
	struct names argv = {};
	char *path, *command;
	pid_t pid;
	int error;

	text_add(&text, "%s", script);
	path = share("replay.py", text);
	command = format("python exec(open('%s').read())", path);
	names_add(&argv, chosen && *chosen ? chosen : "gdb-multiarch");
	names_add(&argv, "-q");
	names_add(&argv, "-ex");
	names_add(&argv, command);
	do
		names_add(&argv, *options);
	while (*options++);
	error = posix_spawnp(&pid, *argv.items, NULL, NULL, (char **)argv.items,
			     environ);
	if (error == ENOENT && !(chosen && *chosen)) {
		*argv.items = "gdb";
		error = posix_spawnp(&pid, *argv.items, NULL, NULL,
				     (char **)argv.items, environ);
	}
	if (error)
		pid = fail("cannot run %s: %s; install gdb-multiarch, or name a gdb in $GDB",
			   *argv.items, strerror(error));
	free(argv.items);
	free(command);
	free(path);
	return pid;
}

/* Returns -1 if gdb ends without having connected. */
static int await_gdb(const struct launch *launch, pid_t pid)
{
	struct pollfd polled[] = { { launch->listener, POLLIN },
				   { (int)syscall(SYS_pidfd_open, pid, 0),
				     POLLIN } };
	int ready = poll(polled, ARRAY_SIZE(polled), -1);

	close(polled[1].fd);
	return ready > 0 && polled[0].revents ?
		       accept4(launch->listener, NULL, NULL, SOCK_CLOEXEC) :
		       -1;
}

int replay_in_gdb(struct replay *replay, char *const *options)
{
	struct launch launch = { replay };
	int status = 0, fd = -1;
	pid_t pid = -1;

	if (!listen_privately(&launch)) {
		set_environment(&launch);
		fflush(stdout);
		pid = spawn_gdb(options);
	}
	/* Ctrl-C is for gdb. */
	signal(SIGINT, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	if (pid > 0)
		fd = await_gdb(&launch, pid);
	stop_listening(&launch);
	free(launch.directory);
	free(launch.placements.items);
	if (fd >= 0)
		replay_serve(replay, fd);
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		return -1;
	if (fd < 0)
		return fail(
			"gdb never connected; it needs Python, and support for Arm");
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) :
				     WEXITSTATUS(status);
}
