from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from humor.console import make_app, run_app
from humor.files.reading import read_table

app = make_app("Measure the product on this machine. Run on an otherwise idle one.")

Tweets = Annotated[Path, Argument(help="Any file of tweets that `humor score` reads.")]
Source = Annotated[str | None, Option(help="A bundle's folder or Hub id. Default: the built-in one.")]


@app.command()
def speed(tweets: Tweets, model: Source = None, rows: int = 640, singles: int = 100) -> None:
    """Scoring and explaining beside one multilingual BERT, with start-up time and memory."""
    from benchmarks.speed import run

    run(read_table(tweets).texts()[:rows], model, singles)


@app.command()
def profile(tweets: Tweets, model: Source = None, rows: int = 640) -> None:
    """Each part's share of the time, and the encoder beside the processor's 8-bit peak."""
    from benchmarks.profile import run

    run(read_table(tweets).texts()[:rows], model)


@app.command()
def faithfulness(tweets: Tweets, model: Source = None, rows: int = 200, long_rows: int = 40) -> None:
    """Whether deleting each method's top words changes the verdict, and how steady those words are."""
    from benchmarks.faithfulness import run

    run(read_table(tweets).texts(), model, rows, long_rows)


@app.command()
def heads(tweets: Tweets, model: Source = None, rows: int = 300) -> None:
    """How many attention heads the model can lose, and what its heads usually do."""
    from benchmarks.heads import run

    run(read_table(tweets).texts()[:rows], model)


@app.command()
def files(tweets: Tweets, model: Source = None, rows: int = 6000) -> None:
    """`humor score` on so many rows, and on ten times as many."""
    from benchmarks.files import run

    run(read_table(tweets).texts(), model, rows)


@app.command()
def load(tweets: Tweets, model: Source = None, clients: int = 20, requests: int = 1000) -> None:
    """Many clients at once against a server that this command starts on loopback."""
    from benchmarks.load import run

    run(read_table(tweets).texts(), model, clients, requests)


@app.command()
def share(data: Path = Path("data"), model: Source = None) -> None:
    """Estimators of the share of jokes, on the bundle's validation rows."""
    from benchmarks.share import run

    run(data, model)


@app.command()
def amount(
    out: Annotated[Path, Option(help="For the runs' checkpoints.")] = Path("runs/amount"),
    data: Path = Path("data"),
    picture: Path = Path("assets/amount.png"),
) -> None:
    """The score on everyday texts against the amount of contrast data."""
    from benchmarks.amount import run

    run(data, out, picture)


@app.command()
def animation(picture: Path = Path("assets/page.gif")) -> None:
    """Record the README's animation of the page."""
    from benchmarks.animation import run

    run(picture)


@app.command()
def figures(tweets: Tweets) -> None:
    """Rewrite the docs' figures and animation for the built-in bundle."""
    from benchmarks.figures import run

    run(tweets)


run_app(app, "python -m benchmarks")
