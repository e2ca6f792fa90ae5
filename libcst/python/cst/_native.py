# SPDX-License-Identifier: MIT
"""<cst_decode.h>, for ctypes."""

import ctypes
from ctypes import POINTER, c_char, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p

from ._location import LIBRARY

UNKNOWN = 0xFFFFFFFFFFFFFFFF
TIME_UNITS = ("instructions", "ticks", "ns")


class Error(ctypes.Structure):
    _fields_ = (
        ("cause", c_uint32),
        ("reserved", c_uint32),
        ("component", c_char * 32),
        ("message", c_char * 216),
    )


LogFunction = ctypes.CFUNCTYPE(None, c_char_p, c_void_p)


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("log", LogFunction),
        ("context", c_void_p),
        ("images", POINTER(c_char_p)),
        ("sysroots", POINTER(c_char_p)),
        ("trace", c_char_p),
        ("protocol", c_char_p),
        ("core", c_char_p),
        ("registers", POINTER(c_char_p)),
        ("board", c_char_p),
        ("layout", c_char_p),
        ("timestamp_hz", c_uint64),
        ("snapshot", c_uint32),
        ("threads", c_uint32),
        ("framing", c_char_p),
        ("engine", c_char_p),
        ("trace_id", c_uint32),
        ("flags", c_uint32),
        ("skip", c_uint64),
    )


class Part(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("within", c_char_p),
        ("since", c_char_p),
        ("until", c_char_p),
        ("cpus", POINTER(c_int)),
        ("nr_cpus", c_uint32),
        ("id", c_uint32),
        ("call", c_uint64),
    )


class Batch(ctypes.Structure):
    _fields_ = (
        ("rows", c_void_p),
        ("count", c_size_t),
        ("row_bytes", c_size_t),
        ("time_unit", c_int),
    )


class Function(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("symbol", c_char_p),
        ("image", c_char_p),
        ("linked", c_uint64),
        ("bytes", c_uint64),
    )


class BusRow(ctypes.Structure):
    _fields_ = (
        ("probe", c_char_p),
        ("time", ctypes.c_double),
        ("seconds", ctypes.c_double),
        ("after_gap", c_uint64),
        ("type", c_int),
        ("index", c_uint32),
        ("trace_id", c_uint32),
        ("id", c_uint32),
        ("timestamp", c_uint64),
        ("offset", c_uint64),
        ("known", c_uint32),
        ("withheld", c_uint32),
        ("values", c_uint64 * 32),
    )


class Loss(ctypes.Structure):
    _fields_ = (("cause", c_char_p), ("message", c_char_p), ("amount", c_uint64))


BatchFunction = ctypes.CFUNCTYPE(c_int, POINTER(Batch), c_void_p)

library = ctypes.CDLL(LIBRARY)
_ANSWER = (BatchFunction, c_void_p, POINTER(Error))
library.cst_capture_open.argtypes = (POINTER(c_void_p), c_char_p, POINTER(Options), POINTER(Error))
library.cst_capture_close.argtypes = (c_void_p,)
library.cst_capture_close.restype = None
library.cst_capture_calls.argtypes = (c_void_p, POINTER(Part), c_char_p, *_ANSWER)
library.cst_capture_totals.argtypes = (c_void_p, POINTER(Part), *_ANSWER)
library.cst_capture_bus.argtypes = (c_void_p, POINTER(Part), *_ANSWER)
library.cst_capture_losses.argtypes = (c_void_p, *_ANSWER)
library.cst_capture_function.argtypes = (c_void_p, c_uint32, POINTER(Function), c_size_t)
library.cst_capture_path.argtypes = (c_void_p, c_uint32, POINTER(c_uint32), POINTER(c_uint32))
