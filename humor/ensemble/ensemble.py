"""A verified bundle: its members, and the manifest that calibrates them."""

from collections.abc import Sequence
from pathlib import Path

from humor.bundle.checksums import verify
from humor.bundle.manifest import damaged, read_manifest
from humor.ensemble.blend import MemberOutput, calibrate
from humor.ensemble.members import Members
from humor.errors import HumorError


class Ensemble(Members):
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.manifest = manifest = read_manifest(folder)
        verify(folder, manifest)
        try:
            super().__init__(folder, manifest.members, manifest.features, manifest.preparation, device)
            # A manifest at odds with its files fails here and not at the first tweet.
            self.outputs(["hola"], first_fold_only=True)
        except (HumorError, ImportError, MemoryError):  # no fault of the bundle's
            raise
        except Exception as error:  # tokenizers and ONNX Runtime raise nothing more specific
            raise damaged(folder, error) from error

    def outputs(self, typed: Sequence[str], first_fold_only: bool = False) -> list[MemberOutput]:
        """Every member's calibrated output for each of its tasks."""
        raw = self.raw(typed, first_fold_only)
        return [output for entry in self.manifest.members for output in calibrate(entry, raw[entry.name])]
