/* SPDX-License-Identifier: MIT */
/* What the page has of an instruction trace; page/types.js describes it. */
#ifndef CST_HTML_TRACE_H
#define CST_HTML_TRACE_H

#include "export.h"
#include "timeline.h"
#include "traffic.h"

struct page_trace {
	struct timeline timeline;
	struct traffic traffic;
	/* NULL unless a program crashed, or a trigger was reached. */
	json_object *crash;
	/* By symbol: its place among the page's functions. */
	size_t *places;
};

/* Says why if it fails. page_trace_release() must follow either way. */
int page_trace_decode(struct page_trace *trace, struct export_job *export);
json_object *page_trace_to_json(struct page_trace *trace,
				const struct flow *flow);
/* Adds the line of numbers for one of the timeline's spans. */
void page_trace_add_span(const struct page_trace *trace,
			 const struct timeline_span *span, struct bytes *text);
void page_trace_release(struct page_trace *trace);

#endif /* CST_HTML_TRACE_H */
