"""Whether `humor score` grows in step with its file, in time and within bounds in memory."""

from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.process import command, seconds_and_megabytes
from humor.files.table import Table
from humor.files.writing import write_table


def run(texts: list[str], source: str | None, rows: int) -> None:
    times = []
    with TemporaryDirectory() as folder:
        given, scored = Path(folder, "tweets.csv"), Path(folder, "scored.csv")
        for count in (rows, 10 * rows):
            # Repeats cost their full time: nothing is cached or deduplicated.
            write_table(
                Table(
                    ["id", "text"], [[n, text] for n, text in enumerate(islice(cycle(texts[:rows]), count))]
                ),
                given,
            )
            seconds, megabytes = seconds_and_megabytes(
                command(source, "score", str(given), "-o", str(scored))
            )
            times.append(seconds)
            print(f"{count:,} tweets: {seconds:.1f} s, {megabytes:,.0f} MB at most", flush=True)
    print(f"Ten times the tweets took {times[1] / times[0]:.1f} times as long.")
