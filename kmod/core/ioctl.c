// SPDX-License-Identifier: GPL-2.0-only
/* Arguments of ioctls: the rules of size and growth, in one place. */
#include <linux/build_bug.h>
#include <linux/cst_ring.h>
#include <linux/fcntl.h>
#include <linux/file.h>
#include <linux/kernel.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "component.h"
#include "ioctl.h"

/* Bounds the search for non-zero bytes in a newer caller's structure. */
#define MAX_STRUCT_BYTES SZ_4K

static_assert(sizeof(struct cst_error) == 256);
static_assert(sizeof(struct cst_header) == 16);
static_assert(sizeof(struct cst_component_desc) == 64);
static_assert(sizeof(struct cst_link_desc) == 8);
static_assert(sizeof(struct cst_property_desc) == 48);
static_assert(sizeof(struct cst_field_desc) == 72);
static_assert(sizeof(struct cst_topology_args) == 80);
static_assert(sizeof(struct cst_source_desc) == 40);
static_assert(sizeof(struct cst_filter) == 24);
static_assert(sizeof(struct cst_session_args) == 112);
static_assert(sizeof(struct cst_session_info) == 88);
static_assert(sizeof(struct cst_source_info) == 328);
static_assert(sizeof(struct cst_text_args) == 40);
static_assert(sizeof(struct cst_probe_desc) == 256);
static_assert(sizeof(struct cst_bus_args) == 72);
static_assert(sizeof(struct cst_probe_info) == 232);
static_assert(sizeof(struct cst_markers_args) == 32);
static_assert(sizeof(struct cst_check_args) == 824);
static_assert(sizeof(struct cst_identify_args) == 88);
static_assert(sizeof(struct cst_recover_args) == 72);
static_assert(sizeof(struct cst_notice) == 88);
static_assert(sizeof(struct cst_filters_args) == 40);
static_assert(sizeof(struct cst_ring_control) == 40);
static_assert(sizeof(struct cst_record) == 64);

static int ioctl_args_read(const struct cst_ioctl *op, union cst_args *args,
			   void __user *from, u32 size)
{
	int ret;

	if (size < op->min_bytes)
		return -EINVAL;
	if (size > MAX_STRUCT_BYTES)
		return -E2BIG;
	ret = copy_struct_from_user(args, op->bytes, from, size);
	/* User space may have changed it since the first read. */
	args->header.size = size;
	return ret;
}

/* Too large for the stack of a 32-bit kernel. */
struct call {
	union cst_args args;
	struct cst_error err;
};

static int ioctl_reply(const struct cst_ioctl *op, struct call *call,
		       void __user *user, int ret)
{
	struct cst_header *header = &call->args.header;

	if (ret < 0 && header->error &&
	    copy_to_user(u64_to_user_ptr(header->error), &call->err,
			 sizeof(call->err)))
		return -EFAULT;
	if (ret >= 0 && op->reply &&
	    copy_to_user(user, &call->args, min(header->size, op->bytes)))
		return -EFAULT;
	return ret;
}

/* The descriptor comes last, as it cannot be taken back. */
static int ioctl_run_open(const struct cst_ioctl *op, void *object,
			  struct call *call, void __user *user)
{
	struct file *file = op->open(object, &call->args, &call->err);
	int fd;

	if (IS_ERR(file))
		return ioctl_reply(op, call, user, PTR_ERR(file));
	fd = ioctl_reply(op, call, user, 0);
	if (!fd)
		fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		fput(file);
	else
		fd_install(fd, file);
	return fd;
}

static int ioctl_run(const struct cst_ioctl *op, void *object,
		     struct call *call, void __user *user)
{
	struct cst_header *header = &call->args.header;
	u32 size;
	int ret;

	if (get_user(size, (u32 __user *)user))
		return -EFAULT;
	ret = ioctl_args_read(op, &call->args, user, size);
	if (ret)
		return ret;

	if (header->flags & ~op->flags) {
		ret = cst_fail(&call->err, CST_CAUSE_REQUEST, NULL,
			       "unknown flags %#x", header->flags & ~op->flags);
		return ioctl_reply(op, call, user, ret);
	}
	if (op->open)
		return ioctl_run_open(op, object, call, user);
	return ioctl_reply(op, call, user,
			   op->run(object, &call->args, &call->err));
}

long cst_ioctl_dispatch(const struct cst_ioctl *table, void *object,
			unsigned int cmd, unsigned long arg)
{
	const struct cst_ioctl *op = table;
	struct call *call;
	int ret;

	while (op->cmd && op->cmd != cmd)
		op++;
	if (!op->cmd)
		return -ENOTTY;
	call = kzalloc(sizeof(*call), GFP_KERNEL);
	if (!call)
		return -ENOMEM;
	ret = ioctl_run(op, object, call, (void __user *)arg);
	kfree(call);
	return ret;
}

static int ioctl_array_check(const struct cst_array *array, size_t bytes,
			     struct cst_error *err)
{
	if (array->element_bytes >= bytes &&
	    array->element_bytes <= MAX_STRUCT_BYTES)
		return 0;
	return cst_fail(err, CST_CAUSE_REQUEST, NULL,
			"array elements of %u bytes; expected %zu",
			array->element_bytes, bytes);
}

static void __user *ioctl_array_element(const struct cst_array *array,
					unsigned int index)
{
	return u64_to_user_ptr(array->pointer) + index * array->element_bytes;
}

int cst_array_read(const struct cst_array *array, unsigned int index,
		   void *element, size_t bytes, struct cst_error *err)
{
	int ret = ioctl_array_check(array, bytes, err);

	if (ret)
		return ret;
	return copy_struct_from_user(element, bytes,
				     ioctl_array_element(array, index),
				     array->element_bytes);
}

/* Returns the elements, whose count the caller has checked, to be freed with kvfree(). */
void *cst_array_import(const struct cst_array *array, size_t bytes,
		       struct cst_error *err)
{
	void *elements = kvcalloc(array->count, bytes, GFP_KERNEL);
	unsigned int i;
	int ret;

	if (!elements)
		return ERR_PTR(-ENOMEM);
	for (i = 0; i < array->count; i++) {
		ret = cst_array_read(array, i, elements + i * bytes, bytes, err);
		if (ret) {
			kvfree(elements);
			return ERR_PTR(ret);
		}
	}
	return elements;
}

/* Writes as many of the @count @elements as fit, and makes that the array's count. */
int cst_array_export(struct cst_array *array, const void *elements,
		     unsigned int count, size_t bytes, struct cst_error *err)
{
	unsigned int i, fitting = min(count, array->count);
	int ret = fitting ? ioctl_array_check(array, bytes, err) : 0;
	void __user *to;

	if (ret)
		return ret;
	for (i = 0; i < fitting; i++) {
		to = ioctl_array_element(array, i);
		if (copy_to_user(to, elements + i * bytes, bytes) ||
		    clear_user(to + bytes, array->element_bytes - bytes))
			return -EFAULT;
	}
	array->count = count;
	return 0;
}
