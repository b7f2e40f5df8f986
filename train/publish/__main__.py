"""`python -m train.publish model BUNDLE REPO` and `python -m train.publish space REPO`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from humor.bundle.manifest import CARD, read_manifest
from humor.console import make_app, run_app
from train.export.card import UNPUBLISHED, render_card
from train.publish.hub import Files, upload
from train.publish.space import bundle_files, is_space_file, space_files, write_folder

app = make_app(
    "Put a bundle, or the app, on Hugging Face. Log in first with `hf auth login`, or set HF_TOKEN."
)

_MEMBER_FILES = ("/weights.safetensors", "/examples.json", "/examples.safetensors")

Repo = Annotated[str, Argument(help="user/name; created if need be.")]
Private = Annotated[bool, Option("--private", help="Make the repo private. Without it, a new one is public.")]


class Sdk(StrEnum):
    GRADIO = "gradio"
    DOCKER = "docker"


@app.command("model")
def publish_model(bundle: Path, repo: Repo, private: Private = False) -> None:
    """Upload a bundle and its model card as one commit."""
    files, manifest = bundle_files(bundle), read_manifest(bundle)
    card = files[CARD].read_text(encoding="utf-8") if CARD in files else render_card(manifest)
    named: Files = {**files, CARD: card.replace(UNPUBLISHED, repo).encode()}

    def is_bundle_file(name: str) -> bool:
        return name.startswith("features/") or "/fold-" in name or name.endswith(_MEMBER_FILES)

    print(upload(repo, "model", named, is_bundle_file, private))


@app.command("space")
def publish_space(
    repo: Repo,
    sdk: Sdk = Sdk.GRADIO,
    model: Annotated[
        str | None, Option(help="A Hub id to load, or a bundle's folder to carry. Default: built in.")
    ] = None,
    private_model: Annotated[
        bool,
        Option("--private-model", help="The Hub model is private: the Space will need an HF_TOKEN secret."),
    ] = False,
    zerogpu: Annotated[
        bool, Option("--zerogpu", help="Create it on ZeroGPU, which a free account may.")
    ] = False,
    private: Private = False,
    dry_run: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write the files here and upload nothing.")
    ] = None,
) -> None:
    """Create or update a Space that runs the app."""
    files = space_files(repo, sdk.value, model, zerogpu, private_model)
    if dry_run:
        write_folder(files, dry_run)
        print(dry_run)
    else:
        hardware = "zero-a10g" if zerogpu else None
        print(
            upload(repo, "space", files, is_space_file, private, space_sdk=sdk.value, space_hardware=hardware)
        )


if __name__ == "__main__":
    run_app(app, "python -m train.publish")
