import json
import os
import sys

import pytest
from huggingface_hub import ModelCard, RepoCard, constants

from benchmarks.load import call
from benchmarks.process import serving
from humor import HumorError
from tests.conftest import JOKE, python
from tests.hub_stand_in import READER, WRITER
from train.publish.dry_run import write_folder
from train.publish.model import check_on_hub
from train.publish.space import space_files


def publish(*arguments, token=WRITER):
    return python("-m", "train.publish", *arguments, env={"HF_TOKEN": token})


def predict(source, **env):
    return python("-m", "humor", "predict", "--json", "--model", source, JOKE, env=env)


def test_a_bundle_goes_up_in_one_commit_and_comes_back(hub, compact_model, tmp_path):
    folder, expected = compact_model.ensemble.folder, compact_model.predict(JOKE).to_dict()
    published = publish("model", folder, "ana/humor", "--private")
    assert published.returncode == 0, published.stderr
    assert "public" not in published.stderr
    _, first = hub.repos["ana/humor"]["commits"]
    assert hub.files("ana/humor").keys() == {"manifest.json", "README.md", *compact_model.manifest.files}
    assert b'humor.load("ana/humor")' in hub.files("ana/humor")["README.md"]
    assert "private, run `hf auth login`" in predict("ana/humor").stderr

    loaded = predict("ana/humor", HF_TOKEN=READER)
    assert json.loads(loaded.stdout) == expected, loaded.stderr
    assert json.loads(predict("ana/humor", HF_HUB_OFFLINE="1").stdout) == expected
    hub.commit("ana/humor", {"manifest.json": b'{"format": 99}'})
    assert "newer format" in predict("ana/humor", HF_TOKEN=READER).stderr
    code = f"import humor; print(humor.load('ana/humor', revision='{first}').manifest.threshold)"
    assert float(python("-c", code, env={"HF_TOKEN": READER}).stdout) == expected["threshold"]

    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    seen = written + b"".join(hub.repos["ana/humor"]["commits"][first].values()) + published.stderr.encode()
    assert b"_secret" not in seen


def test_the_cache_serves_when_the_hub_is_down(hub, compact_model):
    assert "ana/humor will be public" in publish("model", compact_model.ensemble.folder, "ana/humor").stderr
    online = predict("ana/humor")
    hub.shutdown()
    hub.server_close()
    assert json.loads(predict("ana/humor").stdout) == json.loads(online.stdout)


def test_publishing_again_removes_only_the_old_bundles_files(hub, compact_model):
    hub.add("ana/humor", {"old/fold-0/model.safetensors": b"old", "notes.md": b"mine"})
    publish("model", compact_model.ensemble.folder, "ana/humor", "--private")
    assert hub.files("ana/humor").keys() == {
        "notes.md",
        "manifest.json",
        "README.md",
        *compact_model.manifest.files,
    }
    assert hub.repos["ana/humor"]["private"]


@pytest.mark.parametrize(
    ("token", "advice"),
    [("", "no Hugging Face token"), ("hf_bad_secret", "does not accept"), (READER, "write token")],
)
def test_a_token_problem_gets_one_line(hub, compact_model, token, advice):
    result = publish("model", compact_model.ensemble.folder, "ana/humor", token=token)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert advice in result.stderr
    assert "secret" not in result.stderr
    assert not hub.repos


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("ana/nothing", "no such model"),
        ("ana/other", "not a model bundle"),
        ("ana/other@v9", "no revision v9"),
    ],
)
def test_a_repo_problem_gets_one_line(hub, source, advice):
    hub.add("ana/other", {"config.json": b"{}"})
    result = predict(source)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert advice in result.stderr


def test_the_card_has_metadata_measured_scores_credit_and_limits(model):
    card = ModelCard.load(model.ensemble.folder / "README.md")
    scores = model.manifest.scores.blend.test
    assert (card.data.language, card.data.pipeline_tag) == ("es", "text-classification")
    assert card.data.base_model == ["sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"]
    assert {r.metric_type: r.metric_value for r in card.data.eval_results} == pytest.approx(scores, abs=1e-4)
    for part in (
        f"{scores['f1']:.4f}",
        "Universidad de la República",
        "offensive",
        "no endorsement",
        "leading dash",
    ):
        assert part in card.text


def test_the_dry_run_writes_what_is_uploaded_and_runs_alone(hub, model, tmp_path):
    folder = tmp_path / "space"
    assert publish("space", "ana/app", "--dry-run", folder, token="").returncode == 0
    assert not hub.repos
    assert publish("space", "ana/app").returncode == 0
    on_disk = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    assert on_disk == hub.files("ana/app")
    front = RepoCard.load(folder / "README.md").data
    assert hub.repos["ana/app"]["sdk"] == front["sdk"] == "gradio"
    assert f"gradio=={front['sdk_version']}" in (folder / "requirements.txt").read_text().splitlines()

    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    where = python(
        "-c", "import humor.bundle.locate as l; print(l.BUILT_IN)", cwd=folder, env={"PYTHONPATH": ""}
    )
    assert where.stdout.startswith(str(folder))
    with serving([sys.executable, front["app_file"]], cwd=folder, env=environment) as (address, _):
        assert call(address, "predict", JOKE) == model.predict(JOKE).to_dict()
    with pytest.raises(HumorError, match="not an empty folder"):
        write_folder({}, folder)


