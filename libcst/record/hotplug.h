/* SPDX-License-Identifier: MIT */
/* Learning that a CPU has gone offline, even if it is back already. */
#ifndef CST_HOTPLUG_H
#define CST_HOTPLUG_H

#include <stdbool.h>
#include <stddef.h>

#define ANY_CPU (-1)

/* Returns a descriptor to poll, or says why not. */
int hotplug_open(void);

/* Takes the next CPU that has gone, if any. It is ANY_CPU if news was lost. */
bool hotplug_next(int fd, int *cpu);
/* Takes all the news, and returns how often a module has come or gone. */
size_t hotplug_count_modules(int fd);

#endif /* CST_HOTPLUG_H */
