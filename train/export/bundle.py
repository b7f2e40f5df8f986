"""Write the bundle: members' weights, the manifest, the scores measured on it, and its card."""

import shutil
from pathlib import Path

import numpy as np
from tqdm import tqdm

import humor
from humor.bundle.manifest import CARD, Manifest
from humor.bundle.scores import Scores
from humor.bundle.writing import replace_bundle, write_manifest
from train.blend import Blend
from train.data.dataset import Dataset
from train.evaluate import measure_bundle
from train.export.card import render_card
from train.members.fitter import Fitter
from train.members.sparse import fit_features
from train.recipes.schema import Recipe


def export(
    recipe: Recipe,
    data: Dataset,
    fitters: dict[str, Fitter],
    blend: Blend,
    out_of_fold: Scores,
    out: Path,
    device: str,
) -> Manifest:
    """OUT/bundle is replaced only once its successor is whole and measured."""
    partial = out / "bundle.partial"
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    used = dict.fromkeys(name for entry in blend.entries for name in entry.features)
    features = {name: fit_features(data.texts, recipe.features[name]) for name in used}
    for name, each in features.items():
        each.save(partial / "features" / name)
    for entry in tqdm(blend.entries, "exporting members"):
        (partial / entry.name).mkdir()
        fitters[entry.name].export(entry, partial / entry.name)

    jokes = blend.out_of_fold.values["funniness"][data.corpus.train.labels.joke == 1]
    manifest = Manifest(
        recipe=recipe.model_dump(mode="json"),
        preparation=recipe.preparation,
        threshold=blend.out_of_fold.threshold,
        target_threshold=blend.out_of_fold.target_threshold,
        funniness_percentiles=np.percentile(jokes, range(101)).round(4).tolist(),
        features={name: each.entry for name, each in features.items()},
        members=blend.entries,
    )
    write_manifest(partial, manifest)
    model = humor.load(partial, device=device)
    manifest.scores = measure_bundle(model, data.corpus.test, out_of_fold)
    write_manifest(partial, manifest)
    (partial / CARD).write_text(render_card(manifest), encoding="utf-8", newline="\n")
    for path in partial.rglob("*.safetensors"):  # safetensors writes for the owner's eyes only
        shutil.copymode(partial / CARD, path)

    replace_bundle(partial, out / "bundle")
    return manifest
