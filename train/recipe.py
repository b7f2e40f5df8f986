"""A recipe: the validated values that the one pipeline runs on."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic import PositiveFloat as Rate
from pydantic import PositiveInt as Count

from humor.bundle.manifest import Name, Share
from humor.errors import HumorError
from humor.tasks import Task
from humor.text import Preparation

RECIPES = Path(__file__).parent / "recipes"


class Values(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class BaseSpec(Values):
    """The weights that fine-tuning starts from, and their domain adaptation."""

    model: str
    max_tokens: int = Field(128, ge=8, le=512)
    layers: Count | None = None  # keep only the first so many
    vocabulary: Count | None = None  # prune a SentencePiece vocabulary to this size
    line_break: str | None = None  # what the tokenizer reads in place of one
    adapt_epochs: int = Field(0, ge=0)
    adapt_rate: Rate = 5e-5
    adapt_batch: Count = 32
    next_sentence: bool = False
    adapt_on_test_text: bool = False


class FeatureSpec(Values):
    """One TF-IDF vocabulary."""

    unit: Literal["word", "character"]
    longest: Count
    min_df: Count = 3
    limit: Count | None = None


class MemberSpec(Values):
    tasks: list[Task] = Field(min_length=1)
    restyled: Share = 0  # share of rows that are also seen with a meaning-keeping change
    use_votes: bool = True  # soften the joke label by its votes, and weigh ratings by their number
    model_labels: bool = False  # on HAHA, also learn from a language model's labels
    model_tweets: bool = False  # on HAHA, also learn from the tweets that it wrote
    merge: bool = False  # export the mean of the folds' weights as one model
    role: Literal["member", "teacher", "baseline"] = "member"  # only a member is exported


class EncoderSpec(MemberSpec):
    kind: Literal["encoder"]
    base: Name
    pooling: Literal["first", "mean"] = "mean"
    epochs: Count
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
    polish_epochs: int = Field(0, ge=0)  # after merging: passes over all rows and all teachers
    polish_rate: Rate = 6e-5
    polish_copies: Count = 1  # perturbed copies from each teacher, and passes over model-written tweets
    storage: Literal["float16", "int8"] = "float16"


class NbSvmSpec(MemberSpec):
    kind: Literal["nbsvm"]
    features: list[Name] = Field(min_length=1)
    c: Rate = 4
    ridge: Rate = 10


class LightGbmSpec(MemberSpec):
    kind: Literal["lightgbm"]
    features: list[Name] = Field(min_length=1)
    trees: Count = 400
    leaves: int = Field(63, ge=2)
    rate: Rate = 0.05
    min_leaf_rows: Count = 20
    bagging_fraction: Share = 0.7
    feature_fraction: Share = 0.7


AnyMember = Annotated[EncoderSpec | NbSvmSpec | LightGbmSpec, Field(discriminator="kind")]


class BlendSpec(Values):
    calibrate: bool = True
    later_rows: bool = False  # on HAHA, fit the joke task on the tweets that were collected last
    threshold: Share | None = None  # fitted unless given
    published_weights: dict[Task, dict[Name, Share]] = {}
    use_published_weights: bool = False


class Recipe(Values):
    name: Name
    preparation: Preparation
    folds: int = Field(5, ge=2)
    seed: int = Field(2019, ge=0, lt=2**31)
    sample: Count | None = None  # train and test on at most so many rows
    made_up: bool = False  # without --data, generate the rows
    bases: dict[Name, BaseSpec]
    features: dict[Name, FeatureSpec] = {}
    members: dict[Name, AnyMember]
    blend: BlendSpec = BlendSpec()

    @property
    def exported(self) -> dict[str, AnyMember]:
        return {name: spec for name, spec in self.members.items() if spec.role == "member"}

    def teacher_folds(self, student: EncoderSpec) -> range:
        return range(min(self.folds, student.taught_folds or self.folds) if student.teacher else 0)

    @model_validator(mode="before")
    @classmethod
    def _share_encoder_values(cls, values: dict[str, Any]) -> dict[str, Any]:
        """The `encoders` section holds the values that each encoder starts from."""
        try:
            shared = values.pop("encoders", {})
            members = {
                n: shared | m if m.get("kind") == "encoder" else m for n, m in values["members"].items()
            }
        except (AttributeError, KeyError, TypeError) as error:
            raise ValueError("members, each member and encoders must be sections") from error
        return values | {"members": members}

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if taken := {"features", "bases", "blend", "export"} & {*self.members}:
            raise ValueError(f"a member cannot be named {taken.pop()}")
        for name, spec in self.members.items():
            if isinstance(spec, EncoderSpec):
                if spec.base not in self.bases:
                    raise ValueError(f"{name} names the unknown base {spec.base}")
                teacher = self.members.get(spec.teacher or "")
                fits = (
                    isinstance(teacher, EncoderSpec) and teacher.tasks == spec.tasks and not teacher.teacher
                )
                if spec.teacher and not fits:
                    raise ValueError(f"{name}'s teacher must be an encoder with its tasks, and untaught")
            elif unknown := set(spec.features) - set(self.features):
                raise ValueError(f"{name} names the unknown features {sorted(unknown)}")
            elif spec.kind == "lightgbm" and (spec.merge or {"mechanism", "targets"} & {*spec.tasks}):
                raise ValueError(f"{name}: LightGBM cannot merge, or serve mechanism or targets")
        tasks = {task for spec in self.exported.values() for task in spec.tasks}
        if "joke" not in tasks or len(tasks & {"funniness", "expected_funniness"}) != 1:
            raise ValueError("members must serve joke, and one of funniness and expected_funniness")
        if self.blend.use_published_weights:
            for task in tasks:
                published = self.blend.published_weights.get(task, {})
                serving = {name for name, spec in self.exported.items() if task in spec.tasks}
                if published.keys() != serving or abs(sum(published.values()) - 1) > 1e-6:
                    raise ValueError(f"there are no published weights for the members of {task}")
        if not any(spec.kind == "encoder" for spec in self.exported.values()):
            raise ValueError("at least one member must be an encoder")
        return self


def _override(values: dict[str, Any], assignment: str) -> None:
    path, equals, written = assignment.partition("=")
    if not equals:
        raise HumorError(f"--set takes KEY=VALUE, such as members.nbsvm.c=2, not {assignment!r}.")
    *parents, key = path.strip().split(".")
    if parents == ["encoders"]:  # for every encoder, also those that set their own
        for member in values.get("members", {}).values():
            if member.get("kind") == "encoder":
                member.pop(key, None)
    for parent in parents:
        values = values.setdefault(parent, {})
        if not isinstance(values, dict):
            raise HumorError(f"--set {path}: {parent} is a value, not a section.")
    try:
        values[key] = tomllib.loads(f"value = {written}")["value"]
    except tomllib.TOMLDecodeError:
        values[key] = None if written == "none" and key != "preparation" else written


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    both = {
        key for key, value in over.items() if isinstance(value, dict) and isinstance(under.get(key), dict)
    }
    return under | over | {key: _merged(under[key], over[key]) for key in both}


def _read(name: str) -> dict[str, Any]:
    path = Path(name) if name.endswith(".toml") else RECIPES / f"{name}.toml"
    built_in = sorted(file.stem for file in RECIPES.glob("*.toml"))
    if not path.is_file():
        raise HumorError(f"There is no recipe {name}. Choose one of {', '.join(built_in)}, or a .toml file.")
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise HumorError(f"{path} is not valid TOML in UTF-8: {error}.") from error
    parent = values.pop("extends", None)
    if parent and parent not in built_in:
        raise HumorError(f"{path} can extend one of {', '.join(built_in)}, not {parent}.")
    return _merged(_read(parent), values) if parent else values


def load_recipe(name: str, overrides: Sequence[str] = ()) -> Recipe:
    """Read a built-in recipe or a TOML file, and apply `KEY=VALUE` overrides."""
    values = _read(name)
    for assignment in overrides:
        _override(values, assignment)
    try:
        return Recipe.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "members"
        raise HumorError(f"Recipe {name}, {where}: {first['msg']}.") from error
