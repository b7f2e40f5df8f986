"""The model card: a template filled with what the manifest holds."""

from pathlib import Path

from huggingface_hub import ModelCardData
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from humor.bundle.locate import HUB_ID
from humor.bundle.manifest import Manifest
from humor.evaluation import scoreboard
from humor.evaluation.metrics import TITLES

_MODEL_MADE = ("model_labels", "model_tweets", "contrast")
UNPUBLISHED = "path/to/this/folder"  # stands in the example until the bundle has a Hub id

# Markdown, not HTML, so nothing is escaped.
templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent.parent / "templates"),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


def _bases(manifest: Manifest, role: str) -> list[str]:
    recipe = manifest.recipe
    specs = [
        spec for spec in recipe["members"].values() if spec["kind"] == "encoder" and spec["role"] == role
    ]
    return sorted({recipe["bases"][spec["base"]]["model"] for spec in specs})


def render_card(manifest: Manifest) -> str:
    scores, bases = manifest.scores, _bases(manifest, "member")
    result = {
        "task": {"type": "text-classification"},
        "dataset": {
            "type": "haha" if scores.corpus == scoreboard.HAHA else "custom",
            "name": f"{scores.corpus} test rows",
        },
        "metrics": [
            {"type": name, "name": TITLES[name], "value": round(value, 4)}
            for name, value in sorted(scores.blend.test.items())
        ],
    }
    title = f"humor-{manifest.recipe['name']}"
    metadata = ModelCardData(
        language="es",
        library_name="humor",
        pipeline_tag="text-classification",
        tags=["humor-detection", "tweets", "ensemble"],
        base_model=[base for base in bases if HUB_ID.fullmatch(base)] or None,
    )
    metadata["model-index"] = [{"name": title, "results": [result]}]
    return templates.get_template("card.md").render(
        metadata=metadata.to_yaml(),
        title=title,
        source=UNPUBLISHED,
        manifest=manifest,
        scores=scores,
        bases=bases,
        teachers=_bases(manifest, "teacher"),
        model_data=any(spec.get(key) for spec in manifest.recipe["members"].values() for key in _MODEL_MADE),
        haha=scores.corpus == scoreboard.HAHA,
        board=scoreboard,
    )
