/* SPDX-License-Identifier: GPL-2.0-only */
/* What the core and the drivers of the components see of each other. */
#ifndef CST_COMPONENT_H
#define CST_COMPONENT_H

#include <linux/cst.h>
#include <linux/errno.h>
#include <linux/kernel.h>
/* Linux 5.10 has kvmalloc() here. */
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/types.h>

#define CST_MAX_PORTS 32
/* The part of an STM's software ports that is used. */
#define CST_STIMULUS_BYTES SZ_256K

/* A list of register offsets. */
#define CST_DUMP_END  0xffff
#define CST_DUMP(...) ((const u16[]){ __VA_ARGS__, CST_DUMP_END })

struct cst_binding;
struct cst_component;
struct cst_probe_ops;
struct cst_session;
struct cst_topology;
struct device;

struct cst_filters {
	unsigned int count;
	/* Sorted by address. */
	struct cst_filter items[CST_MAX_FILTERS];
};

#define cst_for_each_filter(filter, filters) \
	for ((filter) = (filters)->items;    \
	     (filter) < (filters)->items + (filters)->count; (filter)++)

/* What a session asks of each of its sources. */
struct cst_config {
	u32 flags;
	u32 sync_bytes;
	u32 timestamp_cycles;
	u32 strobe_cycles;
	u32 strobe_windows;
	struct cst_filters filters;
};

/* Where a sink's capture goes. With @dev, the sink writes to it by DMA. */
struct cst_buffer {
	struct device *dev;
	struct page *pages;
	dma_addr_t dma;
	void *memory;
	size_t bytes;
	/* For DMA: whether the writes reach the CPUs' caches. */
	bool coherent;
};

/* What a stopped sink has left in its buffer. */
struct cst_contents {
	size_t oldest;
	size_t bytes;
	bool wrapped;
	bool filled;
	/* Only from @recover: it is the whole RAM, and where it begins is unknown. */
	bool unordered;
};

/**
 * struct cst_source_ops - a trace unit's run on its CPU with interrupts off
 * @program: set up all that stays the same through a session, and read back
 *	into @info the registers that a decoder needs
 * @filter_fault: optional, on any CPU: why it cannot take these filters, or NULL
 * @refilter: while it is off, change only the filters
 * @enable: begin to trace under @trace_id, in the start/stop state @started.
 *	With @mark, send some byte even if nothing is traced.
 * @disable: stop, drain the source and return its start/stop state. It is off,
 *	and has not failed, with -EOVERFLOW: it dropped trace and has yet to say so.
 * @trigger: with %CST_FEATURE_TRIGGER: send one towards the sink, with a few bytes
 *	to push it along but no instruction trace
 * @stall: with %CST_FEATURE_STALL: say whether the core is to wait for the unit rather
 *	than let it overflow, and update @info
 * @first_timestamp: on any CPU: the first timestamp in the bytes that the unit sent after
 *	an @enable, with no option but timestamps; or 0
 *
 * @refilter, @enable and @disable run inside the scheduler, so they neither print nor
 * wake anything.
 */
struct cst_source_ops {
	int (*program)(struct cst_component *comp,
		       const struct cst_config *config,
		       struct cst_source_info *info, struct cst_error *err);
	const char *(*filter_fault)(struct cst_component *comp,
				    const struct cst_filters *filters);
	int (*refilter)(struct cst_component *comp,
			const struct cst_config *config, struct cst_error *err);
	int (*enable)(struct cst_component *comp, u8 trace_id, bool started,
		      bool mark, struct cst_error *err);
	int (*disable)(struct cst_component *comp, bool *started,
		       struct cst_error *err);
	int (*trigger)(struct cst_component *comp, u8 trace_id,
		       struct cst_error *err);
	int (*stall)(struct cst_component *comp, bool on,
		     struct cst_source_info *info, struct cst_error *err);
	u64 (*first_timestamp)(const u8 *trace, size_t bytes);
};

/**
 * struct cst_link_ops - pass trace on
 * @enable: connect the ports in the mask @inputs to @output
 * @drain: optional: push out what it holds, before the sink's flush
 * @disable: drain and disconnect; the link is off even if this fails
 */
struct cst_link_ops {
	int (*enable)(struct cst_component *comp, u32 inputs,
		      unsigned int output, struct cst_error *err);
	int (*drain)(struct cst_component *comp, struct cst_error *err);
	int (*disable)(struct cst_component *comp, struct cst_error *err);
};

/**
 * struct cst_sink_ops - store trace
 * @circular_only: it cannot stop when it is full
 * @stops_by_count: it stops when full only by counting from a trigger
 * @level_is_bound: @level is only an upper bound, so it tells nothing of the rate
 * @dma_device: for a sink in system memory, the device to allocate for
 * @start: capture into an empty buffer. In %CST_MODE_STOP_WHEN_FULL, stop when
 *	it is full or, with @stops_by_count, its length after the first trigger.
 *	In the other modes, wrap.
 * @level: optional: how many bytes the running sink has taken in; any context
 * @has_trigger: optional: whether a trigger has come with the trace. It shows only
 *	once a few more bytes have.
 * @flush: with @has_trigger: pull in what the route holds, and keep running
 * @stop_on_trigger: from now on, flush and stop when a CTI asks for a flush or,
 *	without @from_cti, just after a trigger arrives with the trace
 * @stopped: whether the sink has stopped by itself, in any context; NULL for a
 *	port
 * @stop: flush the route, stop and make the trace readable in the buffer. The
 *	sink is off even if this fails, and @contents is what could be saved.
 * @recover: optional, for an on-chip sink that is not claimed: stop it, and copy
 *	what its RAM holds from an earlier boot, the oldest first
 */
