/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * Notices: what a session with %CST_SESSION_NOTICES tells of the processes that it follows.
 *
 * A decoder needs the code that ran, and a file can be overwritten a moment after it was
 * mapped. So a thread that maps a file's code waits, on its way back to user mode, until the reader
 * has given back the notice of that. Meanwhile the reader can save the code, and set the
 * filters that the process now needs. Every slice that can run the new code begins after
 * the notice's time.
 *
 * A thread waits for at most 10 s since the reader last took a notice, or 1 s if it has a
 * signal to handle. Its process then runs without filters, until the reader sets some.
 *
 * poll() reports POLLPRI while there is a notice to take.
 */
#ifndef _UAPI_LINUX_CST_CODE_H
#define _UAPI_LINUX_CST_CODE_H

#include <linux/cst.h>

/**
 * enum cst_notice_type - readers skip the types that they do not know
 * @CST_NOTICE_CODE: a range of the process is executable. It is new, or its
 *	protection has changed. Only with %CST_SESSION_USER.
 * @CST_NOTICE_FORK: the process was created, with its parent's code and filters
 * @CST_NOTICE_EXEC: it has dropped all its code, and has the session's filters again
 * @CST_NOTICE_LOST: some notices could not be kept
 * @CST_NOTICE_END: no followed thread is left
 */
enum cst_notice_type {
	CST_NOTICE_CODE = 1,
	CST_NOTICE_FORK,
	CST_NOTICE_EXEC,
	CST_NOTICE_LOST,
	CST_NOTICE_END,
};

/**
 * enum cst_code_flags - what lies in a range of code
 * @CST_CODE_FILE: it is mapped from a regular file
 * @CST_CODE_MODIFIED: some of its pages may differ from that file
 * @CST_CODE_WRITABLE: the process can change it with no further notice
 * @CST_CODE_SHARED: so can any other process
 * @CST_CODE_PINNED: the driver has kept its pages, which outlast the process. It
 *	does that for up to 16 MiB of a file's code that has become writable.
 */
enum cst_code_flags {
	CST_CODE_FILE = 1 << 0,
	CST_CODE_MODIFIED = 1 << 1,
	CST_CODE_WRITABLE = 1 << 2,
	CST_CODE_SHARED = 1 << 3,
	CST_CODE_PINNED = 1 << 4,
};

/**
 * struct cst_notice - %CST_IOC_NEXT_NOTICE; all but @header is output
 * @header: no flags
 * @type: an &enum cst_notice_type
 * @flags: &enum cst_code_flags
 * @pid: the process, in the PID namespace of the session's creator
 * @parent_pid: for %CST_NOTICE_FORK, the process that created it
 * @time_ns: CLOCK_MONOTONIC; 0 for code that was there when the session was made
 * @start: where the range begins
 * @bytes: its length
 * @offset: where it begins in its file
 * @cookie: that of the process's filters now; 0 for the session's own
 * @name: of a range that the kernel provides, such as "[vdso]"; else empty
 */
struct cst_notice {
	struct cst_header header;
	__u32 type;
	__u32 flags;
	__u32 pid;
	__u32 parent_pid;
	__aligned_u64 time_ns;
	__aligned_u64 start;
	__aligned_u64 bytes;
	__aligned_u64 offset;
	__aligned_u64 cookie;
	char name[16];
};

/**
 * struct cst_filters_args - %CST_IOC_SET_FILTERS
 * @header: no flags
 * @filters: &struct cst_filter elements, with a trigger if the session has one
 * @cookie: any value, to come back with later notices of the process and its children
 *
 * A thread keeps its started or stopped state. One that runs with no start or stop
 * address becomes started. An exec resets the state as the session's own filters say.
 */
struct cst_filters_args {
	struct cst_header header;
	struct cst_array filters;
	__aligned_u64 cookie;
};

/*
 * On a session: gives the last notice back, and fills a &struct cst_notice with the next.
 * -EAGAIN if there is none.
 */
#define CST_IOC_NEXT_NOTICE _IO(CST_IOC_TYPE, 0x4a)

/*
 * On a session, with a bare &struct cst_header: returns a read-only descriptor for the last
 * notice, which is closed on exec. It is of the mapped file, if the caller may read that.
 * With the flag %CST_CODE_PINNED it is of the pinned pages, as they are at each pread().
 * Those count against the same limit as a ring.
 */
#define CST_IOC_OPEN_CODE _IO(CST_IOC_TYPE, 0x4b)

/* On a session: gives the last notice's process the filters of a &struct cst_filters_args. */
#define CST_IOC_SET_FILTERS _IO(CST_IOC_TYPE, 0x4c)

#endif /* _UAPI_LINUX_CST_CODE_H */
