// SPDX-License-Identifier: MIT
/* Issuing ioctls, so that every failure comes with a message. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "internal.h"

#define DEVICE "/dev/cst"

/* Explains a failure that the driver did not, and returns -@error. */
int cst_fail_text(struct cst_error *err, int error, const char *fmt, ...)
{
	va_list args;

	if (err) {
		memset(err, 0, sizeof(*err));
		va_start(args, fmt);
		vsnprintf(err->message, sizeof(err->message), fmt, args);
		va_end(args);
	}
	return -error;
}

int cst_fail_errno(struct cst_error *err, int error, const char *what)
{
	return cst_fail_text(err, error, "%s: %s", what, strerror(error));
}

int cst_ioctl(int fd, unsigned int cmd, struct cst_header *header, size_t size,
	      struct cst_error *err)
{
	int ret;

	if (err)
		err->cause = CST_CAUSE_NONE;
	header->size = size;
	header->error = (uintptr_t)err;
	ret = ioctl(fd, cmd, header);
	if (ret >= 0)
		return ret;
	return err && err->cause ? -errno : cst_fail_errno(err, errno, DEVICE);
}

int cst_device_ioctl(unsigned int cmd, struct cst_header *header, size_t size,
		     struct cst_error *err)
{
	int ret, fd = open(DEVICE, O_RDWR | O_CLOEXEC);

	if (fd < 0 && errno == EACCES)
		return cst_fail_text(err, errno,
				     DEVICE
				     ": %s; it is for root and the group cst",
				     strerror(errno));
	if (fd < 0)
		return cst_fail_errno(err, errno,
				      errno == ENOENT ?
					      "cst.ko is not loaded: " DEVICE :
					      DEVICE);
	ret = cst_ioctl(fd, cmd, header, size, err);
	close(fd);
	return ret;
}

int cst_name_copy(char *to, const char *name)
{
	size_t length = strlen(name);

	if (length >= CST_NAME_LEN)
		return -ENAMETOOLONG;
	memcpy(to, name, length + 1);
	return 0;
}
