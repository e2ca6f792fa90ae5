/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What CP Tracers of both generations share: transactions, time and windows. */
#ifndef VBOARD_TI_BUS_H
#define VBOARD_TI_BUS_H

#include "layout.h"

#define NEVER	     UINT64_MAX
#define MAX_COUNTERS 8
#define EMU_LINES    2

#define DIR_WRITE 0
#define DIR_READ  1

/* CP Tracer 2's names. Generation 1 sees a few of them, under its own. */
enum signal {
	ADDRESS,
	ROUTEID,
	AMODE,
	DIR,
	EXCL,
	ORDERID,
	CSIDEBAND,
	CHANID,
	CMSIDEBAND,
	PABLE,
	BYTECOUNT,
	PRIORITY,
	EPRIORITY,
	CLSIZE,
	PRIV,
	DTYPE,
	RSEL,
	INTEREST,
	EMUDBG,
	INNER,
	OUTER,
	SDOMAIN,
	QOS,
	SECURE,
	MEMTYPE,
	OPCODE,
	VIRTID,
	PRIVID,
	ATYPE,
	ASEL,
	FWPASS,
	FLUSH,
	/* What the target makes of it, in cycles. */
	WAIT,
	CREDIT,
	SIGNALS
};

enum dtype {
	DTYPE_CPU_DATA,
	DTYPE_CPU_INSTRUCTION,
	DTYPE_DMA,
};

struct transaction {
	u64 signal[SIGNALS];
};

enum fate {
	FATE_FILTERED,
	FATE_MATCHED,
	FATE_SENT,
	FATE_LOST,
	/* The first to be lost in an overflow. */
	FATE_OVERFLOW,
};

/* A probe or tracer. */
struct monitor {
	struct component c;
	bool running;
	/* When expire() is to be called. */
	u64 due_ns;

	unsigned int run;
	u64 hz, run_start_ns;
	u64 window, window_cycles, window_start_ns, window_end_ns;
	/* What happened in this window, and what the registers show. */
	u64 counts[MAX_COUNTERS], shown[MAX_COUNTERS];
	bool exporting;

	u64 fifo_empty_ns, first_loss_ns, last_loss_ns, losses;
	unsigned int losses_ordered;
};

struct monitor_ops {
	/* By enum signal; those that it cannot see have no name. */
	const struct quantity *signals;
	const struct layout_ops *layout;
	/* Start or stop, now that a register or the power may have changed. */
	void (*update)(struct monitor *m);
	void (*expire)(struct monitor *m);
	void (*observe)(struct monitor *m, struct transaction *t);
	/* Add what the bus makes of a CPU's access. */
	void (*from_cpu)(struct transaction *t,
			 const struct vboard_access *access);
	/* Make a script's signals agree. Noise is NULL unless it is random. */
	void (*from_script)(struct transaction *t, u64 given, u64 *noise);
	/* A pulse on an EMU line. Returns true if it has to start or stop. */
	bool (*trigger)(struct monitor *m, unsigned int line);
};

/* bus.c */
extern u64 bus_now_ns;
void bus_add(struct component *c);
const char *bus_draw_again(void);
void bus_advance(void);
void bus_update(void);
const char *bus_pulse(unsigned int line);
void bus_trigger_out(unsigned int line);
const char *bus_query(const char *key, FILE *out);

/* monitor.c */
void monitor_start(struct monitor *m, u64 hz, u64 window_cycles);
void monitor_stop(struct monitor *m);
void monitor_next_window(struct monitor *m);
u64 monitor_cycles_ns(const struct monitor *m, u64 cycles);
void monitor_add(struct monitor *m, unsigned int counter, u64 amount);
void monitor_raise(struct monitor *m, unsigned int counter, u64 level);
u32 monitor_read(struct monitor *m, unsigned int counter, unsigned int bits);
u32 monitor_limit(u64 count, unsigned int bits);
bool monitor_in_range(u64 address, u64 low, u64 high);
enum fate monitor_queue(struct monitor *m);
bool monitor_log_window(const struct monitor *m, const char *mode);
void monitor_log_transaction(const struct monitor *m,
			     const struct transaction *t, enum fate fate);

/* traffic.c */
const char *traffic_command(char *line);
u64 traffic_due_ns(void);
void traffic_issue(void);
void traffic_skip(void);
unsigned int traffic_unfinished(void);

static inline u64 gtc_count(u64 ns)
{
	return ns / (NS_PER_SECOND / board.machine.counter_hz);
}

#endif
