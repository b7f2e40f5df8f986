"""A bundle's members, loaded and ready to give their opinions of prepared text."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from humor.blend import Opinion, opinions
from humor.bundle import Manifest, damaged, read_manifest, verify
from humor.errors import HumorError
from humor.members.encoder import Encoder
from humor.members.features import Batch, Features
from humor.members.nbsvm import NbSvm
from humor.members.trees import Trees
from humor.text import origins, prepare, units

_SPARSE: dict[str, type[NbSvm] | type[Trees]] = {"nbsvm": NbSvm, "lightgbm": Trees}


class Ensemble:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.folder = folder
        self.manifest: Manifest = read_manifest(folder)
        verify(folder, self.manifest)
        entries = self.manifest.members
        try:
            self.features = {
                name: Features.load(folder / "features" / name, entry)
                for name, entry in self.manifest.features.items()
            }
            self.encoders = {
                e.name: Encoder(folder / e.name, e, device) for e in entries if e.kind == "encoder"
            }
            self.sparse = {
                e.name: _SPARSE[e.kind](folder / e.name, e) for e in entries if e.kind != "encoder"
            }
            # A manifest at odds with its files fails here and not at the first tweet.
            self.opinions(["hola"], first_fold_only=True)
        except (HumorError, ImportError, MemoryError):  # no fault of the bundle's
            raise
        except Exception as error:  # tokenizers and ONNX Runtime raise nothing more specific
            raise damaged(folder, error) from error

    def prepare(self, text: str) -> str:
        return prepare(text, self.manifest.preparation)

    def reads_to(self, text: str) -> int:
        """How many characters of typed text every encoder reads. No member is shown more."""
        prepared = self.prepare(text)
        end = min(encoder.reads_to(prepared) for encoder in self.encoders.values())
        if end == len(prepared):
            return len(text)
        cut = origins(text, self.manifest.preparation)[max(end, 1) - 1][1]
        whole_words = [stop for _, stop in units(text) if cut / 2 < stop <= cut]
        return max(whole_words, default=cut)

    def opinions(self, typed: Sequence[str], first_fold_only: bool = False) -> list[Opinion]:
        """Every member's answer to every task. `first_fold_only` spares the encoders' other folds."""
        batch = Batch([self.prepare(text) for text in typed], self.features)
        raw: dict[str, np.ndarray] = {name: m.raw(batch) for name, m in self.sparse.items()}
        raw |= {name: encoder.raw(batch, first_fold_only) for name, encoder in self.encoders.items()}
        return [each for entry in self.manifest.members for each in opinions(entry, raw[entry.name])]
