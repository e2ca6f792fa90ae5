# SPDX-License-Identifier: MIT
# Set CST_SOURCE_DIR to a clone of cst.

CST_VERSION = 0.1.0
CST_SITE = $(CST_SOURCE_DIR)
CST_SITE_METHOD = local
CST_LICENSE = GPL-2.0 (module), MIT (library and command)
CST_LICENSE_FILES = LICENSES/GPL-2.0 LICENSES/MIT
CST_INSTALL_STAGING = YES
CST_DEPENDENCIES = host-pkgconf dtc elfutils json-c libdeflate libnl libunistring zlib zstd

CST_RUN_MAKE = $(TARGET_MAKE_ENV) $(TARGET_CONFIGURE_OPTS) $(MAKE) -C $(@D) \
	RECORD_ONLY=1 PREFIX=/usr

define CST_USERS
	- - cst -1 * - - - -
endef

define CST_BUILD_CMDS
	$(CST_RUN_MAKE)
endef

define CST_INSTALL_STAGING_CMDS
	$(CST_RUN_MAKE) install DESTDIR=$(STAGING_DIR)
endef

define CST_INSTALL_TARGET_CMDS
	$(CST_RUN_MAKE) install DESTDIR=$(TARGET_DIR)
endef

$(eval $(kernel-module))
$(eval $(generic-package))