struct cst_sink_ops {
	bool circular_only;
	bool stops_by_count;
	bool level_is_bound;
	struct device *(*dma_device)(struct cst_component *comp);
	int (*start)(struct cst_component *comp, struct cst_buffer *buffer,
		     enum cst_mode mode, struct cst_error *err);
	size_t (*level)(struct cst_component *comp);
	bool (*has_trigger)(struct cst_component *comp);
	int (*flush)(struct cst_component *comp, struct cst_error *err);
	void (*stop_on_trigger)(struct cst_component *comp, bool from_cti);
	bool (*stopped)(struct cst_component *comp);
	int (*stop)(struct cst_component *comp, struct cst_buffer *buffer,
		    struct cst_contents *contents, struct cst_error *err);
	int (*recover)(struct cst_component *comp, struct cst_buffer *buffer,
		       struct cst_contents *contents, struct cst_error *err);
};

/**
 * struct cst_cti_ops - pass triggers on
 * @connect: join the trigger @inputs and @outputs, and no others, to a channel
 * @pulse: raise that channel once
 */
struct cst_cti_ops {
	int (*connect)(struct cst_component *comp, u32 inputs, u32 outputs,
		       struct cst_error *err);
	void (*pulse)(struct cst_component *comp);
};

/**
 * struct cst_port_layout - an STM's software ports
 * @channel_bytes: the size of a channel
 * @data_offset: where in it a store makes a timestamped marker
 */
struct cst_port_layout {
	u32 channel_bytes;
	u32 data_offset;
};

/**
 * struct cst_driver - one kind of component
 * @name: the kind, for messages
 * @nr_inputs: the most input ports that the kind can have
 * @nr_outputs: likewise, output ports
 * @regs_bytes: size and alignment of its registers; 0 for CoreSight's 4 KiB
 * @priv_bytes: size of the component's zeroed private data
 * @unsupported: the kind is only listed
 * @coresight: whether it has CoreSight's management registers
 * @dump: registers that help with a fault, and can be read once it is claimed
 * @parent: for a bus probe, the kind that it must feed
 * @probe: check the ID registers and fill the out fields of the description.
 *	Kinds without it have no registers, and pass on all that they get.
 * @start: for a kind that sessions share, make it run; its first user has come
 * @stop: undo @start
 * @claim: unlock and claim the component and make it idle, so that it neither
 *	passes trace on nor holds it up
 * @release: undo @claim
 * @count: for a timestamp counter, its value; any context
 * @source: for a CPU's trace unit
 * @markers: for Arm's STM
 * @ports: likewise
 * @cti: for a CTI
 * @bus: for a bus probe
 * @link: for a link that has registers
 * @sink: for a sink
 *
 * The core has powered the component before any operation, and runs those of
 * a component with a CPU on that CPU, with interrupts off.
 */
struct cst_driver {
	const char *name;
	unsigned int nr_inputs;
	unsigned int nr_outputs;
	size_t regs_bytes;
	size_t priv_bytes;
	bool unsupported;
	bool coresight;
	const u16 *dump;
	const struct cst_driver *parent;
	int (*probe)(struct cst_component *comp, struct cst_error *err);
	int (*start)(struct cst_component *comp, struct cst_error *err);
	void (*stop)(struct cst_component *comp);
	int (*claim)(struct cst_component *comp, struct cst_error *err);
	void (*release)(struct cst_component *comp);
	u64 (*count)(struct cst_component *comp);
	const struct cst_source_ops *source;
	const struct cst_source_ops *markers;
	const struct cst_port_layout *ports;
	const struct cst_cti_ops *cti;
	const struct cst_probe_ops *bus;
	const struct cst_link_ops *link;
	const struct cst_sink_ops *sink;
};

struct cst_component {
	struct cst_component_desc desc;
	const struct cst_driver *driver;
	struct cst_topology *topo;
	struct cst_binding *binding;
	void __iomem *regs;
	/* An STM's software ports, and the pages of them that programs have. */
	struct cst_binding *stimulus_binding;
	void __iomem *stimulus;
	unsigned int nr_channels;
	DECLARE_BITMAP(stimulus_pages, CST_STIMULUS_BYTES / SZ_4K);
	/* What a bus probe feeds, and where. That sends under its @trace_id. */
	struct cst_component *parent;
	unsigned int parent_port;
	u8 trace_id;
	/* The ports that links use, as masks. */
	u32 inputs;
	u32 outputs;
	/* Under cst_lock. */
	struct cst_session *owner;
	/* Also true without an owner, while the doctor has claimed it. */
	bool acquired;
	unsigned int power_users;
	/* Whether the last claim found the tag of software that is gone. */
	bool recovered;
	/* What registers held before this claim wrote them; an ETMv4 can have 90. */
	struct cst_reg found[96];
	unsigned int nr_found;
	/* A debugger has taken it over, so its TISCI device must stay on. */
	bool leave_on;
	/* A sink that is to stop after a trigger which comes with the trace. */
	bool awaits_trigger;
	/* A trace unit whose timestamps are those of get_cycles(). */
	bool stamps_from_cpu;
	/* Why it has no binding. */
	struct cst_error unbound;
	void *priv;
};

static inline size_t cst_regs_bytes(const struct cst_component *comp)
{
	return comp->driver->regs_bytes ?: SZ_4K;
}

__printf(4, 5) int cst_fail(struct cst_error *err, enum cst_cause cause,
			    const struct cst_component *comp, const char *fmt,
			    ...);
int cst_fail_unsupported(struct cst_error *err,
			 const struct cst_component *comp);
u64 cst_property(const struct cst_component *comp, enum cst_property_key key,
		 u64 otherwise);
struct device *cst_binding_dma_device(struct cst_binding *binding,
				      unsigned int address_bits);

#endif /* CST_COMPONENT_H */
