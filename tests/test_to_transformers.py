import pytest
from transformers import pipeline

from humor import HumorError, to_transformers
from humor.ensemble.choice import choose
from tests.conftest import JOKE, STATEMENT, python


def test_a_pipeline_gives_the_encoders_own_probability(any_model, tmp_path):
    choice = choose(any_model.ensemble, None, 0)
    to_transformers.export(choice, any_model.manifest, tmp_path / "plain")
    classify, texts = (
        pipeline("text-classification", str(tmp_path / "plain"), top_k=None),
        [JOKE, STATEMENT, "Hola"],
    )
    for text, scores in zip(texts, classify(texts, batch_size=3), strict=True):
        part = next(
            each
            for each in any_model.predict(text).members
            if (each.name, each.task) == (choice.member, "joke")
        )
        found = {each["label"]: each["score"] for each in scores}
        tolerance = 0.04 if choice.encoder.entry.storage == "int8" else 1e-4
        assert found["joke"] == pytest.approx(part.folds[0] if part.folds else part.value, abs=tolerance)


def test_the_command_says_how_it_differs(smoke_model, tmp_path):
    folder = smoke_model.ensemble.folder
    result = python(
        "-m", "humor", "export", "--transformers", tmp_path / "plain", "--fold", "2", "--model", folder
    )
    assert "It is fold 2 of bert" in result.stdout
    assert "It is fold 2 of bert" in (tmp_path / "plain/README.md").read_text("utf-8")
    with pytest.raises(HumorError, match="does not say whether"):
        to_transformers.export(
            choose(smoke_model.ensemble, "bert-regressor", 0), smoke_model.manifest, tmp_path / "b"
        )
