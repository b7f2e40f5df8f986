"""The recipe values of an encoder member."""

from typing import Any, Literal, Self

from pydantic import Field
from pydantic import PositiveFloat as Rate
from pydantic import PositiveInt as Count

from humor.bundle.manifest import Name, Share
from humor.tasks import Task
from train.recipes.schema import ContrastSpec, MemberSpec, Recipe


class EncoderSpec(MemberSpec):
    base: Name
    pooling: Literal["first", "mean"] = "mean"
    epochs: Count
    cross_validate: bool = True  # if not, one model learns from all training rows
    batch: Count = 32
    rate: Rate
    head_rate: Rate
    first_layer_share: Share = 1  # of `rate`; the layers above rise geometrically to all of it
    schedule: Literal["linear", "one-cycle"] = "linear"
    dropout: bool = False
    like_lengths: bool = True
    frozen_embeddings: bool = True
    frozen_layers: int = Field(0, ge=0)
    clip_gradients: bool = True
    keep_best_epoch: bool = False
    loss_weights: dict[Task, float] = {}
    teacher: Name | None = None
    taught_tasks: list[Task] = ["joke", "funniness", "expected_funniness"]
    taught_folds: Count | None = None  # only the first so many folds get a teacher
    transfer_copies: int = Field(0, ge=0)  # as a teacher: perturbed copies labelled for its fold
    polish_epochs: int = Field(0, ge=0)  # last passes over all rows, for the one model that is exported
    polish_rate: Rate = 6e-5
    polish_copies: Count = 1  # on all rows: copies from each teacher, and passes over model tweets
    polish_contrast: ContrastSpec | None = None  # in place of `contrast`, while polishing
    # Without folds: a second model learns from no contrast data, and polishing starts from the two's mean.
    corpus_only_epochs: int = Field(0, ge=0)
    # Above 0, the contrast data polishes a head of its own, which has this share in the exported joke output.
    contrast_head: Share = 0
    storage: Literal["float16", "int8"] = "float16"

    def check(self, name: str, recipe: Recipe) -> None:
        if self.base not in recipe.bases:
            raise ValueError(f"{name} names the unknown base {self.base}")
        if not self.cross_validate and (self.role != "member" or not recipe.validation):
            raise ValueError(f"without cross_validate, {name} must be a member, and validation above 0")
        if self.polish_contrast and "joke" not in self.tasks:
            raise ValueError(f"{name} cannot learn from contrast data without the joke task")
        if self.contrast_head and (self.pooling != "mean" or not self.polishing.contrast):
            raise ValueError(f"{name}'s contrast_head needs mean pooling and contrast data")
        if self.teacher:
            teacher = recipe.members.get(self.teacher)
            if not isinstance(teacher, EncoderSpec) or teacher.tasks != self.tasks or teacher.teacher:
                raise ValueError(f"{name}'s teacher must be an encoder with its tasks, and untaught")

    @property
    def polishing(self) -> Self:
        """The values that the polishing epochs run on."""
        contrast = self.polish_contrast or self.contrast
        return self.model_copy(update={"epochs": self.polish_epochs, "contrast": contrast})

    @property
    def corpus_only(self) -> Self:
        """The values that the model without contrast data runs on."""
        return self.model_copy(
            update={"epochs": self.corpus_only_epochs, "contrast": None, "polish_copies": 1}
        )

    def exported_models(self, folds: int) -> int:
        return super().exported_models(folds) if self.cross_validate else 1

    @property
    def exported_as_fitted(self) -> bool:
        return self.cross_validate and not self.merge and self.storage != "int8"

    def entry_fields(self, recipe: Recipe) -> dict[str, Any]:
        max_tokens = recipe.bases[self.base].max_tokens
        return {"pooling": self.pooling, "storage": self.storage, "max_tokens": max_tokens}

    def folds_with_teacher(self, folds: int) -> range:
        if not self.teacher:
            return range(0)
        return range(min(folds, self.taught_folds or folds))
