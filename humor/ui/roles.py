"""Each member's plain name, and a line on what it reads."""

from collections import Counter
from typing import NamedTuple

from humor.bundle.manifest import Manifest, MemberEntry
from humor.ui.wording import translate


class Role(NamedTuple):
    name: str
    reads: str


ROLES = {
    "encoder": Role("The reader", "A neural network that reads what is said"),
    "nbsvm": Role("The word counter", "Weighs which words and phrases are used"),
    "lightgbm": Role("The rule finder", "Looks for words that come together"),
    "look": Role("The glance", "Sees only dashes, capitals, emoji and length"),
}


def _role(entry: MemberEntry, manifest: Manifest) -> Role:
    units = {manifest.features[name].unit for name in entry.features}
    return ROLES["look"] if units == {"shape"} else ROLES.get(entry.kind, Role(entry.name, ""))


def roles(manifest: Manifest, language: str) -> dict[str, Role]:
    """Members that would have one name in the same task keep their own beside it."""
    found = {entry.name: _role(entry, manifest) for entry in manifest.members}
    holders = Counter((found[entry.name], task) for entry in manifest.members for task in entry.tasks)
    worded = {}
    for entry in manifest.members:
        role = found[entry.name]
        name = translate(language, role.name)
        if any(holders[role, task] > 1 for task in {"joke", manifest.funniness_task} & {*entry.tasks}):
            name = f"{name} ({entry.name})"
        worded[entry.name] = Role(name, translate(language, role.reads))
    return worded
