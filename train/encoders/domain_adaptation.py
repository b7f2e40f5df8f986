"""Domain adaptation (the paper's step 1): masked language modelling and next-sentence prediction."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from transformers import AutoModelForPreTraining, AutoTokenizer, DataCollatorForLanguageModeling

from train.encoders.loop import HeldOut, Job, RowBatch, Trainer, batches
from train.recipes.schema import BaseSpec
from train.seeding import generator

HELD_OUT_SHARE = 0.02  # of the texts, to measure each epoch on
FEWEST_HELD_OUT = 8
_IGNORED = -100  # the collator's label for a place that is not masked
MASKED = 0.15
_CUTS = (re.compile(r"(?<=[.!?…:])\s+|\s*\n\s*"), re.compile(r"\s+"))


def halves(text: str) -> tuple[str, str]:
    """A tweet as two "sentences": cut at the sentence end nearest its middle, else at a space."""
    text, middle = text.strip(), len(text.strip()) // 2
    for pattern in _CUTS:
        if cuts := [*pattern.finditer(text)]:
            cut = min(cuts, key=lambda match: abs(match.start() - middle))
            return text[: cut.start()], text[cut.end() :]
    return text[:middle], text[middle:]


class MaskedBatches:
    """Makes model inputs of some texts. Half of the sentence pairs get another text's second part."""

    def __init__(self, texts: list[str], tokenizer: Any, spec: BaseSpec) -> None:
        self.texts, self._tokenizer, self._spec = texts, tokenizer, spec
        self._halves = [halves(text) for text in texts]
        self._collate = DataCollatorForLanguageModeling(tokenizer, mlm_probability=MASKED)

    def make(self, rows: RowBatch, random: np.random.Generator) -> dict[str, torch.Tensor]:
        """The masks come from torch's own generator."""
        options = {
            "truncation": True,
            "max_length": self._spec.max_tokens,
            "return_special_tokens_mask": True,
        }
        if not self._spec.next_sentence:
            return dict(self._collate([self._tokenizer(self.texts[row], **options) for row in rows]))
        swapped = random.random(len(rows)) < 0.5
        seconds = (rows + swapped * random.integers(1, len(self.texts), len(rows))) % len(self.texts)
        encoded = [
            self._tokenizer([self._halves[first][0]], [self._halves[second][1]], **options)
            for first, second in zip(rows, seconds, strict=True)
        ]
        batch = self._collate([{key: values[0] for key, values in pair.items()} for pair in encoded])
        return {**batch, "swapped": torch.tensor(swapped).long()}


class _Objectives(torch.nn.Module):
    """Predicts only the masked places: a multilingual vocabulary at every place is most of the cost."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, labels: torch.Tensor, swapped: torch.Tensor | None = None, **inputs: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        """Each is a mean over the batch."""
        encoded = self.model.base_model(**inputs)
        head = self.model.cls.predictions if hasattr(self.model, "cls") else self.model.lm_head
        masked = labels != _IGNORED
        words, count = head(encoded.last_hidden_state[masked]).float(), masked.sum().clamp(min=1)
        word_loss = cross_entropy(words, labels[masked], reduction="sum") / count
        results = {
            "loss": word_loss,
            "masked-word accuracy": (words.argmax(1) == labels[masked]).sum() / count,
            "masked-word loss": word_loss,
        }
        if swapped is not None:
            order = self.model.cls.seq_relationship(encoded.pooler_output).float()
            results["loss"] = word_loss + cross_entropy(order, swapped)
            results["next-sentence accuracy"] = (order.argmax(1) == swapped).float().mean()
        return results


def _on(device: torch.device, batch: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {key: value.to(device) for key, value in batch.items()}


@torch.no_grad()
def _measure(objectives: _Objectives, held_out: MaskedBatches, size: int, device: torch.device) -> HeldOut:
    """With the same masks and pairs each time, so that epochs compare."""
    objectives.eval()
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    plan = batches([len(text) for text in held_out.texts], size, random, like_lengths=False)
    results = [objectives(**_on(device, held_out.make(rows, random))) for rows in plan]
    scores = {name: float(np.mean([each[name].item() for each in results])) for name in results[0]}
    loss = scores.pop("loss")
    return HeldOut(loss, scores, merit=-loss)


def adapt(
    name: str, spec: BaseSpec, texts: list[str], source: Path, checkpoint: Path, seed: int, trainer: Trainer
) -> Callable[[Path], None]:
    """Train the base in `source` on `texts`. Returns the function that saves the result to a folder."""
    device, random = trainer.accelerator.device, generator(seed, "adaptation", name)
    model, tokenizer = AutoModelForPreTraining.from_pretrained(source), AutoTokenizer.from_pretrained(source)
    objectives = _Objectives(model)
    shuffled = [texts[row] for row in random.permutation(len(texts))]
    count = max(FEWEST_HELD_OUT, round(HELD_OUT_SHARE * len(texts)))
    held_out = MaskedBatches(shuffled[:count], tokenizer, spec)
    training = MaskedBatches(shuffled[count:], tokenizer, spec)

    def loss(module: torch.nn.Module, rows: RowBatch, random: np.random.Generator) -> torch.Tensor:
        return module(**_on(device, training.make(rows, random)))["loss"] * len(rows)

    lengths = [len(text) for text in training.texts]
    job = Job(
        title=f"base {name}, domain adaptation",
        model=objectives,
        groups=[{"params": [*model.parameters()], "lr": spec.adapt_rate}],
        schedule="linear",
        epochs=[
            batches(lengths, spec.adapt_batch, random, like_lengths=False) for _ in range(spec.adapt_epochs)
        ],
        loss=loss,
        checkpoint=checkpoint,
        seed=int(random.integers(2**31)),
        validate=lambda: _measure(objectives, held_out, spec.adapt_batch, device),
    )
    trainer.optimise(job)

    def save(folder: Path) -> None:
        model.save_pretrained(folder)
        AutoTokenizer.from_pretrained(source).save_pretrained(folder)

    return save
