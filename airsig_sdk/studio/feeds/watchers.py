"""The pages that watch one camera. One of them steers it: its form says what the next take is for."""

import threading
import time

from airsig_sdk.studio.takes import Purpose

UNWATCHED_S = 15.0  # after which a silent page is taken to be closed
LINGER_S = 2.0  # so that a reload keeps the camera open


class Watchers:
    """Truthy while any page watches. The first to come steers, until it leaves or another takes over."""

    def __init__(self, page: str, purpose: Purpose) -> None:
        self.steering = page, purpose  # the page is empty while none steers
        self._until = self._steered_until = time.perf_counter() + UNWATCHED_S
        self._turn = threading.Lock()

    def __bool__(self) -> bool:
        return time.perf_counter() < self._until

    def watch(self, page: str, purpose: Purpose, *, take_over: bool = False) -> bool:
        """Note that this page is watching, and return whether it steers."""
        with self._turn:
            now = time.perf_counter()
            self._until = now + UNWATCHED_S
            if take_over or self.steering[0] in ("", page) or now > self._steered_until:
                self.steering, self._steered_until = (page, purpose), self._until
            return self.steering[0] == page

    def leave(self, page: str) -> None:
        with self._turn:
            if self.steering[0] == page:
                self.steering = "", self.steering[1]
                self._until = time.perf_counter() + LINGER_S
