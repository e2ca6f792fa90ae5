# SPDX-License-Identifier: MIT
# The library, its examples and the command.

LIB_PACKAGES := libnl-genl-3.0
TOOL_PACKAGES := json-c libdeflate libelf libzstd zlib
COMMANDS := $(filter-out main,$(basename $(notdir $(wildcard libcst/tools/cmd/*.c))))

# The folders, from the bottom up. Each is given only the headers of those below it, so a
# dependency that points the wrong way does not compile. Recording and decoding lie side by side.
COMMON_FOLDERS := $(addprefix common/,base image board file)
DECODE_FOLDERS := $(addprefix decode/,capture engine input source flow digest bus library)
TOOL_FOLDERS := tools $(addprefix tools/,view export replay doctor record learn cmd)
FOLDERS := $(COMMON_FOLDERS) record $(DECODE_FOLDERS) $(TOOL_FOLDERS)

# $(call stack,FOLDERS,BELOW)
stack = $(if $(1),$(eval $(BUILD)/obj/libcst/$(firstword $(1))/%.o: BELOW := $(2)) \
	$(call stack,$(wordlist 2,$(words $(1)),$(1)),$(2) $(firstword $(1))))
$(call stack,$(COMMON_FOLDERS) record)
$(call stack,$(DECODE_FOLDERS),$(COMMON_FOLDERS))
$(call stack,$(TOOL_FOLDERS),$(COMMON_FOLDERS) record $(DECODE_FOLDERS))
ALL_HEADERS := $(FOLDERS:%=-iquote libcst/%)

ifdef RECORD_ONLY
# These need the libraries that it goes without, or have a stand-in in record-only.c.
# The linker drops all else that decodes.
LEFT_OUT := common/base/csvfile common/file/unpack decode/bus/ti-csv decode/engine/opencsd% decode/engine/helper \
	decode/input/perf-% decode/input/raw decode/input/raw-regs \
	decode/source/% tools/export/% tools/replay/% tools/record/conclude \
	tools/record/recover-show tools/record/sieve% decode/capture/debuginfod decode/library/% record/library
VARIANT_CFLAGS := -DRECORD_ONLY -ffunction-sections -fdata-sections \
	-fno-asynchronous-unwind-tables -fno-unwind-tables
VARIANT_LIBS := -Wl,--gc-sections
INSTALLED_COMMANDS := bus-learn bus-list bus-record bus-top monitor record recover topology
else
LEFT_OUT := tools/record/record-only
# source/disasm.c says why Capstone is not linked.
TOOL_PACKAGES += libdw $(if $(STATIC),capstone)
VARIANT_CFLAGS = $(shell $(PKG_CONFIG) --cflags capstone) $(if $(STATIC),-DLINKED_STATICALLY)
VARIANT_LIBS := -lopencsd_c_api $(if $(STATIC),-lopencsd) -lcsv -lresolv
INSTALLED_COMMANDS := $(COMMANDS)
LIBRARIES := libcst-record libcst-decode
endif

link_flags = $(shell $(PKG_CONFIG) --libs $(if $(STATIC),--static) $(1))
LIB_CFLAGS = $(shell $(PKG_CONFIG) --cflags $(LIB_PACKAGES))
LIB_LIBS = $(call link_flags,$(LIB_PACKAGES))
TOOL_CFLAGS = $(shell $(PKG_CONFIG) --cflags $(TOOL_PACKAGES)) $(VARIANT_CFLAGS) \
	-DPAGE_SCRIPT=\"$(BUILD)/page.js\" -DHELP_DIR=\"$(BUILD)/help\"
# Of C++'s library it uses the demangler.
TOOL_LIBS = $(call link_flags,$(TOOL_PACKAGES)) $(VARIANT_LIBS) -lfdt -lunistring \
	$(if $(STATIC),-static -lstdc++,-l:libstdc++.so.6) -lm -pthread

LIB_OBJS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard libcst/src/*.c))
TOOL_SOURCES := $(filter-out $(LEFT_OUT:%=libcst/%.c),$(wildcard $(FOLDERS:%=libcst/%/*.c)))
TOOL_OBJS := $(TOOL_SOURCES:%.c=$(BUILD)/obj/%.o)
objects_of = $(filter $(BUILD)/obj/libcst/$(1)/%,$(TOOL_OBJS))
# This one needs more than the thin library.
WIDE_EXAMPLE := $(BUILD)/examples/record-region
THIN_EXAMPLES := $(filter-out $(WIDE_EXAMPLE),\
	$(patsubst libcst/%.c,$(BUILD)/%,$(wildcard libcst/examples/*.c)))
EXAMPLES := $(THIN_EXAMPLES) $(if $(LIBRARIES),$(WIDE_EXAMPLE))
SHARED := $(LIBRARIES:%=$(BUILD)/lib/%.so.1)
PYTHON := $(if $(LIBRARIES),$(patsubst libcst/%,$(BUILD)/%,$(wildcard libcst/python/cst/*.*)))
# The command looks for these beside its own directory, built or installed.
BOARDS := $(patsubst libcst/%,$(BUILD)/share/cst/%,\
	$(wildcard libcst/boards/*.ini libcst/boards/layouts/*.ini))
PAGE := libcst/tools/export/page
SONAME := libcst.so.1

all: $(BUILD)/bin/cst $(BUILD)/lib/libcst.a $(BUILD)/lib/$(SONAME) $(SHARED) $(EXAMPLES) \
	$(BOARDS) $(PYTHON)

$(LIB_OBJS): CST_CFLAGS += -fPIC $(LIB_CFLAGS)
$(TOOL_OBJS): CST_CFLAGS += $(BELOW:%=-iquote libcst/%) $(TOOL_CFLAGS)
ifdef LIBRARIES
$(foreach layer,common record decode,$(call objects_of,$(layer))): \
	CST_CFLAGS += -fPIC -fno-semantic-interposition -ffunction-sections -fdata-sections
endif
$(BUILD)/obj/libcst/tools/replay/gdb.o: libcst/tools/replay/replay.py
$(BUILD)/obj/libcst/tools/export/html.o: $(wildcard $(PAGE)/page.*) $(BUILD)/page.js
$(COMMANDS:%=$(BUILD)/obj/libcst/tools/cmd/%.o): \
	$(BUILD)/obj/libcst/tools/cmd/%.o: $(BUILD)/help/%.txt

# The page is one file, so its modules become one, each after those that it imports. No two may
# declare the same name.
$(BUILD)/page.js: $(wildcard $(PAGE)/*.js)
	@mkdir -p $(@D)
	(cd $(PAGE) && sed '/^import /d' $$(awk -F '"' '/^import / { print $$2, "./" FILENAME }' *.js | tsort)) >$@

# Each is a command's --help, its man page, and its part of the manual.
$(BUILD)/help/%.txt: libcst/tools/cmd/help/%.txt $(wildcard libcst/tools/cmd/help/*.inc)
	@mkdir -p $(@D)
	awk '/^include / { while ((getline line <("$(<D)/" $$2)) > 0) print line; next } 1' $< >$@

$(BUILD)/lib/libcst.a: $(LIB_OBJS)
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/lib/$(SONAME): $(LIB_OBJS) libcst/src/libcst.map
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(LIB_OBJS) $(LIB_LIBS) \
		-Wl,-soname,$(SONAME),--version-script,libcst/src/libcst.map
	ln -sf $(SONAME) $(@D)/libcst.so

$(BUILD)/obj/common.a: $(call objects_of,common)
	rm -f $@ && $(AR) qcs $@ $^

# Each has its own copy of what it needs of common/, and must find all else in its own layer.
$(BUILD)/lib/libcst-record.so.1: libcst/record/libcst-record.map $(call objects_of,record)
$(BUILD)/lib/libcst-decode.so.1: libcst/decode/library/libcst-decode.map $(call objects_of,decode)
$(SHARED): $(BUILD)/obj/common.a $(BUILD)/lib/$(SONAME)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(filter %.o,$^) $< -Wl,--as-needed \
		$(BUILD)/lib/$(SONAME) $(filter-out -static,$(TOOL_LIBS)) -Wl,-rpath,'$$ORIGIN' \
		-Wl,-soname,$(@F),--version-script,$(filter %.map,$^),--no-undefined,--gc-sections
	ln -sf $(@F) $(basename $@)

$(BUILD)/python/%: libcst/python/%
	@mkdir -p $(@D)
	sed 's|^LIBRARY = "|&$(abspath $(BUILD))/lib/|' $< >$@

$(BUILD)/bin/cst: $(TOOL_OBJS) $(BUILD)/lib/libcst.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS) $(LIB_LIBS)

define link_client
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -rdynamic -o $@ $^ \
		-Wl,--allow-shlib-undefined,-rpath,'$$ORIGIN/../lib'
endef

$(WIDE_EXAMPLE): $(BUILD)/%: $(BUILD)/obj/libcst/%.o $(SHARED) $(BUILD)/lib/$(SONAME)
	$(link_client)

$(THIN_EXAMPLES): $(BUILD)/%: $(BUILD)/obj/libcst/%.o $(BUILD)/lib/libcst.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(BOARDS): $(BUILD)/share/cst/%: libcst/%
	install -D -m 644 $< $@

# For clang-tidy.
.PHONY: print-cflags
print-cflags:
	@echo $(CST_CFLAGS) $(LIB_CFLAGS) $(ALL_HEADERS) $(TOOL_CFLAGS)
