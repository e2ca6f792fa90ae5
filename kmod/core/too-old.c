// SPDX-License-Identifier: GPL-2.0-only
/* Kbuild compiles this, and nothing else, against a kernel that is too old. */
#error "cst needs Linux 5.10 or later"
