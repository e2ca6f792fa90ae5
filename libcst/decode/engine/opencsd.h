/* SPDX-License-Identifier: MIT */
#ifndef CST_OPENCSD_H
#define CST_OPENCSD_H

#include <opencsd/c_api/opencsd_c_api.h>

#include "engine.h"

/* How OpenCSD knows the decoder in a tree. */
struct opencsd {
	unsigned char id;
	ocsd_trace_protocol_t protocol;
	bool speculates;
	bool m_profile;
	bool return_stack;
};

/*
 * A tree with a decoder for one unframed stream: of packets alone, unless it is
 * @full. Returns NULL after saying why.
 */
dcd_tree_handle_t opencsd_new_decoder(const struct source *source, bool full,
				      struct opencsd *decoder);

/* What helper.c calls, in this process or in the helper. */
bool opencsd_supports_here(const struct source *source);
void opencsd_decode_here(const struct trace *trace, size_t first,
			 element_fn *fn, void *context);

#endif /* CST_OPENCSD_H */
