"""Turn staged members into the bundle: its manifest and its card."""

import shutil
from pathlib import Path

from humor.bundle.manifest import CARD, Manifest, Provenance
from humor.bundle.scores import Scores
from humor.bundle.writing import replace_bundle, write_manifest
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
    write_manifest(folder, manifest)
    (folder / CARD).write_text(render_card(manifest), encoding="utf-8", newline="\n")
    for path in folder.rglob("*.safetensors"):  # safetensors writes for the owner's eyes only
        shutil.copymode(folder / CARD, path)
    replace_bundle(folder, target)
