"""The model that is published, or that a Space is to load."""

import re
from pathlib import Path

from huggingface_hub import HfApi, errors, get_token
from huggingface_hub.utils import httpx

from humor.bundle.checksums import verify
from humor.bundle.locate import HUB_ID, no_such_revision, not_a_bundle
from humor.bundle.manifest import CARD, MANIFEST, read_manifest
from humor.console import notify
from humor.errors import HumorError
from train.export.card import UNPUBLISHED, render_card
from train.publish.hub import Files

_MEMBER_FILES = ("/weights.safetensors", "/examples.json", "/examples.safetensors")
_RUNS = "runs"  # the folder that the docs keep every run in


def bundle_files(folder: Path) -> dict[str, Path]:
    """A whole and undamaged bundle, without whatever else lies in its folder."""
    if not (folder / MANIFEST).exists() and (folder / "bundle" / MANIFEST).exists():
        raise HumorError(f"{folder} is a run's folder. Its bundle is {folder / 'bundle'}.")
    manifest = read_manifest(folder)
    verify(folder, manifest)
    return {name: folder / name for name in (MANIFEST, CARD, *manifest.files) if (folder / name).exists()}


def model_files(bundle: Path, repo: str) -> Files:
    """The bundle, with a card whose example loads it from `repo`."""
    files = bundle_files(bundle)
    card = files[CARD].read_text(encoding="utf-8") if CARD in files else render_card(read_manifest(bundle))
    return {**files, CARD: card.replace(UNPUBLISHED, repo).encode()}


def is_model_file(name: str) -> bool:
    return name.startswith("features/") or "/fold-" in name or name.endswith(_MEMBER_FILES)


def hub_id(model: str | None) -> str | None:
    """`--model`, unless it names a folder."""
    if not model or Path(model).is_dir():
        return None
    if not re.fullmatch(rf"{HUB_ID.pattern}(@[\w./-]+)?", model, re.ASCII):
        raise HumorError(
            f"There is no folder {model}. --model takes a bundle's folder, or a Hub id as "
            "user/name[@revision]."
        )
    return model


def _go_on_unchecked(model: str, cause: str) -> None:
    """So that a dry run works offline, unless the name looks like a folder's."""
    owner = model.partition("/")[0]
    if owner == _RUNS or Path(owner).is_dir():
        raise HumorError(f"There is no folder {model}, and it cannot be looked for on the Hub: {cause}.")
    notify(f"WARNING: {model} is taken for a Hub id without being checked: {cause}.")


def check_on_hub(model: str, said_private: bool) -> bool:
    """Refuse a Hub id that a Space could not load. Returns whether the model is private."""
    repo, _, revision = model.partition("@")
    try:
        found = HfApi().model_info(repo, revision=revision or None)
    except errors.RevisionNotFoundError:
        raise no_such_revision(repo, revision) from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        if not said_private or get_token():
            raise HumorError(
                f"There is no folder {model}, and no such model on the Hub. Check the name, or publish it "
                "first with `python -m train.publish model`. If it is private, run `hf auth login`."
            ) from None
        _go_on_unchecked(model, "a private model needs a token")
        return True
    except (httpx.HTTPError, errors.OfflineModeIsEnabled):
        _go_on_unchecked(model, "the Hub cannot be reached, or refuses to answer")
        return said_private
    if MANIFEST not in [file.rfilename for file in found.siblings or []]:
        raise not_a_bundle(repo)
    if found.private:
        notify(f"{repo} is private. In the Space's settings, add an HF_TOKEN secret that may read it.")
    return said_private or bool(found.private)
