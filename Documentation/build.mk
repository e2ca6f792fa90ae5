# SPDX-License-Identifier: GPL-2.0-only
# The man pages, and the manual with its reference.

DOC := $(BUILD)/doc
HEADER_PAGES := $(patsubst %.h,$(DOC)/source/%.h.rst,$(wildcard uapi/linux/*.h libcst/include/*.h))

$(BUILD)/man/cst-%.1: $(BUILD)/help/%.txt Documentation/man/page.awk
	@mkdir -p $(@D)
	awk -v name=cst-$* -f Documentation/man/page.awk $< >$@

$(DOC)/source/%.h.rst: %.h Documentation/header.awk
	@mkdir -p $(@D)
	awk -f Documentation/header.awk $< >$@

.PHONY: doc
doc: $(HEADER_PAGES) $(COMMANDS:%=$(BUILD)/help/%.txt)
	rm -f $(DOC)/source/*.rst $(DOC)/source/contributing/*
	cp -r Documentation/*.rst Documentation/*.png Documentation/contributing \
		Documentation/examples/* libcst/examples/* $(BUILD)/help $(DOC)/source
	sphinx-build -q -W --keep-going -E -C -D project=cst -D release=$(VERSION_OF_CST) \
		-D highlight_language=none -D html_show_copyright=0 $(DOC)/source $(DOC)/html
