"""Domain adaptation (the paper's step 1): masked language modelling and next-sentence prediction."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn.functional import cross_entropy
from transformers import AutoModelForPreTraining, AutoTokenizer

from humor.errors import HumorError
from humor.members.encoder.checkpoint import pad
from train.encoders.loop import Job, RowBatch, Trainer, batches
from train.recipes.schema import BaseSpec
from train.seeding import generator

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


class _Losses(torch.nn.Module):
    """Predicts only the masked places: a multilingual vocabulary at every place is most of the cost."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, inputs: dict[str, torch.Tensor], labels: torch.Tensor, swapped: torch.Tensor | None
    ) -> torch.Tensor:
        encoded = self.model.base_model(**inputs)
        head = self.model.cls.predictions if hasattr(self.model, "cls") else self.model.lm_head
        masked = labels >= 0
        loss = cross_entropy(head(encoded.last_hidden_state[masked]).float(), labels[masked])
        if swapped is not None:
            loss = loss + cross_entropy(
                self.model.cls.seq_relationship(encoded.pooler_output).float(), swapped
            )
        return loss * len(labels)


def mask_tokens(
    ids: np.ndarray, real: np.ndarray, mask_id: int, vocabulary: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """BERT's masking of `real` places: the new ids, and the labels, -1 where nothing is masked."""
    draw = np.where(real, random.random(ids.shape), 2)
    masked = draw <= max(MASKED, draw.min())
    how = random.random(ids.shape)
    replacements = np.select(
        [how < 0.8, how < 0.9], [mask_id, random.integers(vocabulary, size=ids.shape)], ids
    )
    return np.where(masked, replacements, ids), np.where(masked, ids, -1)


def adapt(
    name: str, spec: BaseSpec, texts: list[str], source: Path, checkpoint: Path, seed: int, trainer: Trainer
) -> Callable[[Path], None]:
    """Train the base in `source` on `texts`. Returns the function that saves the result to a folder."""
    device = trainer.accelerator.device
    model = AutoModelForPreTraining.from_pretrained(source)
    if spec.next_sentence and not hasattr(model, "cls"):
        raise HumorError(
            f"{spec.model} has no next-sentence head. Add --set bases.{name}.next_sentence=false."
        )
    wrapped = AutoTokenizer.from_pretrained(source)
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(spec.max_tokens)
    pairs = [halves(text) for text in texts]

    def loss(module: torch.nn.Module, rows: RowBatch, random: np.random.Generator) -> torch.Tensor:
        swapped = random.random(len(rows)) < 0.5
        if spec.next_sentence:
            seconds = (rows + swapped * random.integers(1, len(texts), len(rows))) % len(texts)
            encoded = [tokenizer.encode(pairs[a][0], pairs[b][1]) for a, b in zip(rows, seconds, strict=True)]
        else:
            encoded = [tokenizer.encode(texts[row]) for row in rows]

        def padded(values: list[list[int]]) -> torch.Tensor:
            return pad(values, "cpu")["input_ids"]

        inputs = pad([each.ids for each in encoded], "cpu")
        real = padded([[1 - special for special in each.special_tokens_mask] for each in encoded])
        ids, labels = mask_tokens(
            inputs["input_ids"].numpy(), real.numpy(), wrapped.mask_token_id, len(wrapped), random
        )
        inputs |= {
            "input_ids": torch.tensor(ids),
            "token_type_ids": padded([each.type_ids for each in encoded]),
        }
        return module(
            {key: value.to(device) for key, value in inputs.items()},
            torch.tensor(labels, device=device),
            torch.tensor(swapped, device=device).long() if spec.next_sentence else None,
        )

    random, lengths = generator(seed, "adaptation", name), [len(text) for text in texts]
    job = Job(
        title=f"{name}, domain adaptation",
        model=_Losses(model),
        groups=[{"params": [*model.parameters()], "lr": spec.adapt_rate}],
        schedule="linear",
        epochs=[
            batches(lengths, spec.adapt_batch, random, like_lengths=False) for _ in range(spec.adapt_epochs)
        ],
        loss=loss,
        checkpoint=checkpoint,
        seed=int(random.integers(2**31)),
    )
    trainer.optimise(job)

    def write(partial: Path) -> None:
        model.save_pretrained(partial)
        wrapped.save_pretrained(partial)

    return write
