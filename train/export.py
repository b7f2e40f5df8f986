"""Write the bundle: members' weights, the manifest, the scores measured on it, and its card."""

import json
import shutil
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from tqdm import tqdm
from transformers import AutoTokenizer

import humor
from humor.bundle.manifest import CARD, Manifest, MemberEntry
from humor.bundle.scores import Scores
from humor.bundle.writing import write_manifest
from humor.errors import HumorError
from humor.members.encoder import int8
from humor.members.encoder.checkpoint import HEADS
from humor.members.encoder.member import Encoder
from train import nbsvm
from train.blend import Blend
from train.card import render_card
from train.probes import fit_probes
from train.report import measure_bundle
from train.run import Run
from train.sparse import fit_features


def write_int8(model: torch.nn.Module, source: Path, folder: Path) -> None:
    """The body's matrices as 8-bit integers with a scale for each row; the rest as it is."""
    config = json.loads((source / "config.json").read_bytes())
    if config["model_type"] not in int8.MODEL_TYPES or config["hidden_act"] != "gelu":
        raise HumorError(
            f"8-bit storage is for {', '.join(int8.MODEL_TYPES)} with GELU. Set storage=float16."
        )
    stored = {}
    for key, tensor in model.state_dict().items():
        name, values = key.removeprefix(f"{model.base_model_prefix}."), tensor.numpy()
        if values.ndim == 2 and name.startswith(("embeddings.", "encoder.")):
            scale = np.maximum(np.abs(values).max(axis=1), 1e-12) / 127
            stored[f"{name}.scale"] = scale
            values = np.round(values / scale[:, None]).astype(np.int8)
        stored[name] = values
    folder.mkdir(parents=True)
    save_file(stored, folder / int8.WEIGHTS)
    shutil.copy(source / "config.json", folder)
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    (folder / "tokenizer.json").write_text(
        json.dumps(tokenizer, ensure_ascii=False, separators=(",", ":")), "utf-8"
    )


def _write_encoder(run: Run, entry: MemberEntry, sources: list[Path], folder: Path) -> None:
    for fold, source in enumerate(sources):
        model, target = HEADS[entry.pooling].from_pretrained(source), folder / f"fold-{fold}"
        if entry.storage == "int8":
            write_int8(model, source, target)
        else:
            model.half().save_pretrained(target)
            AutoTokenizer.from_pretrained(source).save_pretrained(target)
    fit_probes(run, Encoder(folder, entry, str(run.accelerator.device)))


def _write_nbsvm(entry: MemberEntry, sources: list[Path], folder: Path) -> None:
    folds = [np.load(source / nbsvm.WEIGHTS) for source in sources]
    weights = np.stack([fold["weights"] for fold in folds], axis=1)
    bias = np.stack([fold["bias"] for fold in folds])
    if entry.folds == 1:
        weights, bias = weights.mean(axis=1, keepdims=True), bias.mean(axis=0, keepdims=True)
    folder.mkdir()
    save_file(
        {"weights": np.ascontiguousarray(weights, np.float16), "bias": bias}, folder / "weights.safetensors"
    )


def _write_members(run: Run, blend: Blend, merged: dict[str, Path], bundle: Path) -> None:
    for entry in tqdm(blend.entries, "exporting members"):
        folds = [run.member_folder(entry.name) / f"fold-{fold}" for fold in range(run.recipe.folds)]
        folder = bundle / entry.name
        if entry.kind == "encoder":
            _write_encoder(run, entry, [merged[entry.name]] if entry.name in merged else folds, folder)
        elif entry.kind == "nbsvm":
            _write_nbsvm(entry, folds, folder)
        else:
            for source in folds:
                shutil.copytree(source, folder / source.name, ignore=shutil.ignore_patterns("*.npz"))


def export(run: Run, blend: Blend, merged: dict[str, Path], out_of_fold: Scores) -> Manifest:
    """OUT/bundle is replaced only once its successor is whole and measured."""
    bundle, partial, previous = (run.out / name for name in ("bundle", "bundle.partial", "bundle.previous"))
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    used = dict.fromkeys(name for entry in blend.entries for name in entry.features)
    features = {name: fit_features(run.texts, run.recipe.features[name]) for name in used}
    for name, each in features.items():
        each.save(partial / "features" / name)
    _write_members(run, blend, merged, partial)

    jokes = blend.out_of_fold.values["funniness"][run.corpus.train.labels.joke == 1]
    manifest = Manifest(
        recipe=run.recipe.model_dump(mode="json"),
        preparation=run.recipe.preparation,
        threshold=blend.out_of_fold.threshold,
        target_threshold=blend.out_of_fold.target_threshold,
        funniness_percentiles=np.percentile(jokes, range(101)).round(4).tolist(),
        features={name: each.entry for name, each in features.items()},
        members=blend.entries,
    )
    write_manifest(partial, manifest)
    model = humor.load(partial, device=str(run.accelerator.device))
    manifest.scores = measure_bundle(model, run.corpus.test, out_of_fold)
    write_manifest(partial, manifest)
    (partial / CARD).write_text(render_card(manifest), encoding="utf-8", newline="\n")
    for path in partial.rglob("*.safetensors"):  # safetensors writes for the owner's eyes only
        shutil.copymode(partial / CARD, path)

    shutil.rmtree(previous, ignore_errors=True)
    if bundle.exists():
        bundle.rename(previous)
    partial.rename(bundle)
    shutil.rmtree(previous, ignore_errors=True)
    return manifest
