"""Where an encoder's models of all rows are kept. A name holds the values that its stamp leaves out."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from train.data import contrast
from train.encoders.spec import EncoderSpec
from train.stamps import digest, stamp_values


@dataclass(frozen=True)
class EncoderFolders:
    spec: EncoderSpec
    member: Path  # the member's folder in the run
    of_some_folds: str  # ends the name of a model that is made from fewer folds than the recipe's
    with_contrast: bool  # whether the corpus is one that the contrast data goes with

    def _named(self, name: str) -> Path:
        made_from_folds = self.spec.cross_validate or self.spec.teacher
        return self.member / (name + self.of_some_folds if made_from_folds else name)

    @property
    def has_contrast_head(self) -> bool:
        return bool(self.spec.contrast_head and self.spec.polish_epochs and self.with_contrast)

    @property
    def all_rows(self) -> Path:
        """Of the model that is trained in place of folds."""
        return self._named(f"all-rows-{self.spec.polish_copies}")

    @property
    def corpus_only(self) -> Path | None:
        spec = self.spec
        if spec.cross_validate or not (spec.corpus_only_epochs and spec.polish_epochs and self.with_contrast):
            return None
        return self._named(f"corpus-only-{spec.corpus_only_epochs}")

    @cached_property
    def polished(self) -> Path:
        spec = self.spec
        name = "merged" if spec.cross_validate else "polished"
        name += f"-{spec.polish_epochs}-{spec.polish_copies}-{round(spec.polish_rate * 1e9)}"
        if spec.polish_contrast:
            name += f"-{digest(stamp_values(spec.polish_contrast), contrast.checksums(spec.polish_contrast))}"
        if self.corpus_only:
            name += f"-with-{self.corpus_only.name}"
        return self._named(f"{name}-two-heads" if self.has_contrast_head else name)

    @property
    def final(self) -> Path | None:
        """Of the one model that is exported in place of the folds, if there is one."""
        spec = self.spec
        if spec.cross_validate and not spec.merge:
            return None
        if not spec.cross_validate and not spec.polish_epochs:
            return self.all_rows
        if self.has_contrast_head:
            return Path(f"{self.polished}-mixed-{round(1000 * spec.contrast_head)}")
        return self.polished