def test_a_space_loads_its_hub_model(hub, compact_model, tmp_path):
    publish("model", compact_model.ensemble.folder, "ana/humor")
    folder = tmp_path / "space"
    publish("space", "ana/app", "--model", "ana/humor", "--dry-run", folder)
    assert RepoCard.load(folder / "README.md").data["preload_from_hub"] == ["ana/humor"]
    assert not (folder / "assets/model").exists()
    with serving([sys.executable, "app.py"], cwd=folder) as (address, _):
        assert call(address, "predict", JOKE) == compact_model.predict(JOKE).to_dict()


def test_docker_and_zerogpu_spaces(hub):
    docker = space_files("ana/app", "docker", "ana/humor@v1", zerogpu=False, private_model=False)
    assert RepoCard(docker["README.md"].decode()).data["app_port"] == 7860
    assert b'ARG HUMOR_MODEL="ana/humor@v1"' in docker["Dockerfile"]
    hub.add("ana/humor", {"manifest.json": b"{}"}, private=True)
    assert "add an HF_TOKEN secret" in publish("space", "ana/app", "--zerogpu", "--model", "ana/humor").stderr
    zero = hub.files("ana/app")
    front = RepoCard(zero["README.md"].decode()).data
    assert (hub.repos["ana/app"]["hardware"], front["python_version"]) == ("zero-a10g", "3.12")
    assert "preload_from_hub" not in front
    assert b"\ntorch==2.11.0\n" in zero["requirements.txt"]
    assert b"@spaces.GPU" in zero["app.py"]
    compile(zero["app.py"], "app.py", "exec")
    with pytest.raises(HumorError, match="only Gradio"):
        space_files("ana/app", "docker", None, zerogpu=True, private_model=False)
    with pytest.raises(HumorError, match="Hub id"):
        space_files("ana/app", "docker", 'a/b" && x', zerogpu=False, private_model=False)


def test_a_models_dry_run_lists_or_writes_what_would_go_up(hub, compact_model, tmp_path):
    command = ("model", compact_model.ensemble.folder, "ana/humor")
    listed = publish(*command, "--dry-run", token="")
    assert "ana/humor would be public" in listed.stderr
    assert "would be private" in publish(*command, "--private", "--dry-run", tmp_path / "up").stderr
    assert not hub.repos
    publish(*command)
    paths = [path for path in (tmp_path / "up").rglob("*") if path.is_file()]
    assert {p.relative_to(tmp_path / "up").as_posix(): p.read_bytes() for p in paths} == hub.files(
        "ana/humor"
    )
    assert [line.split()[-1] for line in listed.stdout.splitlines()[:-1]] == sorted(hub.files("ana/humor"))


def test_a_space_for_a_model_that_is_nowhere_is_not_written(hub, tmp_path):
    result = publish("space", "ana/app", "--model", "runs/absent", "--dry-run", tmp_path / "space")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "There is no folder runs/absent" in result.stderr
    assert not (tmp_path / "space").exists()


@pytest.mark.parametrize(
    ("model", "advice"), [("ana/other", "not a model bundle"), ("ana/other@v9", "no revision")]
)
def test_a_space_is_not_created_for_a_repo_that_it_cannot_load(hub, model, advice):
    hub.add("ana/other", {"config.json": b"{}"})
    assert advice in publish("space", "ana/app", "--model", model).stderr
    assert "ana/app" not in hub.repos


def test_offline_a_hub_id_passes_with_a_warning_and_a_folders_name_does_not(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    assert check_on_hub("ana/humor", said_private=True)
    assert "without being checked" in capsys.readouterr().err
    for model in ("runs/paper", "models/paper"):
        with pytest.raises(HumorError, match=f"There is no folder {model}"):
            check_on_hub(model, said_private=False)


def test_a_runs_folder_is_told_from_its_bundle(compact_run):
    with pytest.raises(HumorError, match="is a run's folder. Its bundle is .*bundle"):
        space_files("ana/app", "gradio", str(compact_run.store.out), zerogpu=False, private_model=False)


@pytest.mark.parametrize(("status", "options"), [(402, ["--zerogpu"]), (403, ["--zerogpu"]), (402, [])])
def test_a_refused_space_gets_the_hubs_reason_and_advice_that_is_new(hub, status, options):
    hub.refusal = status, "Your account is too new."
    result = publish("space", "ana/app", *options)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "Your account is too new." in result.stderr
    assert "verified email, older than 30 days" in result.stderr
    assert ("--zerogpu" in result.stderr) == (not options)


def test_zerogpu_is_not_advised_where_it_cannot_be_had(hub, compact_model):
    hub.refusal = 402, "Storage is full."
    for command in (["model", compact_model.ensemble.folder, "ana/a"], ["space", "ana/a", "--sdk=docker"]):
        said = publish(*command).stderr
        assert "Storage is full." in said
        assert "zerogpu" not in said.lower()
