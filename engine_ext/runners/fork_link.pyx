"""Both ends of the link to a fork, for the requests that come with every seating and decision.

A request is a header and a body, and its reply is a line. The usual replies are a few numbers, and
the rest are JSON. After a fork each page costs a fault when either process first writes to it, and
Python writes to all that it touches. So as little as can be of this is left to Python.
"""
cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals, PyErr_SetFromErrno
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.errno cimport EINTR, errno
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport strtoll
from libc.string cimport memcpy
from posix.unistd cimport _exit, close, dup2, fork, read, setpgid, write
from posix.wait cimport waitpid

from engine_ext.bindings.action cimport Action
from engine_ext.bindings.game cimport Game
from engine_ext.bindings.moves cimport action_of
from engine_ext.bindings.observation cimport SeatView
from engine_ext.bindings.policy cimport Option, Stated
from engine_ext.bindings.rng cimport Rng, follow_key
from engine_ext.bindings.text cimport NUMBER_SIZE, write_decimal
from engine_ext.bindings.view_codec cimport packed_size, read_view, write_view
from engine_ext.game.state cimport CHOOSE, FOLD, RAISE, Move, is_betting

import os
import pickle
import random

from engine_ext.bindings.policy import method_of

cdef extern from * nogil:
    """
    #include <sys/socket.h>

    /* As read, from a socket. Any three file descriptors that come along are put in `files`. */
    static ssize_t receive(int from, void* into, size_t room, int* files) {
        union { struct cmsghdr header; char bytes[CMSG_SPACE(3 * sizeof(int))]; } control;
        struct iovec part = {into, room};
        struct msghdr message = {
            .msg_iov = &part, .msg_iovlen = 1,
            .msg_control = &control, .msg_controllen = sizeof(control),
        };
        ssize_t size = recvmsg(from, &message, 0);
        if (size > 0 && message.msg_controllen >= CMSG_LEN(3 * sizeof(int)))
            memcpy(files, CMSG_DATA(&control.header), 3 * sizeof(int));
        return size;
    }
    """
    ssize_t receive(int file, void* into, size_t room, int* files) noexcept

cdef extern from "Python.h":
    void* PyInterpreterState_Get()
    void* PyInterpreterState_ThreadHead(void* interpreter)
    void* PyThreadState_Next(void* thread)

cpdef enum:                     # The verbs of requests.
    ACT, DECIDE, HAND_ENDED     # The body is a view, and then a pickle of what is new, if any.
    SIT                         # The numbers are the bot's key and the global generators' seed.
    FORK                        # The number says whether the new process may have forks of its own.
    REAP                        # The number is a child's.
    PICKLED                     # The body is the name of a method of the server, and its arguments.

cdef enum:
    FIRST_ROOM = 8192

cdef tuple METHODS = ("act", "_decide", "hand_ended")


cdef struct Header:
    uint64_t size               # With the header.
    uint64_t verb
    uint64_t number, other      # For a call, the key of the bot's generator and the view's size.


cdef bytes new_request(Header header):
    """Its body is still to be written."""
    cdef bytes request = PyBytes_FromStringAndSize(NULL, header.size)
    memcpy(<char*>request, &header, sizeof(Header))
    return request


def request_of(int verb, uint64_t number=0, uint64_t other=0, bytes body not None=b""):
    cdef bytes request = new_request(Header(sizeof(Header) + len(body), verb, number, other))
    memcpy(<char*>request + sizeof(Header), <char*>body, len(body))
    return request


@cython.final
@cython.auto_pickle(False)
cdef class Calls:
    """Makes the requests that call one bot, and sends a game or a company only when it is new."""

    cdef Rng rng
    cdef public Game game
    cdef tuple company

    def __init__(self, Rng rng not None, Game game not None):
        self.rng, self.game = rng, game

    def request(self, int verb, SeatView seen not None):
        cdef bytes news = b""
        if seen.game is not self.game or seen.company is not self.company:
            news = pickle.dumps((None if seen.game is self.game else seen.game, seen.company))
            self.game, self.company = seen.game, seen.company
        cdef size_t size = packed_size(seen), start = sizeof(Header) + size
        cdef bytes request = new_request(Header(start + len(news), verb, self.rng.key, size))
        write_view(<char*>request + sizeof(Header), seen)
        memcpy(<char*>request + start, <char*>news, len(news))
        return request


