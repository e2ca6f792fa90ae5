/* SPDX-License-Identifier: MIT */
/* Working round the faults of the OpenCSD releases that users have, in ETMv4 and ETE. */
#ifndef CST_OPENCSD_REPAIR_H
#define CST_OPENCSD_REPAIR_H

#include "opencsd.h"

/* For one decoder. All but @decoder and @view begin as zeros. */
struct repair {
	struct opencsd decoder;
	struct view *view;
	/* The last packet was an exception's first part. */
	bool needs_address;
	/* The last packet was the address of a tail-chained exception. */
	bool chained;
	/* An exception has returned, and no address has said where to. */
	bool returned;
	/* The next packet is the one from repair_insertion(). */
	bool inserting;
	/* Where the last packet ended, as OpenCSD counts. */
	uint32_t packet_end;
	/* A range, and the absence of code after it, that may be an exception's. */
	struct element held[2];
	unsigned int nr_held;
};

/* The packet monitor, which is called before the decoder sees the packet. */
void repair_packet(const void *repair, const ocsd_datapath_op_t op,
		   const ocsd_trc_index_t index, const void *packet,
		   const uint32_t bytes, const uint8_t *data);

/* How many of these bytes, at least one, can be fed before repair_insertion() must be asked. */
uint32_t repair_span(const struct repair *repair, const uint8_t *data,
		     uint32_t bytes);
/* A packet of one byte to be fed before @data, which is at @index; or NULL. @data has two bytes. */
const uint8_t *repair_insertion(struct repair *repair, uint32_t index,
				const uint8_t *data);

/* Whether the decoder is about to walk through code that did not run. */
bool repair_hides_code(const struct repair *repair);

/* Passes on the elements that are known to be right. @element is NULL at the end. */
void repair_element(struct repair *repair, const struct element *element,
		    element_fn *fn, void *context);

#endif /* CST_OPENCSD_REPAIR_H */
