// SPDX-License-Identifier: GPL-2.0-only
/* The descriptor of a session. */
#include <linux/anon_inodes.h>
#include <linux/module.h>
#include <linux/nospec.h>

#include "compat.h"
#include "ioctl.h"
#include "session.h"
#include "stream.h"
#include "bus.h"

static int session_do_start(void *session, union cst_args *args,
			    struct cst_error *err)
{
	return cst_session_start(session, err);
}

static int session_do_stop(void *session, union cst_args *args,
			   struct cst_error *err)
{
	return cst_session_stop(session, err);
}

static int session_pause(void *session, union cst_args *args,
			 struct cst_error *err)
{
	return cst_session_pause(session, true, err);
}

static int session_resume(void *session, union cst_args *args,
			  struct cst_error *err)
{
	return cst_session_pause(session, false, err);
}

static int session_trigger(void *session, union cst_args *args,
			   struct cst_error *err)
{
	return cst_session_trigger(session, err);
}

static int session_info(void *object, union cst_args *args,
			struct cst_error *err)
{
	struct cst_session_info *info = &args->session_info;
	struct cst_session *session = object;

	if (info->reserved)
		return cst_fail(err, CST_CAUSE_REQUEST, NULL,
				"a reserved field is not zero");
	strscpy_pad(info->sink, cst_session_sink_name(session),
		    sizeof(info->sink));
	info->buffer_bytes = cst_ring_buffer(session->ring)->bytes *
			     session->ring->area.nr_segments;
	info->id = session->id;
	info->flags = session->config.flags;
	info->pid = session->pid;
	info->trampoline = session->config.flags & CST_SESSION_KERNEL ?
				   CST_TRAMPOLINE_ADDRESS :
				   0;
	/* A session that reads as stopped has published all its records. */
	mutex_lock(&session->lock);
	info->nr_sources = session->nr_sources + !!session->markers.comp +
			   session->nr_probes;
	info->state = cst_session_state(session);
	mutex_unlock(&session->lock);
	return 0;
}

static const struct cst_source *session_find_source(struct cst_session *session,
						    u32 index)
{
	const struct cst_source *source;

	cst_for_each_source(source, session)
		if (source->info.index == index)
			return source;
	source = &session->markers;
	return source->comp && source->info.index == index ? source : NULL;
}

static int session_source_info(void *object, union cst_args *args,
			       struct cst_error *err)
{
	struct cst_header header = args->header;
	struct cst_session *session = object;
	u32 index = args->source_info.index;
	const struct cst_source *source;

	mutex_lock(&session->lock);
	source = session_find_source(session, index);
	if (source)
		args->source_info = source->info;
	mutex_unlock(&session->lock);
	if (!source)
		return cst_fail(err, CST_CAUSE_NOT_FOUND, NULL,
				"the session has no source %u", index);
	args->header = header;
	return 0;
}

static int session_probe_info(void *object, union cst_args *args,
			      struct cst_error *err)
{
	struct cst_header header = args->header;
	struct cst_session *session = object;
	u32 index = args->probe_info.index;

	if (index >= session->nr_probes)
		return cst_fail(err, CST_CAUSE_NOT_FOUND, NULL,
				"the session has no probe %u", index);
	index = array_index_nospec(index, session->nr_probes);
	mutex_lock(&session->lock);
	args->probe_info = session->probes[index].info;
	mutex_unlock(&session->lock);
	args->header = header;
	return 0;
}

static int session_set_probes(void *session, union cst_args *args,
			      struct cst_error *err)
{
	return cst_bus_set_probes(session, &args->bus, err);
}

static int session_read_text(void *object, union cst_args *args,
			     struct cst_error *err)
{
	struct cst_session *session = object;

	if (!(session->config.flags & CST_SESSION_KERNEL))
		return cst_fail(
			err, CST_CAUSE_PRIVILEGE, NULL,
			"only a session that traces the kernel may read its code");
	return cst_text_read(&args->text);
}

static bool session_gives_notices(const struct cst_session *session)
{
	return IS_ENABLED(CONFIG_PERF_EVENTS) &&
	       (session->config.flags & CST_SESSION_NOTICES);
}

static int session_fail_without_notices(struct cst_error *err)
{
	return cst_fail(err, CST_CAUSE_REQUEST, NULL,
			"the session gives no notices");
}

