# SPDX-License-Identifier: MIT
SUMMARY = "Self-hosted CoreSight and CP Tracer trace: the recorder and the library"
LICENSE = "MIT"
LIC_FILES_CHKSUM = "file://LICENSES/MIT;md5=f2de1758142bef0a11168ab44813abec"

require cst.inc
inherit bash-completion pkgconfig useradd

DEPENDS = "dtc elfutils json-c libdeflate libnl libunistring zlib zstd"
RRECOMMENDS:${PN} = "kernel-module-cst"
USERADD_PACKAGES = "${PN}"
GROUPADD_PARAM:${PN} = "--system cst"

EXTRA_OEMAKE = "RECORD_ONLY=1 PREFIX=${prefix} LIBDIR=${libdir}"

do_install() {
    oe_runmake install DESTDIR=${D}
}
