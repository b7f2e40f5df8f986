"""The checkpoint that all of an encoder's folds start from: fetched, trimmed, then adapted."""

from pathlib import Path

import torch
from tokenizers import Tokenizer, normalizers
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForPreTraining,
    AutoTokenizer,
    PreTrainedTokenizerFast,
)

from humor.errors import HumorError
from train.domain_adaptation import adapt
from train.made_up import TINY, write_tiny_encoder
from train.recipe import BaseSpec
from train.run import Run
from train.vocabulary import prune


def _write_trimmed(run: Run, spec: BaseSpec, folder: Path) -> None:
    source = spec.model
    if source == TINY:
        write_tiny_encoder(run.texts, folder, run.recipe.seed)
        return
    try:
        config = AutoConfig.from_pretrained(source)
        config.num_hidden_layers = min(spec.layers or 10**6, config.num_hidden_layers)
        # Adaptation goes on from the language-modelling heads, where the checkpoint has them.
        loader = AutoModelForPreTraining if spec.adapt_epochs else AutoModel
        torch.manual_seed(run.recipe.seed)
        model = loader.from_pretrained(source, config=config, dtype=torch.float32)
        tokenizer = AutoTokenizer.from_pretrained(source)
    except (OSError, ValueError) as error:
        raise HumorError(
            f"Cannot load the base encoder {source}. Check the name and the network, or give a "
            f"folder. ({str(error).splitlines()[0]})"
        ) from error

    if spec.line_break or spec.vocabulary:
        backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        backend.no_padding()
        if spec.line_break:
            steps = [normalizers.Replace("\n", spec.line_break), backend.normalizer]
            backend.normalizer = normalizers.Sequence([step for step in steps if step is not None])
        if spec.vocabulary:
            backend, old_ids = prune(backend, run.texts, spec.vocabulary)
            rows = model.get_input_embeddings().weight.data[old_ids].clone()
            model.resize_token_embeddings(len(old_ids))
            model.get_input_embeddings().weight.data.copy_(rows)
        tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, **tokenizer.special_tokens_map)
    tokenizer.model_max_length = spec.max_tokens
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def fit_base(run: Run, name: str) -> Path:
    """The folder of the named base, made if need be."""
    spec, home = run.recipe.bases[name], run.base_folder(name)
    trimmed = home / "pretrained"
    if not trimmed.exists():
        run.finish(trimmed, lambda folder: _write_trimmed(run, spec, folder))
    if not spec.adapt_epochs:
        return trimmed
    adapted = home / "adapted"
    if not adapted.exists():
        adapt(run, name, trimmed, adapted)
    return adapted
