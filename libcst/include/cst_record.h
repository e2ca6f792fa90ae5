/* SPDX-License-Identifier: MIT */
/*
 * libcst-record: saves a session as a .cst file, with its mappings, code and losses, which
 * "cst report" and libcst-decode then read anywhere. The conventions are <cst.h>'s: the
 * library neither prints nor exits, and keeps nothing between calls but in its objects.
 *
 * One thread at a time may use a recorder. After -ENOMEM it can only be closed.
 */
#ifndef LIBCST_RECORD_H
#define LIBCST_RECORD_H

#include <cst.h>

#ifdef __cplusplus
extern "C" {
#endif

struct cst_recorder;

/**
 * struct cst_recorder_options - grows at the end; zeroes are the defaults
 * @size: of this structure, as the caller knows it
 * @log: gets each remark and each cause of a failure, as a sentence that lasts for the call
 * @context: for @log
 */
struct cst_recorder_options {
	size_t size;
	void (*log)(const char *message, void *context);
	void *context;
};

/*
 * Creates the file at @path, readable only by its owner, and saves the code that is mapped
 * now. An earlier file is kept as @path.old. @session traces CPUs, has not been started, and
 * must outlive the recorder, which reads its ring from now on. @options may be NULL.
 *
 * A session with CST_SESSION_CHILDREN also needs CST_SESSION_NOTICES.
 * Errors: -EINVAL (@err says why), -ENOMEM.
 */
int cst_recorder_open(struct cst_recorder **recorder,
		      struct cst_session *session, const char *path,
		      const struct cst_recorder_options *options,
		      struct cst_error *err);

/*
 * Saves what has come so far. Call it whenever the session's descriptor has POLLIN or POLLPRI.
 * A short recording into a buffer needs no such call. Errors: -EIO, -ENOMEM.
 */
int cst_recorder_drain(struct cst_recorder *recorder, struct cst_error *err);

/*
 * Stops the session, saves the rest, and frees the recorder, whatever it returns. The file
 * can be read after a failure too, and then shows a loss. Errors: -EIO, -ENOMEM.
 */
int cst_recorder_close(struct cst_recorder *recorder, struct cst_error *err);

#ifdef __cplusplus
}
#endif

#endif /* LIBCST_RECORD_H */