static int session_next_notice(void *object, union cst_args *args,
			       struct cst_error *err)
{
	struct cst_session *session = object;

	if (!session_gives_notices(session))
		return session_fail_without_notices(err);
	return cst_notices_next(session->follower, &args->notice);
}

static struct file *session_open_code(void *object, union cst_args *args,
				      struct cst_error *err)
{
	struct cst_session *session = object;

	if (!session_gives_notices(session))
		return ERR_PTR(session_fail_without_notices(err));
	return cst_notices_open(&session->follower->notices,
				args->header.flags & CST_CODE_PINNED, err);
}

static int session_set_filters(void *session, union cst_args *args,
			       struct cst_error *err)
{
	if (!session_gives_notices(session))
		return session_fail_without_notices(err);
	return cst_program_set_filters(session, &args->filters, err);
}

static const struct cst_ioctl session_ioctls[] = {
	{ .cmd = CST_IOC_START,
	  CST_ARGS(cst_header, error),
	  .run = session_do_start },
	{ .cmd = CST_IOC_STOP,
	  CST_ARGS(cst_header, error),
	  .run = session_do_stop },
	{ .cmd = CST_IOC_PAUSE,
	  CST_ARGS(cst_header, error),
	  .run = session_pause },
	{ .cmd = CST_IOC_RESUME,
	  CST_ARGS(cst_header, error),
	  .run = session_resume },
	{ .cmd = CST_IOC_TRIGGER,
	  CST_ARGS(cst_header, error),
	  .run = session_trigger },
	{
		.cmd = CST_IOC_SESSION_INFO,
		CST_ARGS(cst_session_info, reserved),
		.reply = true,
		.run = session_info,
	},
	{
		.cmd = CST_IOC_SOURCE_INFO,
		CST_ARGS(cst_source_info, regs),
		.reply = true,
		.run = session_source_info,
	},
	{
		.cmd = CST_IOC_READ_TEXT,
		CST_ARGS(cst_text_args, bytes),
		.reply = true,
		.run = session_read_text,
	},
	{
		.cmd = CST_IOC_PROBE_INFO,
		CST_ARGS(cst_probe_info, regs),
		.reply = true,
		.run = session_probe_info,
	},
	{
		.cmd = CST_IOC_SET_PROBES,
		CST_ARGS(cst_bus_args, reserved),
		.run = session_set_probes,
	},
	{
		.cmd = CST_IOC_NEXT_NOTICE,
		CST_ARGS(cst_notice, name),
		.reply = true,
		.run = session_next_notice,
	},
	{
		.cmd = CST_IOC_OPEN_CODE,
		CST_ARGS(cst_header, error),
		.flags = CST_CODE_PINNED,
		.open = session_open_code,
	},
	{
		.cmd = CST_IOC_SET_FILTERS,
		CST_ARGS(cst_filters_args, cookie),
		.run = session_set_filters,
	},
	{}
};

static long session_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	return cst_ioctl_dispatch(session_ioctls, file->private_data, cmd, arg);
}

static __poll_t session_poll(struct file *file, poll_table *wait)
{
	struct cst_session *session = file->private_data;
	__poll_t events = 0;

	if (session_gives_notices(session))
		events = cst_notices_poll(&session->follower->notices, file,
					  wait);
	/* A thread that waits for notices alone is not woken for each segment. */
	if (!(poll_requested_events(wait) & (EPOLLIN | EPOLLRDNORM)))
		return events;
	cst_stream_retry(session);
	return events | cst_ring_poll(session->ring, file, wait);
}

static int session_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct cst_session *session = file->private_data;

	return cst_ring_mmap(session->ring, vma);
}

static int session_release(struct inode *inode, struct file *file)
{
	cst_session_destroy(file->private_data);
	return 0;
}

static const struct file_operations session_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = session_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.poll = session_poll,
	.mmap = session_mmap,
	.release = session_release,
};

/* Takes over a new session, or passes on the error in its place. */
struct file *cst_session_open(struct cst_session *session)
{
	struct file *file;

	if (IS_ERR(session))
		return ERR_CAST(session);
	file = anon_inode_getfile("[cst-session]", &session_fops, session,
				  O_RDWR);
	if (IS_ERR(file))
		cst_session_destroy(session);
	return file;
}
