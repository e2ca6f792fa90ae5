# SPDX-License-Identifier: GPL-2.0-only
# The tests, the linters, the demo, and what the virtual board runs.

SETUP := selftests/vboard/setup
KERNEL ?= 6.12
GUEST_ARCH ?= arm64
GUEST := build/guest$(if $(filter arm,$(GUEST_ARCH)),-arm)$(if $(CST_COVERAGE),-coverage)
GUEST_KMOD := build/kmod-$(KERNEL)-$(GUEST_ARCH)
GUEST_MODULE := $(GUEST_KMOD)/stripped/cst.ko
TRIPLET := $(if $(filter arm,$(GUEST_ARCH)),arm-linux-gnueabihf,aarch64-linux-gnu)
GUEST_CROSS := $(TRIPLET)-
# The linter and the boots share one build, which other flags would make Kbuild repeat.
# Other kernels' own headers may not be free of warnings.
MODULE_FLAGS ?= $(if $(filter 6.1 6.12,$(KERNEL)),W=1 KCFLAGS="-g -Werror",KCFLAGS=-g)
JOBS := -j$(shell nproc)

KSELFTESTS := $(patsubst selftests/kselftest/%.c,$(BUILD)/kselftest/%, \
	$(wildcard selftests/kselftest/*_test.c))
PROGRAMS := $(patsubst selftests/%.c,$(BUILD)/%,$(wildcard selftests/programs/*.c))
CLIENTS := $(patsubst selftests/%.c,$(BUILD)/%,$(wildcard selftests/clients/*.c))
UNIT_TESTS := $(patsubst selftests/%.c,$(BUILD)/%,$(wildcard selftests/unit/*.c))

ifdef GCOV
# Each exit writes a file for each object, which is slow on a board. The host's tests count the rest.
$(LIB_OBJS) $(patsubst %,$(BUILD)/obj/libcst/common/board/%.o,attributes board select) \
	$(foreach folder,record common/file common/image \
	$(if $(LEAK_CHECK),common decode),$(call objects_of,$(folder))): CST_CFLAGS += --coverage
override LDFLAGS += --coverage
endif

ifdef LEAK_CHECK
override LDFLAGS += -Wl,--wrap=ocsd_dt_set_gen_elem_outfn
$(BUILD)/obj/selftests/known-leak.o: CST_CFLAGS += -fPIC -Wno-missing-prototypes
$(BUILD)/bin/cst $(UNIT_TESTS) $(BUILD)/lib/libcst-decode.so.1: $(BUILD)/obj/selftests/known-leak.o
endif

# Where kselftest_harness.h is. For a real board, any kernel tree will do.
KSELFTEST_DIR ?= $(shell $(SETUP) linux)/tools/testing/selftests
KSELFTEST_CFLAGS = -isystem $(KSELFTEST_DIR) -Wno-sign-compare \
	-Wno-missing-prototypes -Wno-shadow

.PHONY: kselftests kselftest-install programs for-scripts fuzzer guest guest-module guest-root
kselftests: $(KSELFTESTS)
programs: $(PROGRAMS)
for-scripts: $(BUILD)/bin/cst $(BOARDS) $(BUILD)/programs/wordwise $(BUILD)/unit/stp \
	$(BUILD)/clients/rows

INSTALL_PATH ?= $(BUILD)/kselftest_install
kselftest-install: $(KSELFTESTS)
	install -D -t $(INSTALL_PATH)/cst $^
	install -t $(INSTALL_PATH) selftests/kselftest/test-this-board \
		$(KSELFTEST_DIR)/run_kselftest.sh
	cp -r $(KSELFTEST_DIR)/kselftest $(INSTALL_PATH)
	echo timeout=1200 >$(INSTALL_PATH)/cst/settings
	printf 'cst:%s\n' $(notdir $^) >$(INSTALL_PATH)/kselftest-list.txt

$(BUILD)/obj/selftests/kselftest/%.o: CST_CFLAGS += $(KSELFTEST_CFLAGS)
$(KSELFTESTS): $(BUILD)/%: $(BUILD)/obj/selftests/%.o $(BUILD)/obj/selftests/kselftest/abi.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^

$(PROGRAMS): $(BUILD)/%: $(BUILD)/obj/selftests/%.o $(BUILD)/lib/libcst.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^

$(CLIENTS): $(BUILD)/%: $(BUILD)/obj/selftests/%.o $(SHARED) $(BUILD)/lib/$(SONAME)
	$(link_client)

$(BUILD)/obj/selftests/unit/%.o $(BUILD)/obj/selftests/bench/%.o: \
	CST_CFLAGS += $(ALL_HEADERS) $(TOOL_CFLAGS)
$(BUILD)/lib/libtool.a: $(filter-out %/main.o,$(TOOL_OBJS))
	@mkdir -p $(@D)
	rm -f $@ && $(AR) qcs $@ $^

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/selftests/%.o \
		$(BUILD)/obj/selftests/unit/lib/random-trace.o $(BUILD)/lib/libtool.a $(BUILD)/lib/libcst.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS) -lcmocka

$(BUILD)/bench/decode: $(BUILD)/obj/selftests/bench/decode.o $(BUILD)/lib/libtool.a $(BUILD)/lib/libcst.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

FUZZ_WRAPPED := map_file map_descriptor unmap_file forget_pages chunk_crc opencsd_decode
$(BUILD)/obj/selftests/fuzz/%.o: CST_CFLAGS += $(ALL_HEADERS) $(TOOL_CFLAGS) -Wno-missing-prototypes
$(BUILD)/bin/fuzz: $(BUILD)/obj/selftests/fuzz/fuzz.o $(BUILD)/obj/selftests/fuzz/wrappers.o \
		$(TOOL_OBJS) $(BUILD)/lib/libcst.a | $(BOARDS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(FUZZ_WRAPPED:%=-Wl,--wrap=%) -o $@ $^ \
		$(TOOL_LIBS) $(LIB_LIBS)

fuzzer:
	@$(MAKE) BUILD=build/fuzz CC=clang CPPFLAGS="-Dmain=cst_main -w" build/fuzz/bin/fuzz \
		CFLAGS="-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"

guest guest-module:
	@mkdir -p build
	@MAKEFLAGS= flock build/$(GUEST_ARCH).lock $(MAKE) -s $(JOBS) KERNEL=$(KERNEL) \
		GUEST_ARCH=$(GUEST_ARCH) KERNEL_DIR=$$($(SETUP) kernel $(KERNEL) $(GUEST_ARCH)) \
		$(if $(filter guest,$@),guest-root) $(GUEST_MODULE)

guest-root:
	@selftests/cross $(GUEST_ARCH) $(MAKE) BUILD=$(GUEST)/$(GUEST_ARCH) \
		CFLAGS="-O2 -g" LDFLAGS= WERROR=1 GCOV=$(CST_COVERAGE) \
		KSELFTEST_DIR=$$($(SETUP) linux)/tools/testing/selftests \
		$(GUEST)/$(GUEST_ARCH)/root.stamp

$(BUILD)/root.stamp: $(BUILD)/bin/cst $(BOARDS) $(EXAMPLES) $(KSELFTESTS) $(PROGRAMS) \
		$(BUILD)/clients/starve selftests/board/testchip.ini
	install -D -s --strip-program=$(GUEST_CROSS)strip \
		-t $(GUEST)/root/usr/bin $(BUILD)/bin/cst
	mkdir -p $(GUEST)/root/usr && cp -r $(BUILD)/share $(GUEST)/root/usr
	cp selftests/board/testchip.ini $(GUEST)/root/usr/share/cst/boards
	install -D -s --strip-program=$(GUEST_CROSS)strip \
		-t $(GUEST)/root/usr/lib $(SHARED) $(BUILD)/lib/$(SONAME)
	install -D -t $(GUEST)/root/usr/lib/cst \
		$(EXAMPLES) $(KSELFTESTS) $(PROGRAMS) $(BUILD)/clients/starve
	touch $@

# Another build of the kernel, newer or older, starts afresh.
GUEST_KERNEL_STAMP := $(GUEST_KMOD)/$(notdir $(KERNEL_DIR)).stamp
$(GUEST_KERNEL_STAMP): $(KERNEL_DIR)/.done
	@rm -rf $(@D) && mkdir -p $(@D) && touch $@

# Kbuild takes seconds to find that it has nothing to do.
$(GUEST_MODULE): Kbuild $(wildcard kmod/*.c kmod/*/*.[ch] kmod/*/*/*.[ch] uapi/linux/*) $(GUEST_KERNEL_STAMP)
	@$(MAKE) modules ARCH=$(GUEST_ARCH) CROSS_COMPILE=$(GUEST_CROSS) $(MODULE_FLAGS) $(SPARSE) \
		KMOD_DIR=$(GUEST_KMOD) KERNEL_SRC=$(realpath $(KERNEL_DIR)/headers)
	@mkdir -p $(@D)
	$(GUEST_CROSS)strip --strip-debug -o $@ $(@D)/../cst.ko

.PHONY: demo quick check check-all lint bench fuzz
demo:
	@selftests/install-deps
	@selftests/demo

quick:
	@selftests/lint --changed
	@selftests/run-tests --tier quick $(TESTS)

check:
	@selftests/run-tests --tier check $(TESTS)

check-all:
	@$(if $(TESTS),,selftests/lint --all)
	@selftests/run-tests --tier check-all $(TESTS)

lint:
	@selftests/lint

bench: deps
	@selftests/bench/run

fuzz: deps
	@selftests/fuzz/run -max_total_time=600
