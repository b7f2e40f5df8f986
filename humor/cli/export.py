"""`humor export`"""

from pathlib import Path
from typing import Annotated

from typer import Option

import humor
from humor.cli.options import Fold, Member, Source


def export(
    folder: Annotated[
        Path, Option("--transformers", help='A new folder for pipeline("text-classification") to load.')
    ],
    member: Member = None,
    fold: Fold = 0,
    model: Source = None,
) -> None:
    """Write an encoder's joke head as a plain transformers model."""
    from humor import to_transformers
    from humor.ensemble.choice import choose

    loaded = humor.load(model)
    choice = choose(loaded.ensemble, member, fold)
    to_transformers.export(choice, loaded.manifest, folder)
    print(f"The classifier is in {folder}. How it differs from the ensemble:")
    for line in to_transformers.differences(choice, loaded.manifest):
        print(f"- {line}")
