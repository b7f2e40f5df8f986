"""From `--data` and a recipe to the corpus, and to the tasks that it has labels for."""

from dataclasses import replace
from pathlib import Path

from humor.bundle.checksums import checksum
from humor.console import notify
from humor.errors import HumorError
from humor.evaluation.labels import Labels
from humor.files.reading import read_table
from humor.tasks import Task
from train.data.corpus import Corpus
from train.data.haha import load_haha
from train.data.own_file import split_own
from train.data.synthetic import made_up_table
from train.recipes.schema import Recipe

_OPTIONAL: tuple[Task, ...] = ("mechanism", "targets")
_ROWS_A_FOLD = 3


def load_corpus(recipe: Recipe, data: Path | None, column: str | None = None) -> Corpus:
    if data is None and recipe.made_up:
        corpus = split_own("made-up rows", made_up_table(), recipe.seed)
    elif data and (data.is_file() or (data.suffix and not data.is_dir())):
        table = read_table(data, column)
        for note in table.notes:
            notify(note)
        corpus = split_own(data.name, table, recipe.seed, column)
        corpus = replace(corpus, checksums={data.name: checksum(data)})
    else:
        corpus = load_haha(data or Path("data"))
    return corpus.sample(recipe.sample, recipe.seed) if recipe.sample else corpus


def within_labels(recipe: Recipe, labels: Labels) -> Recipe:
    """The recipe without the optional tasks that there are too few labels for."""
    fewest = _ROWS_A_FOLD * recipe.folds
    if (labels.joke == 0).sum() < fewest:
        raise HumorError(f"{recipe.folds} folds need at least {fewest} training rows that are not jokes.")
    if labels.known("funniness").sum() < fewest:
        raise HumorError(
            f"{recipe.folds} folds need at least {fewest} training jokes, each with a rating in "
            "funniness_average or humor_rating. To train without ratings, remove that column."
        )
    lacking = {task for task in _OPTIONAL if labels.known(task).sum() < fewest}
    for task in sorted(lacking & {task for spec in recipe.members.values() for task in spec.tasks}):
        notify(f"Leaving out the {task} task: fewer than {fewest} rows are labelled for it.")
    members = {}
    for name, spec in recipe.members.items():
        if tasks := [task for task in spec.tasks if task not in lacking]:
            members[name] = spec.model_copy(update={"tasks": tasks})
    return recipe.model_copy(update={"members": members})
