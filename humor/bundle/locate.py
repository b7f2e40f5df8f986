"""From what the user names (nothing, a folder or a Hub id) to a bundle's folder."""

import os
import re
from pathlib import Path

from humor.bundle.manifest import CARD, MANIFEST, read_manifest
from humor.errors import HumorError

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the assets inside the package; a checkout has them beside it.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"
BUILT_IN = ASSETS / "model"
HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def no_such_revision(repo: str, revision: str | None) -> HumorError:
    return HumorError(f"{repo} has no revision {revision}. Name a branch, tag or commit.")


def not_a_bundle(repo: str) -> HumorError:
    return HumorError(
        f"{repo} is not a model bundle: it has no {MANIFEST}. Name a repo that was made by "
        "`python -m train.publish model`."
    )


def _download(repo: str, revision: str | None) -> Path:
    from huggingface_hub import errors, hf_hub_download, snapshot_download
    from huggingface_hub.utils import httpx

    try:
        # The manifest comes first, so that a repo that is no bundle costs one small request.
        folder = Path(hf_hub_download(repo, MANIFEST, revision=revision)).parent
        names = [*read_manifest(folder).files]
        if not all((folder / name).exists() for name in names):
            snapshot_download(repo, revision=folder.name, allow_patterns=[*names, CARD])
        return folder
    except errors.RevisionNotFoundError as error:
        raise no_such_revision(repo, revision) from error
    except errors.GatedRepoError as error:
        raise HumorError(f"{repo} is gated. Ask for access on its page, then run `hf auth login`.") from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise HumorError(
            f"There is no folder {repo}, and no such model on the Hub. Check the name; if it is "
            "private, run `hf auth login` or set HF_TOKEN."
        ) from error
    except errors.RemoteEntryNotFoundError as error:
        raise not_a_bundle(repo) from error
    except (OSError, httpx.HTTPError) as error:
        raise HumorError(
            f"There is no folder {repo}, no cached copy, and the Hub cannot be reached or refuses "
            "the download. Check the name, the network and your token."
        ) from error


def locate(source: str | os.PathLike[str] | None, revision: str | None = None) -> Path:
    """A Hub id may carry its revision as `user/name@revision`."""
    if source is None:
        source = os.environ.get("HUMOR_MODEL") or BUILT_IN
    folder = Path(source).expanduser()
    if folder.is_dir():
        if revision:
            raise HumorError(f"A revision applies to a Hub id, and {folder} is a folder.")
        return folder
    repo, _, pinned = str(source).partition("@")
    if isinstance(source, str) and HUB_ID.fullmatch(repo):
        return _download(repo, revision or pinned or None)
    raise HumorError(f"There is no model bundle at {source}. Give its folder, or a Hub id like user/name.")
