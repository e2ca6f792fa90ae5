// SPDX-License-Identifier: MIT
/* The public functions of libcst-record. */
#include <cst_record.h>
#include <errno.h>
#include <unistd.h>

#include "code.h"
#include "describe.h"
#include "entry.h"
#include "remedies.h"

DEFINE_DROP(cst_topology_free)

struct cst_recorder {
	struct library_object object;
	struct cst_session *session;
	const char *path;
	json_object *description;
	struct writer writer;
	struct record_places places;
	struct record_code code;
};

static int check_session(const struct cst_session_info *info)
{
	if (!info->flags)
		return fail(
			"the session is of bus probes, or its module is older than this library");
	if (info->state != CST_STATE_STOPPED)
		return fail(
			"open the recorder before the session is started, so that it sees all the code");
	if ((info->flags & CST_SESSION_CHILDREN) &&
	    !(info->flags & CST_SESSION_NOTICES))
		return fail(
			"the code of children can be saved only with CST_SESSION_NOTICES");
	return 0;
}

static int describe_session(struct cst_recorder *recorder, unsigned int flags)
{
	struct cst_topology *topo;
	struct cst_error err;
	int ret = cst_topology_read(&topo, &err);

	if (ret == -ENOMEM)
		out_of_memory();
	if (ret)
		return fail_driver(&err);
	track(topo, drop_cst_topology_free);
	recorder->description = session_describe((char *[]){ NULL }, topo);
	release_by(cst_topology_free, topo);
	put_number(recorder->description, "flags", flags);
	/* The program ran before the recording, so code that is not in it may have run too. */
	put_bool(recorder->description, "incomplete", true);
	return record_describe(recorder->session, recorder->description);
}

static int find_places(struct record_places *places,
		       const struct cst_session_info *info)
{
	places->planner.wishes = &places->wishes;
	places->planner.flags = info->flags;
	if ((info->flags & CST_SESSION_PROCESS) &&
	    !(info->flags & CST_SESSION_NOTICES))
		places->only = info->pid ? (pid_t)info->pid : getpid();
	if (!(info->flags & CST_SESSION_KERNEL))
		return 0;
	places->kernel = image_from_kernel();
	if (!places->kernel)
		return -1;
	image_finish(places->kernel);
	return 0;
}

static int begin(void *argument)
{
	struct cst_recorder *recorder = argument;
	struct cst_session_info info;
	int ret = cst_session_get_info(recorder->session, &info, sizeof(info));

	if (ret)
		return fail("cannot query the session: %s", strerror(-ret));
	recorder->path = format("%s", recorder->path);
	/* The file comes last, so that no other failure costs the one that was there. */
	if (check_session(&info) || describe_session(recorder, info.flags) ||
	    find_places(&recorder->places, &info) ||
	    record_code_open(&recorder->code, &recorder->places,
			     recorder->session, &recorder->writer) ||
	    writer_open(&recorder->writer, recorder->path))
		return -1;
	writer_session(&recorder->writer, recorder->description);
	if (record_code_begin(&recorder->code, &recorder->places,
			      recorder->session))
		return -1;
	return recorder->writer.failed ? -1 : 0;
}

static void recorder_free(struct cst_recorder *recorder)
{
	pool_release(&recorder->object.pool);
	free(recorder);
}

int cst_recorder_open(struct cst_recorder **result, struct cst_session *session,
		      const char *path,
		      const struct cst_recorder_options *options,
		      struct cst_error *err)
{
	struct cst_recorder_options known;
	struct cst_recorder *recorder;
	int ret = library_import(&known, sizeof(known), options, err);

	*result = NULL;
	if (ret)
		return ret;
	recorder = calloc(1, sizeof(*recorder));
	if (!recorder)
		return library_refuse(err, ENOMEM, "out of memory");
	recorder->object =
		(struct library_object){ .log = known.log,
					 .log_context = known.context };
	pool_init(&recorder->object.pool);
	recorder->session = session;
	recorder->path = path;
	ret = library_call(&recorder->object, begin, recorder, err);
	if (ret)
		recorder_free(recorder);
	else
		*result = recorder;
	return ret;
}

/* The code first, so that a file which is cut within the trace can still be decoded. */
static int drain(void *argument)
{
	struct cst_recorder *recorder = argument;
	const struct cst_record *record;
	int ret = 0;

	record_code_drain(&recorder->code);
	while ((record = cst_session_next(recorder->session))) {
		ret |= record_describe_newcomer(recorder->session,
						recorder->description,
						&recorder->writer, record);
		writer_record(&recorder->writer, recorder->session, record);
	}
	writer_flush(&recorder->writer);
	if (recorder->writer.failed)
		ret = fail("%s could not be written whole", recorder->path);
	return ret || recorder->code.notices.failed ? -EIO : 0;
}

int cst_recorder_drain(struct cst_recorder *recorder, struct cst_error *err)
{
	return library_call(&recorder->object, drain, recorder, err);
}

static int finish(void *argument)
{
	struct cst_recorder *recorder = argument;
	struct cst_error err;
	int ret = 0;

	if (cst_session_stop(recorder->session, &err))
		ret = fail_driver(&err);
	record_code_drain(&recorder->code);
	ret |= record_code_finish(&recorder->code);
	ret |= drain(recorder);
	/* Only a start settles which sources stall. */
	ret |= record_describe(recorder->session, recorder->description);
	writer_session(&recorder->writer, recorder->description);
	ret |= writer_close(&recorder->writer);
	return ret ? -EIO : 0;
}

int cst_recorder_close(struct cst_recorder *recorder, struct cst_error *err)
{
	int ret;

	if (!recorder)
		return 0;
	ret = library_call(&recorder->object, finish, recorder, err);
	recorder_free(recorder);
	return ret;
}