cdef char* put_spaced(char* text, int64_t number) noexcept:
    """Write it and a space, and return where they end."""
    text = write_decimal(text, number)
    text[0] = b" "
    return text + 1


cdef bint take_number(char** text, int64_t* number) noexcept:
    cdef char* start = text[0]
    number[0] = strtoll(start, text, 10)
    return text[0] != start


def short_answer(bytes line not None, SeatView seen not None):
    """The Action or the Stated in a line of numbers, or None for any other line.

    A bet is its kind and its amount. In a policy each is followed by its probability's bits.
    """
    cdef char* text = line
    cdef char* end = text + len(line)
    cdef Move move
    cdef int64_t bits
    cdef double probability
    cdef dict policy = None
    while take_number(&text, &move.kind) and take_number(&text, &move.amount):
        if not FOLD <= move.kind <= RAISE:
            break
        action = action_of(move, &seen.view)
        if text == end and policy is None:
            return action
        if not take_number(&text, &bits):
            break
        memcpy(&probability, &bits, sizeof(bits))
        policy = policy or {}
        policy[action] = probability
        if text == end:
            return Stated(policy, seen)
    return None


cdef bint has_threads() noexcept:
    return PyThreadState_Next(PyInterpreterState_ThreadHead(PyInterpreterState_Get())) != NULL


cdef int python_fork() except -1:
    """With Python's own work after a fork, which takes as long as a seating's decisions."""
    state = random.getstate()
    child = os.fork()
    random.setstate(state)  # That work seeds it anew.
    return child


