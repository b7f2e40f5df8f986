"""Fine-tune one fold of an encoder: the paper's BERT classifier and BERT regressor (steps 2 and 4)."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import gather_object
from sklearn.metrics import f1_score, root_mean_squared_error
from tokenizers import Tokenizer
from tqdm import tqdm
from transformers import AutoConfig, AutoTokenizer, PreTrainedModel

from humor.errors import HumorError
from humor.evaluation.labels import Labels
from humor.members.encoder.checkpoint import HEADS, pad, pool
from humor.tasks import RANGE, WIDTH, Array, Task
from train.lessons import Lessons, starting_bias, summed_loss
from train.loop import Batch, Job, batches, optimise
from train.recipe import EncoderSpec
from train.run import HELD_OUT, Run

_DROPOUTS = ("hidden_dropout_prob", "attention_probs_dropout_prob")


class Trainee:
    """A model in training, with its tokenizer."""

    def __init__(self, run: Run, spec: EncoderSpec, source: Path) -> None:
        self.run, self.spec, self.source = run, spec, source
        self.tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(run.recipe.bases[spec.base].max_tokens)
        config = AutoConfig.from_pretrained(source, num_labels=sum(WIDTH[t] for t in spec.tasks))
        if not spec.dropout:
            config.update(dict.fromkeys(_DROPOUTS, 0.0))
        # Folds that share their starting head can be averaged afterwards.
        torch.manual_seed(run.recipe.seed)
        self.model: PreTrainedModel = HEADS[spec.pooling].from_pretrained(
            source,
            config=config,
            dtype=torch.float32,
            # On a CPU, and at tweet length, plain attention trains a third faster than sdpa.
            attn_implementation="eager" if run.accelerator.device.type == "cpu" else None,
        )
        if not hasattr(getattr(self.model.base_model, "encoder", None), "layer"):
            raise HumorError(f"{config.model_type} is not laid out like BERT or RoBERTa; use one that is.")

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts)]

    def start_at_base_rates(self, lessons: Lessons) -> None:
        self.model.classifier.bias.data.copy_(torch.from_numpy(starting_bias(lessons, self.spec.tasks)))

    def rate_groups(self, scale: float = 1.0) -> list[dict[str, Any]]:
        """Freeze what the recipe freezes, and give the rest rates that rise with depth."""
        spec, body = self.spec, self.model.base_model
        layers = list(body.encoder.layer)
        body.get_input_embeddings().requires_grad_(not spec.frozen_embeddings)
        if spec.frozen_layers:
            for module in (body.embeddings, *layers[: spec.frozen_layers]):
                module.requires_grad_(False)
        rates = spec.rate * spec.first_layer_share ** np.linspace(1, 0, len(layers) + 1)[:-1]
        rate_of = {id(p): float(rates[0]) for p in body.embeddings.parameters()}
        for layer, rate in zip(layers, rates, strict=True):
            rate_of |= {id(p): float(rate) for p in layer.parameters()}
        groups: dict[float, list[torch.nn.Parameter]] = {}
        for parameter in self.model.parameters():
            if parameter.requires_grad:
                groups.setdefault(rate_of.get(id(parameter), spec.head_rate), []).append(parameter)
        return [{"params": group, "lr": rate * scale} for rate, group in groups.items()]

    def learn(
        self,
        title: str,
        epochs: list[Lessons],
        folder: Path,
        validate: Callable[[], float] | None = None,
        rate_scale: float = 1.0,
    ) -> list[float]:
        """One pass over each of `epochs`, checkpointed beside `folder`."""
        spec, accelerator = self.spec, self.run.accelerator
        random = self.run.random(title)
        lessons = sum(epochs[1:], epochs[0])
        ids = self.encode(lessons.texts)
        plan, start = [], 0
        for epoch in epochs:
            lengths = [len(row) for row in ids[start : start + len(epoch.texts)]]
            plan.append([start + b for b in batches(lengths, spec.batch, random, spec.like_lengths)])
            start += len(lengths)

        def loss(model: torch.nn.Module, rows: Batch, _: np.random.Generator) -> torch.Tensor:
            inputs = pad([ids[row] for row in rows], accelerator.device)
            raw = pool(model(**inputs).logits, inputs["attention_mask"])
            return summed_loss(raw, lessons.take(rows), spec.tasks, spec.loss_weights)

        job = Job(
            title=title,
            model=self.model,
            groups=self.rate_groups(rate_scale),
            schedule=spec.schedule,
            epochs=plan,
            loss=loss,
            checkpoint=folder.with_suffix(".checkpoint"),
            seed=int(random.integers(2**31)),
            clip_gradients=spec.clip_gradients,
            validate=validate,
        )
        return optimise(job, accelerator)

    def outputs(self, texts: Sequence[str], title: str) -> Array:
        """Raw outputs in the order of `texts`, each computed by exactly one process."""
        accelerator: Accelerator = self.run.accelerator
        ids = self.encode(texts)
        plan = batches([len(row) for row in ids], 64, np.random.default_rng(0))
        mine = plan[accelerator.process_index :: accelerator.num_processes]
        self.model.to(accelerator.device).eval()
        results = []
        with torch.no_grad(), accelerator.autocast():
            for rows in tqdm(mine, title, leave=False, disable=not accelerator.is_main_process):
                inputs = pad([ids[row] for row in rows], accelerator.device)
                raw = pool(self.model(**inputs).logits, inputs["attention_mask"])
                results.append((rows, raw.cpu().numpy()))
        rows, raws = (np.concatenate(parts) for parts in zip(*gather_object(results), strict=True))
        return raws[np.argsort(rows)]

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        AutoTokenizer.from_pretrained(self.source).save_pretrained(folder)


def epoch_score(raw: Array, labels: Labels, task: Task) -> float:
    """What the best epoch is chosen by: F1 for a classifier, RMSE (negated) for a regressor."""
    known = labels.known(task)
    truth, given = labels.of(task)[known, 0], raw[known, 0]
    if task in RANGE:
        return -float(root_mean_squared_error(truth, given))
    return float(f1_score(truth, given > 0, zero_division=0))


def finetune(run: Run, name: str, spec: EncoderSpec, fold: int, base: Path, epochs: list[Lessons]) -> None:
    """Write the fold's checkpoint and its predictions for the rows it held out."""
    folder = run.member_folder(name) / f"fold-{fold}"
    held_out = run.split(fold)[1]
    texts, labels = [run.texts[row] for row in held_out], run.corpus.train.labels.take(held_out)
    trainee = Trainee(run, spec, base)
    if spec.pooling == "mean":
        trainee.start_at_base_rates(epochs[0])

    def validate() -> float:
        return epoch_score(trainee.outputs(texts, "validating"), labels, spec.tasks[0])

    title = f"{name}, fold {fold}"
    scores = trainee.learn(title, epochs, folder, validate if spec.keep_best_epoch else None)
    raw = trainee.outputs(texts, f"{title}, held-out rows")

    def write(partial: Path) -> None:
        trainee.save(partial)
        np.savez(partial / HELD_OUT, rows=held_out, raw=raw)
        (partial / "epochs.json").write_text(json.dumps(scores), encoding="utf-8")

    run.finish(folder, write)
