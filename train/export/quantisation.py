"""Store a fine-tuned network in half precision or in 8 bits."""

import json
import shutil
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from transformers import AutoTokenizer

from humor.bundle.manifest import MemberEntry
from humor.errors import HumorError
from humor.members.encoder import int8
from humor.members.encoder.checkpoint import HEADS


def check_int8(source: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    if config["model_type"] not in int8.MODEL_TYPES or config["hidden_act"] != "gelu":
        raise HumorError(
            f"8-bit storage is for {', '.join(int8.MODEL_TYPES)} with GELU. Set storage=float16."
        )


def write_int8(model: torch.nn.Module, source: Path, folder: Path) -> None:
    """The body's matrices as 8-bit integers with a scale for each row; the rest as it is."""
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


def write_network(source: Path, entry: MemberEntry, folder: Path) -> None:
    model = HEADS[entry.pooling].from_pretrained(source)
    if entry.storage == "int8":
        write_int8(model, source, folder)
    else:
        model.half().save_pretrained(folder)
        AutoTokenizer.from_pretrained(source).save_pretrained(folder)
