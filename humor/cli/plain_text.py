"""Results as plain text, for a terminal."""

from humor.bundle.scores import Metrics
from humor.results import Explanation, Heads, Prediction

LISTED_HEADS = 10


def _shown(text: str) -> str:
    """On one line, and with no control character that a terminal would obey."""
    text = text.replace("\r\n", "\n").replace("\n", "↵")
    return "".join("\ufffd" if c < " " or "\x7f" <= c <= "\x9f" else c for c in text.replace("\t", " "))


def _verdict(prediction: Prediction) -> str:
    parts = [str(prediction)]
    if prediction.is_joke and prediction.mechanism:
        parts.append(f"perhaps {next(iter(prediction.mechanism))}")
    if prediction.is_joke and prediction.likely_targets:
        parts.append(f"about {', '.join(prediction.likely_targets)}")
    return "; ".join(parts)


def _heads(result: Heads) -> str:
    lines = [
        f"joke probability {result.joke_probability:.3f}; {result.member}, fold {result.fold}",
        "An effect is the figure minus that without the head. Layers and heads count from 1, as on the page.",
        "",
        f"layer  head    joke  funniness{'  usually' if result.labels else ''}",
    ]
    for layer, head in result.ranked()[:LISTED_HEADS]:
        effects = f"{result.effects[layer, head]:>+z8.3f}{result.funniness_effects[layer, head]:>+z11.3f}"
        label = f"  {result.labels[layer][head]}" if result.labels else ""
        lines.append(f"{layer + 1:>5}{head + 1:>6}{effects}{label}")
    return "\n".join(lines) + "\n"


def describe(result: Prediction | Explanation | Heads) -> str:
    if isinstance(result, Heads):
        return _heads(result)
    if isinstance(result, Prediction):
        return _verdict(result)
    words, tasks = result.words, [*result.baseline]
    lines = [_verdict(result.prediction), "", "".join(f"{task:>20}" for task in tasks) + "  word"]
    lines.append("".join(f"{result.baseline[task]:>20.3f}" for task in tasks) + "  (no words)")
    for word in words:
        lines.append(
            "".join(f"{word.effects[task].total:>+20.3f}" for task in tasks) + f"  {_shown(word.text)}"
        )
    lines.append("")
    for pair in result.pairs:
        both = f"{words[pair.first].text} + {words[pair.second].text}"
        lines.append(f"pair {pair.interaction:+.3f}  {_shown(both)}")
    for member, task in dict.fromkeys((ngram.member, ngram.task) for ngram in result.ngrams):
        chosen = [ngram for ngram in result.ngrams if (ngram.member, ngram.task) == (member, task)]
        lines.append(
            f"{member}, {task}: " + ", ".join(f"“{_shown(n.text)}” {n.effect:+.2f}" for n in chosen[:5])
        )
    for member in dict.fromkeys(layer.member for layer in result.layers):
        readings = (f"{layer.joke_probability:.2f}" for layer in result.layers if layer.member == member)
        lines.append(f"{member}, joke probability by layer: {' '.join(readings)}")
    return "\n".join(lines) + "\n"


def describe_metrics(rows: int, metrics: Metrics, ranges: dict[str, tuple[float, float]]) -> str:
    from humor.evaluation.metrics import TITLES

    lines = [f"{f'{rows:,} rows':<28}{'':<8}95% interval"]
    for name, value in metrics.items():
        lines.append(f"{TITLES[name]:<28}{value:<8.4f}{ranges[name][0]:.3f} – {ranges[name][1]:.3f}")
    return "\n".join(lines)


def describe_slices(title: str, slices: dict[str, Metrics]) -> str:
    from humor.evaluation.scoreboard import by_slice

    return by_slice(_shown(title), {_shown(name): metrics for name, metrics in slices.items()}).markdown()
