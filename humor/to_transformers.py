"""Write an encoder's joke head as a plain transformers text classifier."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedTokenizerFast
from transformers.utils import logging

from humor.bundle.manifest import Manifest
from humor.bundle.writing import new_folder
from humor.ensemble.choice import Choice
from humor.errors import HumorError
from humor.members.encoder.int8 import MODEL_TYPES
from humor.tasks import columns

LABELS = {0: "not_joke", 1: "joke"}
_CARD = """# A Spanish joke classifier

Load it with `pipeline("text-classification", FOLDER)`. How it differs from the ensemble that it came from:

"""
_LARGE, _SMALL = 1e7, 1e-3


def _stored_weights(folder: Path, prefix: str) -> dict[str, torch.Tensor]:
    """In full precision, and named as an 8-bit bundle names them: without the body's prefix."""
    (path,) = folder.glob("model*.safetensors")
    stored = {name.removeprefix(f"{prefix}."): values.float() for name, values in load_file(path).items()}
    scales = {name: stored.pop(f"{name}.scale") for name in [*stored] if f"{name}.scale" in stored}
    return stored | {name: stored[name] * scale[:, None] for name, scale in scales.items()}


def _carry_the_mean(layer: Any, pooler: torch.nn.Linear, weights: torch.Tensor, bias: torch.Tensor) -> None:
    """Make one more layer, and the pooler, give `_SMALL` times the tokens' mean log-odds.

    transformers' classifiers read the first token, and this head reads the mean of all. With no queries
    or keys, attention is that mean. Beside a huge constant, the residual vanishes, layer normalisation
    only divides by a known number, and the pooler's tanh is straight.
    """
    for name, parameter in [*layer.named_parameters(), *pooler.named_parameters()]:
        parameter.fill_(name.endswith("LayerNorm.weight"))
    value, output, signs = layer.attention.self.value, layer.attention.output.dense, torch.tensor([1.0, -1.0])
    value.weight[0], value.bias[0] = weights, bias
    output.bias[:2] = _LARGE * signs
    output.weight[2:4, 0] = _LARGE * _SMALL * signs
    pooler.weight[0, 2:4] = signs / (2 * len(weights)) ** 0.5


@torch.no_grad()
def _classifier(choice: Choice, folder: Path) -> Any:
    entry = choice.encoder.entry
    config = AutoConfig.from_pretrained(folder)
    if config.model_type not in MODEL_TYPES:
        raise HumorError(f"Only {', '.join(MODEL_TYPES)} can be exported, and this is {config.model_type}.")
    config.id2label, config.label2id = LABELS, {label: index for index, label in LABELS.items()}
    config.num_hidden_layers += entry.pooling == "mean"
    network = AutoModelForSequenceClassification.from_config(config, dtype=torch.float32)
    stored = _stored_weights(folder, network.base_model_prefix)
    network.base_model.load_state_dict(stored, strict=False)

    term, column = entry.tasks["joke"], columns(entry.outputs)["joke"].start
    name = "classifier" if "classifier.weight" in stored else "classifier.out_proj"
    weights = term.scale * stored[f"{name}.weight"][column]
    bias = term.scale * stored[f"{name}.bias"][column] + term.bias[0]
    pooler = (network.base_model.pooler or network.classifier).dense
    last = getattr(network.classifier, "out_proj", network.classifier)
    last.weight.zero_()
    last.bias.zero_()
    if entry.pooling == "mean":
        _carry_the_mean(network.base_model.encoder.layer[-1], pooler, weights, bias)
        last.weight[1, 0] = 1 / _SMALL
        return network
    if "classifier.dense.weight" in stored:
        pooler.load_state_dict({part: stored[f"classifier.dense.{part}"] for part in ("weight", "bias")})
    last.weight[1], last.bias[1] = weights, bias
    return network


def differences(choice: Choice, manifest: Manifest) -> list[str]:
    entry, scores = choice.encoder.entry, manifest.scores
    name = f"fold {choice.fold} of {entry.name}" if entry.folds > 1 else entry.name
    found = [
        f"It is {name} alone. That member weighs {entry.tasks['joke'].weight:.0%} of the ensemble's verdict.",
        "It says only whether a text is a joke, and nothing of funniness, mechanism or targets.",
        f"Its label changes at 0.5, where the ensemble's threshold is {manifest.threshold:g}.",
        f"Pass truncation=True, or it reads past the ensemble's {entry.max_tokens} tokens.",
    ]
    alone, whole = next((row.test for row in scores.members if row.name == entry.name), {}), scores.blend.test
    if "f1" in alone:
        found.append(f"That member's test F1 is {alone['f1']:.3f}, and the ensemble's {whole['f1']:.3f}.")
    if manifest.preparation != "none":
        found.append("It reads links, handles and the like, which the ensemble removes first.")
    if entry.storage == "int8":
        found.append("It computes in 32 bits and not in 8, which moves a probability slightly.")
    if entry.pooling == "mean":
        found.append("Its last layer only averages the tokens. It needs float32, and cannot be fine-tuned.")
    return found


def export(choice: Choice, manifest: Manifest, target: Path) -> None:
    if "joke" not in choice.encoder.entry.tasks:
        raise HumorError(f"{choice.member} does not say whether a text is a joke. Choose another --member.")
    logging.disable_progress_bar()
    source = choice.encoder.folder / f"fold-{choice.fold}"
    with new_folder(target) as folder:
        network = _classifier(choice, source)
        network.save_pretrained(folder)
        tokenizer = PreTrainedTokenizerFast(
            tokenizer_file=str(source / "tokenizer.json"), model_max_length=choice.encoder.entry.max_tokens
        )
        tokenizer.backend_tokenizer.no_truncation()
        tokenizer.pad_token = next(token for token in ("<pad>", "[PAD]") if token in tokenizer.get_vocab())
        tokenizer.save_pretrained(folder)
        listed = "".join(f"- {line}\n" for line in differences(choice, manifest))
        (folder / "README.md").write_text(_CARD + listed, encoding="utf-8", newline="\n")
