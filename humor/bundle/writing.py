"""Write a bundle's manifest, and put a finished bundle in place."""

import shutil
from pathlib import Path

from humor.bundle.checksums import checksum
from humor.bundle.manifest import CARD, MANIFEST, Manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write the manifest with the checksums of the files now in `folder`.

    The card has none, so that it can be edited on the Hub.
    """
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    names = [path.relative_to(folder).as_posix() for path in paths]
    manifest.files = {name: checksum(folder / name) for name in names if name not in (MANIFEST, CARD)}
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), "utf-8", newline="\n")


def replace_bundle(finished: Path, target: Path) -> None:
    """Move `finished` to `target`. A bundle that was there is deleted only afterwards."""
    previous = target.with_suffix(".previous")
    shutil.rmtree(previous, ignore_errors=True)
    if target.exists():
        target.rename(previous)
    finished.rename(target)
    shutil.rmtree(previous, ignore_errors=True)
