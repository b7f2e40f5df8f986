"""The manifest: what a bundle holds and how it is blended, validated before anything is trusted."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator
from pydantic_core import from_json

from humor.bundle.scores import Scores
from humor.errors import HumorError
from humor.preparation import Preparation
from humor.tasks import WIDTH, Task

FORMAT = 2
MANIFEST = "manifest.json"
CARD = "README.md"

Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$")]
Share = Annotated[float, Field(ge=0, le=1)]
Unit = Literal["word", "character", "shape"]
_Inside = Annotated[str, Field(pattern=r"^(\w[\w.-]*/)*\w[\w.-]*$")]


class BlendTerm(BaseModel):
    """How a member's raw output for a task is calibrated, and what it then weighs."""

    weight: Share
    scale: FiniteFloat
    bias: list[FiniteFloat]


class MemberEntry(BaseModel):
    name: Name
    kind: Name  # a key of humor.members.kinds.KINDS
    outputs: list[Task] = Field(min_length=1)  # the tasks, in the order of the member's output columns
    tasks: dict[Task, BlendTerm]
    folds: int = Field(ge=1)  # 1 for a merged model
    features: list[Name] = []
    pooling: Literal["first", "mean"] = "mean"
    storage: Literal["float16", "int8"] = "float16"
    max_tokens: int = Field(default=128, ge=3)

    @model_validator(mode="after")
    def _terms_fit_outputs(self) -> Self:
        if sorted(self.outputs) != sorted(self.tasks):
            raise ValueError("its outputs and its tasks differ")
        for task, term in self.tasks.items():
            if len(term.bias) != WIDTH[task]:
                raise ValueError(f"{task} needs {WIDTH[task]} biases, not {len(term.bias)}")
        # JSON objects have no order, so `tasks` is given that of the list.
        self.tasks = {task: self.tasks[task] for task in self.outputs}
        return self


class FeatureEntry(BaseModel):
    unit: Unit
    longest: int = Field(ge=1, le=100)
    uncased: bool = False  # for characters: read without capitals or accents, as words always are


class Provenance(BaseModel):
    """Where a bundle came from."""

    command: str
    commit: str | None  # ends in -dirty if tracked files had been changed; None outside a git checkout
    earlier_commits: list[str] = []  # of the runs that this one resumed
    libraries: dict[str, str]
    base_models: dict[str, str]  # each one's revision
    data: dict[str, str]  # each file's SHA-256


class Manifest(BaseModel):
    format: int = Field(default=FORMAT, ge=1)
    recipe: dict[str, Any]
    preparation: Preparation
    threshold: Share
    target_threshold: Share = 0.5
    funniness_percentiles: list[FiniteFloat] = Field(min_length=2)
    features: dict[Name, FeatureEntry]
    members: list[MemberEntry]
    scores: Scores = Scores()
    provenance: Provenance | None = None  # format 1 has none
    files: dict[_Inside, str] = {}

    @property
    def tasks(self) -> list[Task]:
        return [task for task in WIDTH if any(task in member.tasks for member in self.members)]

    @property
    def funniness_task(self) -> Task:
        """The one of the two funniness tasks that has members."""
        return "funniness" if "funniness" in self.tasks else "expected_funniness"

    @model_validator(mode="after")
    def _blends_are_whole(self) -> Self:
        for task in {"joke", self.funniness_task, *self.tasks}:
            weights = [member.tasks[task].weight for member in self.members if task in member.tasks]
            if abs(sum(weights) - 1) > 1e-6:
                raise ValueError(f"the weights of {task} do not sum to 1")
        if all(member.kind != "encoder" for member in self.members):
            raise ValueError("it has no encoder")
        if len({member.name for member in self.members}) < len(self.members):
            raise ValueError("two members have one name")
        if self.funniness_percentiles != sorted(self.funniness_percentiles):
            raise ValueError("the funniness percentiles do not rise")
        return self


def damaged(folder: Path, cause: object) -> HumorError:
    line = " ".join(str(cause).split())[:200]
    return HumorError(f"The bundle in {folder} is damaged: {line}. Download or export it again.")


def _upgrade_format_1(values: dict[str, Any]) -> None:
    """Format 1 has no `outputs`, but its copy of the recipe lists each member's tasks in that order."""
    for member in values["members"]:
        member["outputs"] = values["recipe"]["members"][member["name"]]["tasks"]


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise HumorError(f"{folder} is not a model bundle: it has no {MANIFEST}.")
    try:
        values = from_json((folder / MANIFEST).read_bytes())
        if values["format"] > FORMAT:
            raise HumorError(
                f"The bundle in {folder} has the newer format {values['format']}; this version "
                f"reads up to {FORMAT}. Upgrade humor."
            )
        if values["format"] == 1:
            _upgrade_format_1(values)
        return Manifest.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(folder, f"{MANIFEST} {'.'.join(map(str, first['loc']))} {first['msg']}") from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, f"{MANIFEST} cannot be read ({error})") from error
