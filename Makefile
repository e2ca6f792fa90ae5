# SPDX-License-Identifier: GPL-2.0-only
#
#   make                     the library and the command, in BUILD
#   make install             into DESTDIR and PREFIX
#   make modules             cst.ko for the kernel in KERNEL_SRC, in BUILD/kmod
#   make modules_install
#   make kselftest-install   the tests for a real board, into INSTALL_PATH
#   make deb                 Debian's packages, in BUILD/deb
#   make doc                 the manual, in BUILD/doc/html
#   make demo                trace a program on the virtual board
#   make quick               lint of what has changed, the unit tests and one boot
#   make check               tests of every part; TESTS="NAME..." runs just those
#   make check-all           every test and every linter
#   make lint                the linters, but for the slow ones of check-all
#   make bench               the benchmarks
#   make fuzz                ten minutes of fuzzing for each parser
#   make deps                the Debian packages that the above need
#
# Documentation/install.rst explains the variables.

# Not O, which Yocto sets to the kernel's build directory.
BUILD ?= build
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
KERNEL_SRC ?= /lib/modules/$(shell uname -r)/build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

ifeq ($(origin CC),default)
CC = $(CROSS_COMPILE)gcc
endif
ifeq ($(origin AR),default)
AR = $(CROSS_COMPILE)ar
endif

MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:

VERSION_OF_CST := $(shell sed -n 's/.*CST_VERSION "\(.*\)"/\1/p' uapi/linux/cst.h)
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	-Wshadow -Wmissing-prototypes \
	$(if $(WERROR),-Werror)
CST_CFLAGS = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(WARNINGS) \
	-Iuapi -Ilibcst/include

.PHONY: all deps modules modules_install clean
all:

include libcst/build.mk
include libcst/packaging/build.mk
include Documentation/build.mk
include selftests/build.mk

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CST_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

# Kbuild writes beside its sources, so it is given a tree of links to them.
KMOD_DIR ?= $(BUILD)/kmod
modules:
	@mkdir -p $(KMOD_DIR)
	@cp -rsf $(abspath Kbuild kmod uapi) $(KMOD_DIR)
	$(MAKE) -C $(KERNEL_SRC) M=$(abspath $(KMOD_DIR)) modules

modules_install: modules
	$(MAKE) -C $(KERNEL_SRC) M=$(abspath $(KMOD_DIR)) modules_install

deps:
	@selftests/install-deps all

clean:
	rm -rf $(BUILD)
