"""Upload files to the Hub as one commit. The token stays inside huggingface_hub."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, errors, get_token
from huggingface_hub.utils import httpx

from humor.bundle.locate import HUB_ID
from humor.errors import HumorError

Files = Mapping[str, Path | bytes]


@contextmanager
def _plain_errors(repo: str) -> Iterator[None]:
    try:
        yield
    except errors.HfHubHTTPError as error:
        advice = {
            401: "The Hub does not accept your token. Run `hf auth login` again, or set HF_TOKEN.",
            402: "That needs a paid Hugging Face plan. A free account can host a Space with --zerogpu.",
            403: f"Your token may not write to {repo}. Use a write token, and a name that is yours.",
            404: f"The Hub does not know {repo}. Check the user or organisation name.",
        }
        status = error.response.status_code
        said = " ".join((error.server_message or "").split())
        raise HumorError(advice.get(status, f"The Hub refused the upload ({status}). {said}")) from None
    except (httpx.HTTPError, errors.OfflineModeIsEnabled):
        raise HumorError(
            "The Hub cannot be reached. Check the network and HF_HUB_OFFLINE, and try again."
        ) from None


def upload(
    repo: str, kind: str, files: Files, is_ours: Callable[[str], bool], private: bool, **creation: Any
) -> str:
    """Create or update a repo. Of the files already there, only `is_ours` ones are removed."""
    if not HUB_ID.fullmatch(repo):
        raise HumorError(f"{repo} is not a Hub id. Write it as user/name.")
    if not get_token():
        raise HumorError(
            "There is no Hugging Face token. Run `hf auth login`, or set HF_TOKEN to a write token."
        )
    api = HfApi()
    with _plain_errors(repo):
        try:
            api.create_repo(repo, repo_type=kind, private=private, exist_ok=True, **creation)
        except errors.HFValidationError as error:
            raise HumorError(f"{repo} is not a name that the Hub allows. {error}") from None
        if private:  # a repo that already exists may be public
            api.update_repo_settings(repo, repo_type=kind, private=True)
        stale = [
            name for name in api.list_repo_files(repo, repo_type=kind) if is_ours(name) and name not in files
        ]
        changes: list[CommitOperationAdd | CommitOperationDelete] = [
            CommitOperationDelete(name) for name in stale
        ]
        changes += [CommitOperationAdd(name, content) for name, content in files.items()]
        # upload_folder may split a large upload into several commits, and leave half a bundle.
        return api.create_commit(
            repo, changes, commit_message=f"Publish the {kind}", repo_type=kind
        ).commit_url
