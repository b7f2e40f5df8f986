"""What adapting did, in words: for the terminal, and as the new bundle's card."""

from humor.bundle.manifest import Manifest
from humor.bundle.scores import Adaptation
from humor.evaluation.metrics import TITLES
from humor.evaluation.scoreboard import Grid

_CARD = """---
language: es
pipeline_tag: text-classification
---

# An adapted Spanish humor detector

`humor adapt` made this bundle from one of the recipe `{recipe}`, by refitting its joke task to its owner's
labels. Open it with `humor.load`. The first bundle's test scores no longer hold. Its licence, and its credit
to its training data, still do.

{report}
"""


def conclusion(adaptation: Adaptation) -> str:
    gain, (low, high) = adaptation.after["f1"] - adaptation.before["f1"], adaptation.gain
    figures = f"F1 changes by {gain:+z.3f} (95% interval {low:+z.3f} to {high:+z.3f})."
    if not adaptation.helps:
        return f"Adapting does not help on these rows: {figures} Keep the model that you had."
    if low <= 0:
        return f"Adapting may help, but that could be luck: {figures} More rows would tell."
    return f"Adapting helps: {figures}"


def report(adaptation: Adaptation) -> str:
    rows = [
        [TITLES[name], f"{adaptation.before[name]:.3f}", f"{after:.3f}"]
        for name, after in adaptation.after.items()
    ]
    title = f"cross-validated on {adaptation.rows:,} rows, {adaptation.jokes:,} of them jokes"
    return f"{Grid([title, 'before', 'after'], rows).markdown()}\n\n{conclusion(adaptation)}"


def card(manifest: Manifest) -> str:
    assert manifest.scores.adaptation
    return _CARD.format(recipe=manifest.recipe.get("name"), report=report(manifest.scores.adaptation))
