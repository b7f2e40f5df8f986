"""Check that a bundle's files are the ones its manifest lists."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from humor.bundle.manifest import Manifest, damaged


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verify(folder: Path, manifest: Manifest) -> None:
    """Check every file's checksum, once: a stamp in the user's cache lasts until a file changes."""
    state = hashlib.sha256(str(folder.resolve()).encode())
    for name, expected in manifest.files.items():
        if not (folder / name).is_file():
            raise damaged(folder, f"{name} is missing")
        stat = (folder / name).stat()
        state.update(f"{name} {expected} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}".encode())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    stamp = cache / "humor" / "verified" / state.hexdigest()
    with suppress(OSError):
        if stamp.exists():
            return
    for name, expected in manifest.files.items():
        if checksum(folder / name) != expected:
            raise damaged(folder, f"{name} does not match its checksum")
    with suppress(OSError):  # with a read-only cache, the check is made at every start
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.touch()