@cython.final
@cython.auto_pickle(False)
cdef class Link:
    """A fork's own end. `copies` is the server's list of its bots' working copies."""

    cdef int reader, writer
    cdef bint is_socket
    cdef int files[3]           # For the next fork: its reader, its writer and its log.
    cdef char* buffer           # Holds a request, and then its reply.
    cdef size_t room
    cdef list copies
    cdef object act, act_at_table  # What the bot had at its last bet, and what was called for it.
    cdef tuple company
    cdef public Game game
    cdef public Rng rng
    cdef public object player
    cdef public bint has_fork_hooks  # Whether any that a bot needs have been registered.

    def __init__(self, int socket, list copies not None):
        self.reader = self.writer = socket
        self.is_socket, self.copies, self.rng = True, copies, Rng()
        self.reserve(FIRST_ROOM)

    def __dealloc__(self):
        PyMem_Free(self.buffer)

    def next_request(self):
        """The first that is not dealt with here, as the server's method and its arguments.

        The process ends once the other end is closed.
        """
        cdef Header header
        while True:
            header = self.take_request()
            if header.verb == PICKLED:
                return pickle.loads(self.buffer[sizeof(Header):header.size])
            if header.verb == SIT:
                return "sit", (header.number, header.other)
            if header.verb == FORK:
                self.make_fork(header.number)
            elif header.verb == REAP:
                self.reap(header.number)
            elif (rest := self.call(header)) is not None:
                return rest

    def reply(self, bytes line not None):
        self.send(line, len(line))

    cdef int reserve(self, size_t room) except -1:
        cdef char* buffer
        if room > self.room:
            buffer = <char*>PyMem_Realloc(self.buffer, room)
            if buffer == NULL:
                raise MemoryError
            self.buffer, self.room = buffer, room
        return 0

    cdef size_t moved(self, ssize_t size) except? 0:
        """How many bytes a read or a write has moved, given what it returned."""
        if size > 0:
            return size
        if size == 0 or errno != EINTR:
            _exit(0)
        PyErr_CheckSignals()
        return 0

    cdef Header take_request(self) except *:
        """No request is sent before the last is answered, so a read never takes part of another."""
        cdef size_t taken = 0, wanted = sizeof(Header)
        cdef ssize_t size
        while taken < wanted:
            with nogil:
                if self.is_socket:
                    size = receive(self.reader, self.buffer + taken, self.room - taken, self.files)
                else:
                    size = read(self.reader, self.buffer + taken, self.room - taken)
            taken += self.moved(size)
            if taken >= sizeof(Header):
                wanted = (<Header*>self.buffer).size
                self.reserve(wanted)
        return (<Header*>self.buffer)[0]

    cdef int send(self, const char* line, size_t length) except -1:
        cdef size_t sent = 0
        while sent < length:
            sent += self.moved(write(self.writer, line + sent, length - sent))
        return 0

    cdef int send_numbers(self, char* end) except -1:
        """Send those in the buffer, up to there."""
        end[-1] = b"\n"
        return self.send(self.buffer, end - self.buffer)

    cdef int make_fork(self, bint may_fork) except -1:
        cdef int child = python_fork() if self.has_fork_hooks or has_threads() else fork()
        if child < 0:
            PyErr_SetFromErrno(OSError)
        if child:
            setpgid(child, child)
            close(self.files[0])
            close(self.files[1])
            close(self.files[2])
            return self.send_numbers(put_spaced(self.buffer, child))
        close(self.reader)
        if self.writer != self.reader:
            close(self.writer)
        self.reader, self.writer, self.is_socket = self.files[0], self.files[1], may_fork
        dup2(self.files[2], 1)
        dup2(self.files[2], 2)
        close(self.files[2])
        return 0

    cdef int reap(self, int child) except -1:
        cdef int status = 0
        while waitpid(child, &status, 0) < 0:
            if errno != EINTR:
                PyErr_SetFromErrno(OSError)
        return self.send_numbers(put_spaced(self.buffer, status))

    cdef tuple call(self, Header header):
        """Call the bot. Unless its answer can be sent as numbers, the server must go on."""
        cdef size_t start = sizeof(Header) + header.other
        if start < header.size:
            game, self.company = pickle.loads(self.buffer[start:header.size])
            self.game = game or self.game
        method = METHODS[header.verb]
        seen = read_view(self.buffer + sizeof(Header), header.other, self.game, self.company)
        follow_key(self.rng, header.number)
        try:
            answer = self.method_for(header.verb)(seen)
        except BaseException as error:
            return "failed", (error, method)
        if self.has_lookups() or not self.send_short(header.verb, answer, seen):
            return "answered", (answer, method, seen)
        return None

    cdef object method_for(self, int verb):
        if verb != ACT:
            return method_of(self.player, METHODS[verb])
        if (act := self.player.act) != self.act:
            self.act_at_table, self.act = method_of(self.player, "act"), act
        return self.act_at_table

    cdef bint has_lookups(self) except -1:
        for copy in self.copies:
            if copy.untold:
                return True
        return False

    cdef bint send_short(self, int verb, object answer, SeatView seen) except -1:
        cdef char* end = self.buffer
        if verb == HAND_ENDED:
            end += 1
        elif type(answer) is Action:
            if (<Action>answer).move.kind == CHOOSE or (<Action>answer).note is not None:
                return False
            end = put_move(end, (<Action>answer).move)
        elif type(answer) is Stated and is_betting(seen.view.public):
            if any([(<Action>action).note is not None for action in (<Stated>answer).actions]):
                return False
            self.reserve(3 * (NUMBER_SIZE + 1) * len((<Stated>answer).actions))
            end = put_policy(self.buffer, <Stated>answer)
        else:
            return False
        self.send_numbers(end)
        return True


cdef char* put_move(char* text, Move move) noexcept:
    return put_spaced(put_spaced(text, move.kind), move.amount)


cdef char* put_policy(char* text, Stated stated) except NULL:
    cdef const Option* option
    cdef int64_t bits
    cdef Py_ssize_t index
    for index in range(len(stated.actions)):
        option = &stated.option[index]
        memcpy(&bits, &option.probability, sizeof(bits))
        text = put_spaced(put_move(text, option.move), bits)
    return text
