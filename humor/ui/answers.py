"""The model's answers as the server gives them: from a short-lived cache, or from a borrowed GPU."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from threading import Lock
from typing import Any, TypeVar

from cachetools import TTLCache

from humor.explain.explanation import Explainer
from humor.model import Model
from humor.results import Explanation, Heads, Prediction
from humor.text import check
from humor.ui.zerogpu import BorrowedGpu

CACHE_SECONDS = 300

Result = TypeVar("Result")


class Answers:
    def __init__(self, model: Model, cache_size: int, gpu: BorrowedGpu | None = None) -> None:
        self.model, self._gpu = model, gpu
        self._cache: TTLCache[Hashable, Any] = TTLCache(cache_size, CACHE_SECONDS)
        self._lock = Lock()

    def forget_old(self) -> None:
        with self._lock:
            self._cache.expire()

    def _recall(self, key: Hashable) -> Any:
        with self._lock:
            return self._cache.get(key)

    def _cached(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        if (known := self._recall(key)) is not None:
            return known
        result = compute()
        with self._lock, suppress(ValueError):  # a cache of size 0 takes nothing
            self._cache[key] = result
        return result

    def predict(self, text: str) -> Prediction:
        return self._cached(("predict", check(text)), lambda: self.model.predict(text))

    def heads(self, text: str, member: str, fold: int) -> Heads:
        heads = (self._gpu or self.model).heads
        return self._cached(("heads", check(text), member, fold), lambda: heads(text, member, fold))

    def explain(self, text: str, all_folds: bool = False) -> Explanation:
        explain = (self._gpu or self.model).explain
        return self._cached(("explain", check(text), all_folds), lambda: explain(text, all_folds=all_folds))

    def explain_in_steps(self, text: str, all_folds: bool) -> Iterator[tuple[Explanation, bool]]:
        """Each with whether it is the whole. One that is not has only the words."""
        key = ("explain", check(text), all_folds)
        if self._gpu or self._recall(key):
            yield self.explain(text, all_folds), True
            return
        explainer = Explainer(self.model.ensemble, self.predict(text), all_folds)
        if sketch := explainer.sketch():
            yield sketch, False
        yield self._cached(key, explainer.whole), True
