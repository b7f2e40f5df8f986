"""Members as a bundle stores them, loaded and ready to give their raw outputs for typed text."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from humor.bundle.manifest import FeatureEntry, MemberEntry
from humor.members.encoder.member import Encoder
from humor.members.encoder.network import WIDE
from humor.members.encoder.threads import threads
from humor.members.features import Features, TextBatch
from humor.members.kinds import KINDS
from humor.preparation import Preparation, origins, prepare
from humor.tasks import Array
from humor.text import units

_WORTH_A_THREAD = 16  # texts


class Members:
    def __init__(
        self,
        folder: Path,
        entries: Sequence[MemberEntry],
        features: Mapping[str, FeatureEntry],
        preparation: Preparation,
        device: str = "cpu",
    ) -> None:
        if unknown := {entry.kind for entry in entries} - KINDS.keys():
            raise ValueError(f"there is no kind of member called {min(unknown)}")
        self.folder, self.preparation = folder, preparation
        self.features = {
            name: Features.load(folder / "features" / name, entry) for name, entry in features.items()
        }
        self.members = {
            entry.name: KINDS[entry.kind](folder / entry.name, entry, device) for entry in entries
        }
        self.encoders = {name: member for name, member in self.members.items() if isinstance(member, Encoder)}

    @property
    def is_8_bit(self) -> bool:
        """Whether every encoder is, and so has no use for a GPU."""
        return all(encoder.entry.storage == "int8" for encoder in self.encoders.values())

    @property
    def is_light(self) -> bool:
        """Whether they are also narrower than BERT."""
        return self.is_8_bit and all(each.networks[0].width < WIDE for each in self.encoders.values())

    def prepare(self, text: str) -> str:
        return prepare(text, self.preparation)

    def reads_to(self, text: str) -> int:
        """How many characters of typed text every encoder reads. No member is shown more."""
        prepared = self.prepare(text)
        end = min((encoder.reads_to(prepared) for encoder in self.encoders.values()), default=len(prepared))
        if end == len(prepared):
            return len(text)
        cut = origins(text, self.preparation)[max(end, 1) - 1][1]
        whole_words = [stop for _, stop in units(text) if cut / 2 < stop <= cut]
        return max(whole_words, default=cut)

    def raw(self, typed: Sequence[str], first_fold_only: bool = False) -> dict[str, Array]:
        """Each member's folds × texts × outputs. `first_fold_only` spares the encoders' other folds."""
        return self.raw_of_prepared([self.prepare(text) for text in typed], first_fold_only)

    def raw_of_prepared(self, texts: Sequence[str], first_fold_only: bool = False) -> dict[str, Array]:
        batch = TextBatch(texts, self.features)

        def encoded() -> dict[str, Array]:
            return {name: encoder.raw(batch, first_fold_only) for name, encoder in self.encoders.items()}

        def others() -> dict[str, Array]:
            return {
                name: member.raw(batch) for name, member in self.members.items() if name not in self.encoders
            }

        if len(texts) < _WORTH_A_THREAD or threads() == 1:
            return encoded() | others()
        with ThreadPoolExecutor(1) as beside:  # the others are mostly Python, and the encoders hardly
            waiting = beside.submit(others)
            return encoded() | waiting.result()
