"""Read a recipe's TOML, with what it extends and the user's overrides."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from humor.errors import HumorError
from train.members.kinds import KINDS
from train.recipes.schema import MemberSpec, Recipe

RECIPES = Path(__file__).parent
_FIRST_RELEASE = RECIPES / "first-release"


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


def _read(name: str, first_release: bool) -> dict[str, Any]:
    path = Path(name) if name.endswith(".toml") else RECIPES / f"{name}.toml"
    if first_release and (_FIRST_RELEASE / f"{name}.toml").is_file():
        path = _FIRST_RELEASE / f"{name}.toml"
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
    return _merged(_read(parent, first_release), values) if parent else values


def _invalid(name: str, error: ValidationError, *section: str) -> HumorError:
    first = error.errors()[0]
    where = ".".join([*section, *map(str, first["loc"])]) or "members"
    return HumorError(f"Recipe {name}, {where}: {first['msg']}.")


def _member_specs(name: str, members: Any, encoder_values: Any) -> dict[str, MemberSpec]:
    """Each member's values, as its kind defines them. Every encoder starts from `encoder_values`."""
    if not isinstance(members, dict) or not all(
        isinstance(section, dict) for section in (encoder_values, *members.values())
    ):
        raise HumorError(f"Recipe {name}: members, each member and encoders must be sections.")
    specs = {}
    for member, values in members.items():
        kind = str(values.get("kind"))
        if kind not in KINDS:
            raise HumorError(f"Recipe {name}, members.{member}.kind: choose one of {', '.join(KINDS)}.")
        if kind == "encoder":
            values = encoder_values | values
        try:
            specs[member] = KINDS[kind].spec_type.model_validate(values)
        except ValidationError as error:
            raise _invalid(name, error, "members", member) from error
    return specs


def load_recipe(name: str, overrides: Sequence[str] = (), first_release: bool = False) -> Recipe:
    """Read a built-in recipe or a TOML file, and apply `KEY=VALUE` overrides.

    With `first_release`, built-in recipes have the values that they had then.
    """
    values = _read(name, first_release)
    for assignment in overrides:
        _override(values, assignment)
    values["members"] = _member_specs(name, values.get("members"), values.pop("encoders", {}))
    try:
        return Recipe.model_validate(values)
    except ValidationError as error:
        raise _invalid(name, error) from error
