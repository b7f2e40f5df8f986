"""Where and how the members run: none of it may change an answer."""

import os
import shutil
from unittest import mock

import lightgbm
import numpy as np
import pytest
from dask.distributed import Client, LocalCluster

import humor
from humor.members.features import TextBatch
from humor.members.lightgbm import LightGbm
from tests.conftest import JOKE, ROOT, STATEMENT, python, run_recipe

TEXTS = [JOKE, STATEMENT, "hola", "JAJAJA 😂😂 ¿¿qué??"]


def test_the_trees_give_what_lightgbm_gives(any_model):
    ensemble = any_model.ensemble
    member = next(each for each in ensemble.members.values() if isinstance(each, LightGbm))
    batch = TextBatch([*TEXTS, ""] * 20, ensemble.features)
    for column, task in enumerate(member.entry.outputs):
        for fold in range(member.entry.folds):
            booster = lightgbm.Booster(
                model_file=ensemble.folder / member.entry.name / f"fold-{fold}/{task}.txt"
            )
            expected = booster.predict(batch.matrix(member.entry.features), raw_score=True, num_threads=1)
            assert member.raw(batch)[fold, :, column] == pytest.approx(expected, abs=1e-9)


def test_predict_imports_no_slow_library_and_leaves_no_trace(tmp_path):
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / ".cache")}
    with pytest.MonkeyPatch.context() as patch:
        for name in ("ORT_DISABLE_TELEMETRY", "CI", "GITHUB_ACTIONS"):
            patch.delenv(name, raising=False)
        result = python("-X", "importtime", "-m", "humor", "predict", "Hola", env=home)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "lightgbm", "pandas", "sklearn"}
    assert [path.name for path in (tmp_path / ".cache").iterdir()] == ["humor"]


def test_a_device_is_taken_from_the_flag_or_the_environment(smoke_model):
    command = ["-m", "humor", "predict", "Hola", "--model", smoke_model.ensemble.folder]
    assert "Cannot use the device nada" in python(*command, env={"HUMOR_DEVICE": "nada"}).stderr
    assert python(*command, "--device", "cpu", env={"HUMOR_DEVICE": "nada"}).returncode == 0


@mock.patch.dict(os.environ)  # Dask sets OMP_NUM_THREADS for its workers, and leaves it set
def test_dask_workers_get_the_model_by_reference(model, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    rare = model.assuming(0.05)
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        parts = client.gather(client.map(rare.predict, [TEXTS[:2], TEXTS[2:]]))
    assert sum(parts, []) == rare.predict(TEXTS)


def test_a_finished_run_is_exported_in_8_bits_without_training(smoke_run, smoke_model, tmp_path):
    shutil.copytree(smoke_run.store.out, tmp_path / "run")
    steps = (tmp_path / "run/log.jsonl").read_text().count('"step"')
    run_recipe("smoke", tmp_path / "run", ["encoders.storage=int8"])
    light = humor.load(tmp_path / "run/bundle")
    assert light.ensemble.is_8_bit
    assert (tmp_path / "run/log.jsonl").read_text().count('"step"') == steps
    found, expected = ([each.joke_probability for each in one.predict(TEXTS)] for one in (light, smoke_model))
    assert np.allclose(found, expected, atol=0.03)


def test_worker_processes_give_the_same_file(tmp_path):
    (tmp_path / "a.txt").write_text(
        "\n".join([*(f"{STATEMENT} {number}" for number in range(200)), "t.co/a"]), "utf-8"
    )
    one, two = (
        python("-m", "humor", "score", tmp_path / "a.txt", "--workers", count, check=True) for count in (1, 2)
    )
    assert (one.stdout, one.stderr) == (two.stdout, two.stderr)
    assert len(one.stdout.splitlines()) == 202
