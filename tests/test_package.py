import json
import os
import re
import sys
import tomllib
import zipfile
from urllib.request import urlopen

from packaging.requirements import Requirement

from benchmarks.process import serving
from tests.conftest import JOKE, ROOT, python


def test_the_pins_lie_within_the_ranges():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = dict(re.findall(r"(?m)^([\w-]+)==(\S+)", (ROOT / "requirements.txt").read_text()))
    ranges = [Requirement(line) for line in project["dependencies"]]
    assert pins.keys() == {each.name for each in ranges}
    assert all(pins[each.name] in each.specifier for each in ranges)


def test_the_wheel_works_away_from_the_checkout(tmp_path, model):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert {name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(wheel).namelist()} == {"humor"}
    site = tmp_path / "site"
    python("-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel, check=True)
    away = {"cwd": tmp_path, "env": {"PYTHONPATH": str(site)}}
    assert python("-c", "import humor.bundle.locate as l; print(l.BUILT_IN)", **away).stdout.startswith(
        str(site)
    )

    script = site / "bin" / "humor"
    assert (
        json.loads(python(script, "predict", "--json", JOKE, **away).stdout) == model.predict(JOKE).to_dict()
    )
    (tmp_path / "a.txt").write_text("uno\ndos\n")
    assert len(python(script, "score", "a.txt", **away).stdout.splitlines()) == 3
    with serving([sys.executable, script, "serve"], cwd=tmp_path, env=os.environ | away["env"]) as (
        address,
        _,
    ):
        assert address.startswith("http://127.0.0.1:")
        assert b"Is it a joke?" in urlopen(f"{address}/config").read()
