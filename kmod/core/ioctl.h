/* SPDX-License-Identifier: GPL-2.0-only */
/* Arguments of ioctls: the rules of size and growth, in one place. */
#ifndef CST_IOCTL_H
#define CST_IOCTL_H

#include <linux/cst_bus.h>
#include <linux/cst_code.h>
#include <linux/cst_inspect.h>
#include <linux/stddef.h>

union cst_args {
	struct cst_header header;
	struct cst_topology_args topology;
	struct cst_session_args session;
	struct cst_session_info session_info;
	struct cst_source_info source_info;
	struct cst_text_args text;
	struct cst_bus_args bus;
	struct cst_probe_info probe_info;
	struct cst_markers_args markers;
	struct cst_check_args check;
	struct cst_identify_args identify;
	struct cst_recover_args recover;
	struct cst_notice notice;
	struct cst_filters_args filters;
};

/**
 * struct cst_ioctl - a row of a descriptor's table; a zeroed row ends it
 * @cmd: the ioctl number
 * @min_bytes: size of the argument as first released
 * @bytes: its size today
 * @flags: the flags that are known
 * @reply: whether the argument is copied back on success
 * @run: the handler
 * @open: or the handler of one that returns a descriptor
 */
struct cst_ioctl {
	unsigned int cmd;
	u32 min_bytes;
	u32 bytes;
	u32 flags;
	bool reply;
	int (*run)(void *object, union cst_args *args, struct cst_error *err);
	struct file *(*open)(void *object, union cst_args *args,
			     struct cst_error *err);
};

#define CST_ARGS(type, last)                         \
	.min_bytes = offsetofend(struct type, last), \
	.bytes = sizeof(struct type)

long cst_ioctl_dispatch(const struct cst_ioctl *table, void *object,
			unsigned int cmd, unsigned long arg);

/*
 * A user's page can take for ever to come in, from FUSE, NFS or userfaultfd. So no lock
 * may be held around these, or around any other access to user memory.
 */
int cst_array_read(const struct cst_array *array, unsigned int index,
		   void *element, size_t bytes, struct cst_error *err);
void *cst_array_import(const struct cst_array *array, size_t bytes,
		       struct cst_error *err);
int cst_array_export(struct cst_array *array, const void *elements,
		     unsigned int count, size_t bytes, struct cst_error *err);

#endif /* CST_IOCTL_H */
