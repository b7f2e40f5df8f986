"""What a kind of member must offer to be scored, blended and explained."""

from typing import Protocol, runtime_checkable

from humor.bundle.manifest import MemberEntry
from humor.members.features import TextBatch
from humor.tasks import Array, Task


class Member(Protocol):
    """Word effects and pairs need no more than this: they rescore the text with words deleted."""

    entry: MemberEntry

    def raw(self, batch: TextBatch) -> Array:
        """Folds × texts × outputs: log-odds and ratings, before calibration."""


@runtime_checkable
class WeighsFeatures(Protocol):
    """A member that can also say which n-grams moved it."""

    def feature_effects(self, batch: TextBatch, task: Task) -> Array:
        """What each feature of the batch's one text adds to the raw output."""
