"""Write a bundle's manifest, and put a finished bundle in place."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from humor.bundle.checksums import checksum
from humor.bundle.manifest import CARD, MANIFEST, Manifest
from humor.errors import HumorError


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write the manifest with the checksums of the files now in `folder`.

    The card has none, so that it can be edited on the Hub.
    """
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    names = [path.relative_to(folder).as_posix() for path in paths]
    manifest.files = {name: checksum(folder / name) for name in names if name not in (MANIFEST, CARD)}
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), "utf-8", newline="\n")


def finish_bundle(folder: Path, manifest: Manifest, card: str) -> None:
    write_manifest(folder, manifest)
    (folder / CARD).write_text(card, encoding="utf-8", newline="\n")
    for path in folder.rglob("*.safetensors"):  # safetensors writes for the owner's eyes only
        shutil.copymode(folder / CARD, path)


def check_free(target: Path) -> None:
    """Refuse a folder whose contents would be lost."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise HumorError(f"{target} already exists and is not an empty folder. Give a new one.")


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """A folder to fill, which becomes `target` only once it is whole."""
    check_free(target)
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=target.parent) as beside:
        partial = Path(beside) / target.name
        partial.mkdir()
        yield partial
        if target.exists():
            target.rmdir()
        partial.rename(target)


def copy_files(source: Path, names: Iterable[str], target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)


def replace_bundle(finished: Path, target: Path) -> None:
    """Move `finished` to `target`. A bundle that was there is deleted only afterwards."""
    previous = target.with_suffix(".previous")
    shutil.rmtree(previous, ignore_errors=True)
    if target.exists():
        target.rename(previous)
    finished.rename(target)
    shutil.rmtree(previous, ignore_errors=True)
