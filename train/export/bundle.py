"""Turn staged members into the bundle: its manifest and its card."""

from pathlib import Path

from humor.bundle.manifest import Manifest, Provenance
from humor.bundle.scores import Scores
from humor.bundle.writing import finish_bundle, replace_bundle
from humor.ensemble.members import Members
from train.blend import Blend
from train.export.card import render_card
from train.recipes.schema import Recipe


def write_bundle(
    members: Members, blend: Blend, recipe: Recipe, scores: Scores, provenance: Provenance, target: Path
) -> None:
    """`target` is replaced only once its successor is whole."""
    folder = members.folder
    manifest = Manifest(
        recipe=recipe.model_dump(mode="json"),
        preparation=recipe.preparation,
        threshold=blend.threshold,
        target_threshold=blend.target_threshold,
        funniness_percentiles=list(blend.funniness_percentiles),
        features={name: features.entry for name, features in members.features.items()},
        members=blend.entries,
        scores=scores,
        provenance=provenance,
    )
    finish_bundle(folder, manifest, render_card(manifest))
    replace_bundle(folder, target)
