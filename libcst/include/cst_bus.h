/* SPDX-License-Identifier: MIT */
/*
 * libcst: bus profiling with TI's CP Tracer. The conventions are <cst.h>'s.
 *
 *   frames -> STP packets -> messages -> records -> metrics
 *                     polled samples ----^
 */
#ifndef LIBCST_BUS_H
#define LIBCST_BUS_H

#include <cst.h>
#include <linux/cst_bus.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sessions. <linux/cst_bus.h> describes the structures. */

/*
 * Returns a request for cst_session_open(), or NULL. @flags are from
 * &enum cst_bus_flags. When traced, it also takes a sink and a mode.
 */
struct cst_request *cst_request_new_bus(unsigned int flags);

/* @size is that of *@desc as the caller knows it. Errors: -E2BIG, -ENOMEM. */
int cst_request_add_probe(struct cst_request *request,
			  const struct cst_probe_desc *desc, size_t size);

/* Sets a paused or stopped session's probes up as in @request. */
int cst_session_set_probes(struct cst_session *session,
			   const struct cst_request *request,
			   struct cst_error *err);

/* -ENOENT: no such probe. */
int cst_session_get_probe(struct cst_session *session, unsigned int index,
			  struct cst_probe_info *info, size_t size);

/* Layouts: the positions of fields that TI has not published. */

struct cst_layout;

/*
 * Returns an empty layout for the caller to free, or NULL. @kind is
 * CST_KIND_CPT2_PROBE or CST_KIND_CPT1_TRACER.
 */
struct cst_layout *cst_layout_new(enum cst_kind kind);
void cst_layout_free(struct cst_layout *layout);

/*
 * Sets or replaces one entry, given as in a layout file, in any letter case.
 * Errors: -ENOENT (no such section or key), -EINVAL (@err says why).
 */
int cst_layout_set(struct cst_layout *layout, const char *section,
		   const char *key, const char *value, struct cst_error *err);

/* -EINVAL if the entries of a message contradict each other. */
int cst_layout_check(const struct cst_layout *layout, struct cst_error *err);

/* The sections, or the keys of @section, that can be set; NULL past the end. */
const char *cst_layout_name(const struct cst_layout *layout,
			    const char *section, unsigned int index);

/* Replaces the register fields of @topo with those of @layout. */
void cst_topology_set_layout(struct cst_topology *topo,
			     const struct cst_layout *layout);

/* The name of an attribute in layouts, or NULL past the last. */
const char *cst_attribute_name(enum cst_attribute attribute);

/* MIPI's System Trace Protocol. */

enum cst_stp_type {
	CST_STP_DATA,
	CST_STP_FLAG,
	CST_STP_NULL,
	CST_STP_MASTER,
	CST_STP_CHANNEL,
	/* Data of this master was lost, or of any. */
	CST_STP_MASTER_ERROR,
	CST_STP_GLOBAL_ERROR,
	CST_STP_SYNC,
	CST_STP_VERSION,
	CST_STP_TRIGGER,
	CST_STP_FREQUENCY,
	/* USER, TIME and XSYNC packets, and TI's granularity. */
	CST_STP_OTHER,
	/* No packet: @value nibbles came before the first sync, or were invalid. */
	CST_STP_UNSYNCED,
	CST_STP_INVALID,
};

#define CST_STP_MARKED	    (1 << 0)
#define CST_STP_TIMESTAMPED (1 << 1)
/* STP 1.0 only: the packet that named the master has been lost. */
#define CST_STP_NO_MASTER (1 << 2)

/*
 * @bits is the size of @value in the packet. @master, @channel and @timestamp
 * are those in force after it. @offset is where it begins, in bytes.
 */
struct cst_stp_packet {
	enum cst_stp_type type;
	uint32_t flags;
	uint32_t bits;
	uint16_t master;
	uint16_t channel;
	uint64_t value;
	uint64_t timestamp;
	uint64_t offset;
};

/* @packet lasts for the call. */
typedef void cst_stp_fn(const struct cst_stp_packet *packet, void *context);

struct cst_stp;

/* Returns a decoder of STP 2.0 for the caller to free, or NULL. */
struct cst_stp *cst_stp_new(cst_stp_fn *fn, void *context);
void cst_stp_free(struct cst_stp *stp);

/* The packets are the same however the input is split among calls. */
void cst_stp_feed(struct cst_stp *stp, const void *data, size_t bytes);

/* For the end of the input, or a gap in it: more must begin with a sync. */
void cst_stp_finish(struct cst_stp *stp);

/*
 * Decodes a whole dump of STP 1.0, which can only be parsed from its end, and
 * passes the packets on oldest first. Errors: -ENOMEM.
 */
int cst_stp1_decode(const void *data, size_t bytes, cst_stp_fn *fn,
		    void *context);

/* Records. */

