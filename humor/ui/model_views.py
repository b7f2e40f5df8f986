"""The Model tab: how the loaded ensemble works, how good it is, and where it fails."""

from humor.bundle.manifest import Manifest
from humor.bundle.scores import EverydayScores, Mistake
from humor.evaluation import scoreboard
from humor.ui.rendering import render
from humor.ui.roles import roles

MISTAKES = 6


def right_by_kind(scores: EverydayScores) -> dict[str, float]:
    """The share of each kind of text that gets the right verdict."""
    kinds = [kind for kind in scoreboard.EVERYDAY_KINDS if kind in scores.kinds]
    return {
        kind: 1 - abs(scores.kinds[kind]["is_joke"] - scores.kinds[kind]["called_jokes"]) for kind in kinds
    }


def typical_mistakes(scores: EverydayScores) -> list[Mistake]:
    """One from each of the kinds that it gets wrong most."""
    right = right_by_kind(scores)
    known = [mistake for mistake in scores.mistakes if mistake.kind in right]
    return sorted(known, key=lambda mistake: right[mistake.kind])[:MISTAKES]


def model_sheet(manifest: Manifest, language: str) -> str:
    everyday = manifest.scores.everyday.get("report")
    return render(
        "model.html",
        language,
        manifest=manifest,
        scores=manifest.scores,
        roles=roles(manifest, language),
        board=scoreboard,
        everyday=everyday,
        right_by_kind=right_by_kind(everyday) if everyday else {},
        mistakes=typical_mistakes(everyday) if everyday else [],
    )
