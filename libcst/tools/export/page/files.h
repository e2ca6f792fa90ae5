/* SPDX-License-Identifier: MIT */
/* The parts of the page, as strings. Only one file may include this. */
#ifndef CST_PAGE_FILES_H
#define CST_PAGE_FILES_H

#include "embed.h"

EMBED(page_html, "libcst/tools/export/page/page.html");
EMBED(page_css, "libcst/tools/export/page/page.css");
EMBED(bus_js, "libcst/tools/export/page/bus.js");
EMBED(calls_js, "libcst/tools/export/page/calls.js");
EMBED(page_js, "libcst/tools/export/page/page.js");
EMBED(dygraph_css, DYGRAPHS "/dygraph.css");
EMBED(dygraph_js, DYGRAPHS "/dygraph.min.js");

#endif /* CST_PAGE_FILES_H */
