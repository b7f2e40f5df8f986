"""The bundle format: its manifest, and the checks made before anything in it is trusted."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from humor.errors import HumorError
from humor.tasks import WIDTH, Task
from humor.text import Preparation

FORMAT = 1
MANIFEST = "manifest.json"
CARD = "README.md"

Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$")]
Share = Annotated[float, Field(ge=0, le=1)]
_Inside = Annotated[str, Field(pattern=r"^(\w[\w.-]*/)*\w[\w.-]*$")]
Metrics = dict[str, float]


class Vote(BaseModel):
    """How a member's raw output for a task is calibrated, and what it then weighs."""

    weight: Share
    scale: float = Field(allow_inf_nan=False)
    bias: list[float]


class MemberEntry(BaseModel):
    name: Name
    kind: Literal["encoder", "nbsvm", "lightgbm"]
    tasks: dict[Task, Vote]  # in the order of the member's output columns
    folds: int = Field(ge=1)  # 1 for a merged model
    features: list[Name] = []
    pooling: Literal["first", "mean"] = "mean"
    storage: Literal["float16", "int8"] = "float16"
    max_tokens: int = 128


class FeatureEntry(BaseModel):
    unit: Literal["word", "character"]
    longest: int = Field(ge=1)


class ScoreRow(BaseModel):
    name: str
    out_of_fold: Metrics = {}
    test: Metrics = {}


class Scores(BaseModel):
    corpus: str = ""
    comparable: bool = False  # measured on the whole HAHA test, as the leaderboards were
    train_rows: int = 0
    test_rows: int = 0
    blend: ScoreRow = ScoreRow(name="blend")
    members: list[ScoreRow] = []
    later_rows: Metrics = {}  # the blend out-of-fold on HAHA's later rows, if it was fitted on those
    intervals: dict[str, tuple[float, float]] = {}
    probes: dict[str, list[float]] = {}
    by_length: dict[str, Metrics] = {}
    shortcuts: dict[str, Metrics] = {}


class Manifest(BaseModel):
    format: int = FORMAT
    recipe: dict[str, Any]
    preparation: Preparation
    threshold: Share
    target_threshold: Share = 0.5
    funniness_percentiles: list[float] = Field(min_length=2)
    features: dict[Name, FeatureEntry]
    members: list[MemberEntry]
    scores: Scores = Scores()
    files: dict[_Inside, str] = {}

    @property
    def tasks(self) -> list[Task]:
        return [task for task in WIDTH if any(task in member.tasks for member in self.members)]

    @property
    def funniness_task(self) -> Task:
        """The one of the two funniness figures that has members."""
        return "funniness" if "funniness" in self.tasks else "expected_funniness"

    @model_validator(mode="after")
    def _blends_are_whole(self) -> Self:
        for task in {"joke", self.funniness_task, *self.tasks}:
            votes = [vote for m in self.members for name, vote in m.tasks.items() if name == task]
            if abs(sum(vote.weight for vote in votes) - 1) > 1e-6:
                raise ValueError(f"the weights of {task} do not sum to 1")
        if all(member.kind != "encoder" for member in self.members):
            raise ValueError("it has no encoder")
        return self


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def damaged(folder: Path, cause: object) -> HumorError:
    line = " ".join(str(cause).split())[:200]
    return HumorError(f"The bundle in {folder} is damaged: {line}. Download or export it again.")


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise HumorError(f"{folder} is not a model bundle: it has no {MANIFEST}.")
    try:
        values = json.loads((folder / MANIFEST).read_bytes())
        if values["format"] > FORMAT:
            raise HumorError(
                f"The bundle in {folder} has the newer format {values['format']}; this version "
                f"reads up to {FORMAT}. Upgrade humor."
            )
        return Manifest.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(folder, f"{MANIFEST} {'.'.join(map(str, first['loc']))} {first['msg']}") from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, f"{MANIFEST} cannot be read ({error})") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write the manifest with the checksums of the files now in `folder`.

    The card has none, so that it can be edited on the Hub.
    """
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    names = [path.relative_to(folder).as_posix() for path in paths]
    manifest.files = {name: checksum(folder / name) for name in names if name not in (MANIFEST, CARD)}
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), "utf-8", newline="\n")


def verify(folder: Path, manifest: Manifest) -> None:
    """Check every file's checksum, once: a stamp in the user's cache lasts until a file changes."""
    state = hashlib.sha256(str(folder.resolve()).encode())
    for name, expected in manifest.files.items():
        if not (folder / name).is_file():
            raise damaged(folder, f"{name} is missing")
        stat = (folder / name).stat()
        state.update(f"{name} {expected} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}".encode())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    stamp = cache / "humor" / "verified" / state.hexdigest()
    with suppress(OSError):
        if stamp.exists():
            return
    for name, expected in manifest.files.items():
        if checksum(folder / name) != expected:
            raise damaged(folder, f"{name} does not match its checksum")
    with suppress(OSError):  # with a read-only cache, the check is made at every start
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.touch()