/* Each comment names what indexes the record's values. */
enum cst_bus_record_type {
	/* &enum cst_throughput_count */
	CST_BUS_THROUGHPUT,
	/* &enum cst_latency_count */
	CST_BUS_LATENCY,
	/* &enum cst_attribute, and CST_VALUE_ADDRESS */
	CST_BUS_TRANSACTION,
	/* &enum cst_tracer_count */
	CST_BUS_TRACER,
	/* &enum cst_event_value */
	CST_BUS_NEW_REQUEST,
	CST_BUS_LAST_READ,
	CST_BUS_LAST_WRITE,
	CST_BUS_ACCESS_STATUS,
	/* A message that the layout does not explain: its words, in order. */
	CST_BUS_RAW,
	/* Messages were dropped since the one before. No values. */
	CST_BUS_OVERFLOW,
	/* Value 0 counts bytes that are invalid, or of a stream with no sync. */
	CST_BUS_INVALID,
	CST_BUS_NO_SYNC,
};

enum cst_event_value {
	CST_VALUE_MASTER,
	CST_VALUE_TRANSACTION,
	CST_VALUE_DIR,
	CST_VALUE_ADDRESS_SLICE,
	/* A bit for each of masters 0 to 63, and 64 to 127. */
	CST_VALUE_MASTERS_LOW,
	CST_VALUE_MASTERS_HIGH,
};

#define CST_VALUE_ADDRESS 31
#define CST_NR_VALUES	  32
#define CST_NO_PROBE	  UINT32_MAX
#define CST_NO_ID	  UINT32_MAX

/**
 * struct cst_bus_record - one window, transaction or event; grows at the end
 * @type: what it is
 * @probe: the index in its &struct cst_probe_info, or CST_NO_PROBE
 * @trace_id: the stream that it came in
 * @id: the STP master or the SID that it came from, or CST_NO_ID
 * @time: a timestamp; for a polled sample, CLOCK_MONOTONIC in nanoseconds
 * @offset: where in its stream it ends
 * @known: a bit for each of the @values that the layout and the stream gave
 * @withheld: a bit for each that a measured layout has, but cannot vouch for in this message
 * @values: see &enum cst_bus_record_type
 */
struct cst_bus_record {
	enum cst_bus_record_type type;
	uint32_t probe;
	uint32_t trace_id;
	uint32_t id;
	uint64_t time;
	uint64_t offset;
	uint32_t known;
	uint32_t withheld;
	uint64_t values[CST_NR_VALUES];
};

/* @record lasts for the call. */
typedef void cst_bus_fn(const struct cst_bus_record *record, void *context);

/* Makes a record of a polled sample of the probe that @info describes. */
void cst_bus_record_of_sample(struct cst_bus_record *record,
			      const struct cst_record_sample *sample,
			      const struct cst_probe_info *info);

struct cst_bus_decoder;

/* With CST_FRAMES_FROM_PORT, the flags of a decoder. */
#define CST_BUS_STP1	       (1 << 8)
#define CST_BUS_BEGINNING_LOST (1 << 9)

/*
 * Returns a decoder for the caller to free, or NULL. @layout must outlive it.
 * It allocates for each new stream, never for a record. Only STP 1.0 is held
 * back until the end.
 */
struct cst_bus_decoder *cst_bus_decoder_new(const struct cst_layout *layout,
					    unsigned int flags, cst_bus_fn *fn,
					    void *context);
void cst_bus_decoder_free(struct cst_bus_decoder *decoder);

/*
 * Says whose messages have @info's id and trace ID, of which 0 is any, and what
 * they measure: CP Tracer 2's do not tell. Errors: -ENOMEM.
 */
int cst_bus_decoder_add_probe(struct cst_bus_decoder *decoder,
			      const struct cst_probe_info *info);

/* What a sink delivered, however it is split; or a packet from elsewhere. */
void cst_bus_decoder_feed(struct cst_bus_decoder *decoder, const void *data,
			  size_t bytes);
void cst_bus_decoder_packet(struct cst_bus_decoder *decoder,
			    unsigned int trace_id,
			    const struct cst_stp_packet *packet);

/* For the end of the input, or a gap. -ENOMEM if any input had to be dropped. */
int cst_bus_decoder_finish(struct cst_bus_decoder *decoder);

/* Metrics. */

enum cst_metric {
	/* Of the chosen traffic, and of CP Tracer 1's second counter. */
	CST_METRIC_BYTES_PER_S,
	CST_METRIC_VERSUS_BYTES_PER_S,
	CST_METRIC_TRANSACTIONS_PER_S,
	/* For each transaction. */
	CST_METRIC_AVERAGE_BYTES,
	CST_METRIC_AVERAGE_WAIT_CYCLES,
	/* Of the cycles, those spent waiting. */
	CST_METRIC_CONTENTION_PERCENT,
	/* Of the second counter's bytes, those chosen. */
	CST_METRIC_THROUGHPUT_PERCENT,
};

/*
 * A metric of counts that were taken over @cycles of a clock of @clock_hz. NaN
 * if the record lacks a count for it, or if it needs one of those two and that
 * is 0. An average over no transactions is 0.
 */
double cst_bus_metric(const struct cst_bus_record *record,
		      enum cst_metric metric, uint64_t cycles,
		      uint64_t clock_hz);

#ifdef __cplusplus
}
#endif

#endif /* LIBCST_BUS_H */
