# SPDX-License-Identifier: MIT
"""Where the C library is. The build and "make install" put its whole path here."""

LIBRARY = "libcst-decode.so.1"
