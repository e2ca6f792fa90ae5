// SPDX-License-Identifier: MIT
/* The kernel's uevents: see its Documentation/core-api/cpu_hotplug.rst. */
#include <errno.h>
#include <fnmatch.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "hotplug.h"
#include "numbers.h"
#include "util.h"

#define KERNEL_GROUP 1
#define OFFLINE	     "offline@/devices/system/cpu/cpu"

int hotplug_open(void)
{
	struct sockaddr_nl address = { AF_NETLINK, .nl_groups = KERNEL_GROUP };
	int fd = track_fd(socket(AF_NETLINK,
				 SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
				 NETLINK_KOBJECT_UEVENT));

	if (fd >= 0 && !bind(fd, (struct sockaddr *)&address, sizeof(address)))
		return fd;
	note("cannot watch for the kernel's news of CPUs and modules: %s",
	     strerror(errno));
	if (fd >= 0)
		release_fd(fd);
	return -1;
}

bool hotplug_next(int fd, int *cpu)
{
	char title[64] = {};
	uint64_t number;

	while (recv(fd, title, sizeof(title) - 1, 0) >= 0) {
		if (strncmp(title, OFFLINE, strlen(OFFLINE)) != 0 ||
		    !parse_number(title + strlen(OFFLINE), &number))
			continue;
		*cpu = (int)number;
		return true;
	}
	*cpu = ANY_CPU;
	return errno == ENOBUFS;
}

size_t hotplug_count_modules(int fd)
{
	char title[64] = {};
	size_t count = 0;

	while (recv(fd, title, sizeof(title) - 1, 0) >= 0)
		count += !fnmatch("*@/module/*", title, FNM_PATHNAME);
	/* What has been dropped may have been any number. */
	return errno == ENOBUFS ? count + 2 : count;
}
