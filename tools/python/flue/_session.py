"""Owns a simulation's native half, and keeps its use safe across threads, closing and forks."""

from __future__ import annotations

import contextlib
import os
import threading
import weakref
from collections.abc import Iterator
from typing import Any

from ._errors import ClosedError, RunError
from ._native import call, library


class Session:
    def __init__(self) -> None:
        self._address = library.flue_python_new_session()
        if not self._address:
            raise RunError("out of memory")
        self._free = weakref.finalize(self, library.flue_python_free_session, self._address)
        self._free.atexit = False  # a daemon thread may still be stepping then
        self._lock = threading.RLock()
        self._is_in_call = False
        self.why_closed = ""
        _sessions.add(self)

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Keeps other threads out, for work that takes several calls."""
        with self._lock:
            self._check_open()
            yield

    def call(self, handler: str, **arguments: Any) -> Any:
        with self._lock:
            was_in_call = self._is_in_call
            try:
                self._is_in_call = True
                self._check_open()
                return call(handler, self._address, **arguments)
            finally:
                self._is_in_call = was_in_call
                self._free_if_closed()

    def close(self) -> None:
        """A thread that is stepping meets the flag after its present step, and lets go."""
        self.why_closed = self.why_closed or "the simulation has been closed"
        with self._lock:
            self._free_if_closed()

    def _free_if_closed(self) -> None:
        """The lock lets a signal's handler in, which may close it just as a call is to be made."""
        if self.why_closed and not self._is_in_call:
            self._free()

    def _check_open(self) -> None:
        if self.why_closed:
            raise ClosedError(self.why_closed)

    def _abandon_if_in_use(self) -> None:
        """A child process has no other threads, so what one was doing is never finished."""
        if self._lock.acquire(blocking=False):
            self._lock.release()
            return
        self.why_closed = "another thread was using the simulation when this process was forked"
        self._free.detach()
        self._lock = threading.RLock()


_sessions: weakref.WeakSet[Session] = weakref.WeakSet()


def _after_fork() -> None:
    for session in _sessions:
        session._abandon_if_in_use()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
