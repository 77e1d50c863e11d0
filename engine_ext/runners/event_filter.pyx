"""Passes on a few of Python's audit events.

Every `id()` is such an event, and a hook written in Python made `copy.deepcopy` take twice as long.
"""
from cpython.ref cimport PyObject
from libc.string cimport strcmp

cdef extern from "Python.h":
    ctypedef int (*Hook "Py_AuditHookFunction")(const char*, PyObject*, void*) except -1
    int PySys_AddAuditHook(Hook hook, void* data) except -1

cdef enum:
    MAX_EVENTS = 32

cdef const char* wanted[MAX_EVENTS]
cdef int wanted_count = 0
cdef bint is_added = False
cdef list names = []            # They own the text that `wanted` points to.
cdef object listener = None


cdef int on_event(const char* event, PyObject* arguments, void* _data) except -1:
    cdef int index
    for index in range(wanted_count):
        if event[0] == wanted[index][0] and strcmp(event, wanted[index]) == 0:
            listener(event.decode(), <object>arguments)
            break
    return 0


def listen_to(events, callback):
    """Call back for these events alone, in place of any that were asked for before."""
    global is_added, listener, names, wanted_count
    cdef int index
    if not is_added:            # A hook cannot be removed.
        PySys_AddAuditHook(on_event, NULL)
        is_added = True
    if len(events) > MAX_EVENTS:
        raise ValueError("there are too many events")
    wanted_count, names, listener = 0, [event.encode() for event in events], callback
    for index in range(len(names)):
        wanted[index] = <bytes>names[index]
    wanted_count = len(names)
