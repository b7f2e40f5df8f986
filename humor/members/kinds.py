"""The table of kinds: how to open each from its folder in a bundle, its manifest entry and a device."""

from collections.abc import Callable
from pathlib import Path

from humor.bundle.manifest import MemberEntry
from humor.members.encoder.member import Encoder
from humor.members.lightgbm import LightGbm
from humor.members.nbsvm import NbSvm
from humor.members.protocol import Member

KINDS: dict[str, Callable[[Path, MemberEntry, str], Member]] = {
    "encoder": Encoder,
    "nbsvm": NbSvm,
    "lightgbm": LightGbm,
}
