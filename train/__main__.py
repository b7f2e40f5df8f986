"""`python -m train RECIPE --out OUT`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from humor.console import make_app, notify, run_app

app = make_app("Train an ensemble and export it as a bundle.")


@app.command()
def main(
    recipe: Annotated[str, Argument(help="smoke, compact, best, paper, or a .toml file.")],
    out: Annotated[Path, Option(help="Checkpoints go here, and the bundle in its bundle/.")],
    data: Annotated[
        Path | None, Option(help="The corpus folder (default: data), or your own labelled file.")
    ] = None,
    column: Annotated[str | None, Option(help="In your own file, the column that holds the tweets.")] = None,
    seed: Annotated[int | None, Option(help="In place of the recipe's.")] = None,
    overrides: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override any recipe value; repeatable.")
    ] = None,
    stage: Annotated[str | None, Option(help="Only this: bases, a member's name, blend or export.")] = None,
    fold: Annotated[int | None, Option(help="Only this fold, counted from 0.")] = None,
    paper_weights: Annotated[
        bool, Option("--paper-weights", help="Blend with the published weights, not fitted ones.")
    ] = False,
    baselines: Annotated[
        bool, Option("--baselines", help="Also train the recipe's baselines: for paper, the unadapted BERT.")
    ] = False,
) -> None:
    """Train an ensemble and export it as a bundle. Run the same command again to resume."""
    from train.recipe import load_recipe

    changes = [*(overrides or [])]
    changes += [f"seed={seed}"] * (seed is not None) + ["blend.use_published_weights=true"] * paper_weights
    values = load_recipe(recipe, changes)

    from humor.evaluation.scoreboard import by_member
    from train.pipeline import start, train

    run = start(values, data, out, baselines, column)
    scores = train(run, stage, fold)
    run.accelerator.end_training()
    if scores:
        print(by_member(scores).markdown())
        if "f1" in scores.later_rows:
            print(f"\nOn the later rows it was fitted to, the blend's F1 is {scores.later_rows['f1']:.3f}.")
        if not scores.comparable:
            notify("These are not the whole HAHA sets, so the paper's figures do not compare.")
        if scores.blend.test:
            notify(f"The bundle is in {out / 'bundle'}. Try it: humor serve --model {out / 'bundle'}")


if __name__ == "__main__":
    run_app(app, "python -m train")
