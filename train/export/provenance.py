"""Where a bundle came from: the command, the code, the libraries, the base models and the data."""

import platform
import re
import shlex
import subprocess
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from humor.bundle.manifest import Provenance
from train.log import RunLog
from train.stamps import FIRST_RELEASE, is_from_first_release

_LIBRARIES = (
    "accelerate",
    "lightgbm",
    "numpy",
    "onnxruntime",
    "scikit-learn",
    "scipy",
    "tokenizers",
    "torch",
    "transformers",
)
_FOLDERS_OF_A_PATH = re.compile(r"(^|=)(?:[A-Za-z]:|~)?[/\\](?:[^=]*[/\\](?=.))?")


def without_folders(argument: str) -> str:
    """An absolute path keeps its last part only: a bundle is published, and its owner's folders are not."""
    return _FOLDERS_OF_A_PATH.sub(r"\1", argument)


def command_line(arguments: Sequence[str]) -> str:
    return shlex.join(["python", "-m", "train", *map(without_folders, arguments)])


def current_commit() -> str | None:
    root = Path(__file__).parents[2]
    if not (root / ".git").exists():
        return None
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(describe, cwd=root, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def provenance(
    command: str, commit: str | None, log: RunLog, base_models: dict[str, str], data: dict[str, str]
) -> Provenance:
    earlier = [record["commit"] for record in log.records() if record["event"] == "start"]
    if is_from_first_release(log.path.parent):  # it kept no log
        earlier.insert(0, FIRST_RELEASE)
    return Provenance(
        command=command,
        commit=commit,
        earlier_commits=[each for each in dict.fromkeys(earlier) if each not in (commit, None)],
        libraries={"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
        base_models={without_folders(name): revision for name, revision in base_models.items()},
        data=data,
    )
