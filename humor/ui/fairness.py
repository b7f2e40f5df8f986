"""Gradio's queue, made to take turns between visitors and to limit each one's rate."""

import math
import time
from collections import Counter
from typing import Any, NamedTuple

from cachetools import TTLCache
from fastapi import HTTPException
from gradio.exceptions import Error
from gradio.queueing import Queue
from gradio.route_utils import get_fn
from gradio.server_messages import ProcessCompletedMessage
from gradio.utils import error_payload

PER_MINUTE = {"verdicts": 1200, "attention": 1200, "explanations": 240, "summaries": 240, "files": 30}
VISITORS_AN_ADDRESS = 10  # an address gets the rate of so many, since a school or an office has only one
FEW = 8  # an address with fewer requests waiting gets in although the queue is full
OVERFULL = 4  # times the queue's size, past which nobody does
FILES_AN_ADDRESS = 2  # being scored at once
_REMEMBERED = 10_000


class Visitor(NamedTuple):
    address: str
    session: str | None  # plain HTTP calls have none, so an address's count as one visitor

    @property
    def whole_address(self) -> "Visitor":
        return Visitor(self.address, "*")


class Allowances:
    """A token bucket for each key: a minute's worth at once, refilled evenly."""

    def __init__(self) -> None:
        self._full_at: TTLCache[object, float] = TTLCache(_REMEMBERED, 60)

    def spend(self, rates: dict[Any, int]) -> int:
        """Take one request from each key, or else none. Returns the seconds to wait, or 0."""
        now = time.monotonic()
        full_at = {key: max(now, self._full_at.get(key, now)) + 60 / rate for key, rate in rates.items()}
        wait = max(full_at.values()) - now - 60
        if wait > 1e-6:
            return math.ceil(wait)
        self._full_at.update(full_at)
        return 0


class FairQueue(Queue):
    def __init__(self, blocks: Any, size: int) -> None:
        super().__init__(True, blocks.max_threads, 1, OVERFULL * size, blocks)
        self._size, self._allowances = size, Allowances()
        self._last_served: TTLCache[object, float] = TTLCache(_REMEMBERED, 60)

    def compute_analytics_summary(self, records: object) -> None:
        """Gradio would build a table after every request, for a monitoring page that is off."""

    def _waiting(self) -> list[Any]:
        return [event for line in self.event_queue_per_concurrency_id.values() for event in line.queue]

    def _refusal(self, visitor: Visitor, kind: str) -> HTTPException | None:
        waiting = [_visitor_of(event) for event in self._waiting()]
        has_many = sum(each.address == visitor.address for each in waiting) >= min(FEW, self._size)
        if waiting.count(visitor) >= max(1, self._size // 2) or (len(waiting) >= self._size and has_many):
            message = "Queue is full. Try again in a few seconds, when your earlier requests are answered."
            return HTTPException(503, message, {"Retry-After": "5"})
        rate = PER_MINUTE[kind]
        wait = self._allowances.spend(
            {(visitor, kind): rate, (visitor.whole_address, kind): VISITORS_AN_ADDRESS * rate}
        )
        if wait:
            message = f"Too many requests: the limit for {kind} is {rate:,} a minute. Try again in {wait} s."
            return HTTPException(429, message, {"Retry-After": str(wait)})
        return None

    async def push(self, body: Any, request: Any, username: str | None) -> tuple[bool, Any, str]:
        visitor = Visitor(request.client.host if request.client else "", body.session_hash)
        kind = None if body.fn_index is None else get_fn(self.blocks, None, body).concurrency_id
        refusal = self._refusal(visitor, kind) if kind in PER_MINUTE else None
        if refusal and not visitor.session:
            raise refusal
        request.state.visitor = visitor
        accepted, event_id, state = await super().push(body, request, username)
        if accepted and refusal:  # Gradio's clients show the message of a failed event, but not of a status
            event = self.event_ids_to_events[event_id]
            self.event_queue_per_concurrency_id[kind].queue.remove(event)
            self.send_message(
                event,
                ProcessCompletedMessage(output=error_payload(Error(refusal.detail), True), success=False),
            )
            del self.event_ids_to_events[event_id]
        return accepted, event_id, state

    def _turn(self, event: Any) -> tuple[float, float]:
        """First the address, and then its visitor, that was served longest ago."""
        visitor, kind = _visitor_of(event), event.concurrency_id
        return self._last_served.get((visitor.whole_address, kind), 0), self._last_served.get(
            (visitor, kind), 0
        )

    def get_events(self) -> tuple[list[Any], bool, str] | None:
        running = [event for job in self.active_jobs if job for event in job]
        files = Counter(_visitor_of(event).address for event in running if event.concurrency_id == "files")
        for kind, line in self.event_queue_per_concurrency_id.items():
            if line.concurrency_limit is not None and line.current_concurrency >= line.concurrency_limit:
                continue
            ready = [
                event
                for event in line.queue
                if kind != "files" or files[_visitor_of(event).address] < FILES_AN_ADDRESS
            ]
            if ready:
                event = min(ready, key=self._turn)
                line.queue.remove(event)
                visitor = _visitor_of(event)
                self._last_served[visitor, kind] = self._last_served[visitor.whole_address, kind] = (
                    time.monotonic()
                )
                return [event], False, kind
        return None


def _visitor_of(event: Any) -> Visitor:
    return event.request.state.visitor
