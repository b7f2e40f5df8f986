"""Rewrite each figure in the README and the docs that depends on the built-in bundle.

A figure stands between the comments `<!-- figure: NAME -->` and `<!-- end -->`.
"""

import re
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import animation
from humor.bundle.locate import BUILT_IN
from humor.bundle.manifest import read_manifest
from humor.console import notify
from humor.evaluation import scoreboard

ROOT = Path(__file__).parent.parent
_BLOCK = re.compile(r"(<!-- figure: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
BENCHMARKS = {
    "faithfulness": ["--rows", "40", "--long-rows", "12"],
    "heads": ["--rows", "200"],
    "speed": ["--rows", "128", "--singles", "80"],
    "profile": ["--rows", "640"],
    "files": ["--rows", "600"],
    "load": ["--requests", "200"],
}


def _benchmark(name: str, *arguments: str | Path) -> str:
    """The command, and what it printed: its table as one, and its other lines as a list."""
    command = [sys.executable, "-m", "benchmarks", name, *map(str, arguments)]
    shown = [each.name if isinstance(each, Path) else each for each in arguments]
    lines = subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8", check=True
    ).stdout.splitlines()
    parts = [
        f"`python -m benchmarks {name} {' '.join(shown)}`",
        "\n".join(line for line in lines if line.startswith("|")),
        "\n".join(f"- {line}" for line in lines if not line.startswith("|")),
    ]
    return "\n\n".join(filter(None, parts))


def rewritten(page: str, figures: dict[str, Callable[[], str]]) -> str:
    return _BLOCK.sub(lambda block: f"{block[1]}{figures[block[2]]()}\n{block[3]}", page)


def run(tweets: Path) -> None:
    scores = read_manifest(BUILT_IN).scores
    figures: dict[str, Callable[[], str]] = {
        "haha": scoreboard.headline(scores).markdown,
        "everyday": scoreboard.everyday(scores.everyday["report"]).markdown,
        "share": partial(_benchmark, "share", "--data", tweets.parent),
        **{name: partial(_benchmark, name, tweets, *options) for name, options in BENCHMARKS.items()},
    }
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))):
        notify(f"Figures of {path.name}")
        path.write_text(rewritten(path.read_text("utf-8"), figures), encoding="utf-8", newline="\n")
    animation.run(ROOT / "assets" / "page.gif")
