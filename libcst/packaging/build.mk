# SPDX-License-Identifier: MIT
# Installing, and Debian's packages.

PACKAGING := libcst/packaging
ROOT = $(DESTDIR)$(PREFIX)
INSTALL_DATA := install -D -m 644
# Where Debian's Python looks, under /usr and under /usr/local.
PYTHON_DIR ?= $(PREFIX)/lib/$(if $(filter /usr,$(PREFIX)),python3,python$(PYTHON_VERSION))/dist-packages
PYTHON_VERSION = $(shell python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])' || echo 3)
MAN_PAGES := Documentation/man/cst.1 $(INSTALLED_COMMANDS:%=$(BUILD)/man/cst-%.1)

# $(call install_library,NAME)
define install_library
	$(INSTALL_DATA) -t $(DESTDIR)$(LIBDIR) $(BUILD)/lib/$(1).so.1
	ln -sf $(1).so.1 $(DESTDIR)$(LIBDIR)/$(1).so
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION_OF_CST)|' \
		$(PACKAGING)/$(1).pc.in | \
		$(INSTALL_DATA) /dev/stdin $(DESTDIR)$(LIBDIR)/pkgconfig/$(1).pc

endef

.PHONY: install dkms-install deb
install: $(BUILD)/bin/cst $(BUILD)/lib/libcst.a $(BUILD)/lib/$(SONAME) $(SHARED) $(MAN_PAGES)
	install -D -t $(ROOT)/bin $(BUILD)/bin/cst
	$(INSTALL_DATA) -t $(DESTDIR)$(LIBDIR) $(BUILD)/lib/libcst.a
	$(foreach name,libcst $(LIBRARIES),$(call install_library,$(name)))
ifdef LIBRARIES
	$(INSTALL_DATA) -t $(ROOT)/share/man/man3 Documentation/man/*.3
	$(INSTALL_DATA) -t $(DESTDIR)$(PYTHON_DIR)/cst $(wildcard libcst/python/cst/*.*)
	sed -i 's|^LIBRARY = "|&$(LIBDIR)/|' $(DESTDIR)$(PYTHON_DIR)/cst/_location.py
endif
	$(INSTALL_DATA) -t $(ROOT)/include libcst/include/*.h
	$(INSTALL_DATA) -t $(ROOT)/include/linux uapi/linux/*.h
	$(INSTALL_DATA) -t $(ROOT)/share/cst/boards libcst/boards/*.ini
	$(INSTALL_DATA) -t $(ROOT)/share/cst/boards/layouts libcst/boards/layouts/*.ini
	$(INSTALL_DATA) -t $(ROOT)/share/man/man1 $(MAN_PAGES)
	$(INSTALL_DATA) -t $(ROOT)/lib/udev/rules.d $(PACKAGING)/60-cst.rules
	$(INSTALL_DATA) $(PACKAGING)/completion.bash $(ROOT)/share/bash-completion/completions/cst

DKMS_DIR = $(DESTDIR)/usr/src/cst-$(VERSION_OF_CST)
dkms-install:
	find Kbuild kmod uapi '(' -name Kbuild -o -name '*.[ch]' ')' ! -name '*.mod.c' \
		-exec $(INSTALL_DATA) {} $(DKMS_DIR)/{} ';'

# The packages are built in a copy of the tree that has debian/ at its top.
DEB_TREE = $(BUILD)/deb/cst-$(VERSION_OF_CST)
deb:
	rm -rf $(BUILD)/deb && mkdir -p $(DEB_TREE)
	cp -r Makefile Kbuild README.md LICENSES Documentation kmod libcst selftests uapi \
		$(PACKAGING)/debian $(DEB_TREE)
	cd $(DEB_TREE) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign $(DEB_FLAGS)
