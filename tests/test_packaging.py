"""Each way to install, into a new environment, plays the main job from another folder."""

import subprocess
import sys
import tomllib
import venv

import pytest
from support import ROOT

from tournament import load


def test_every_package_is_listed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {
        ".".join(path.parent.relative_to(ROOT).parts)
        for top in ("engine_ext", "tournament")
        for path in (ROOT / top).rglob("*.py")
    }
    assert set(listed) == found | {"tournament.configs"}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """What is committed, as a git URL, an sdist and a wheel built from that sdist."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    clone = tmp_path_factory.mktemp("clone")
    subprocess.run(["git", "clone", "-q", ROOT, clone], check=True)
    subprocess.run([sys.executable, "-m", "build"], cwd=clone, check=True, capture_output=True)
    return {
        "git": f"git+{clone.as_uri()}",
        "sdist": next(clone.glob("dist/*.tar.gz")),
        "wheel": next(clone.glob("dist/*.whl")),
    }


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_install_runs_the_main_job(sources, kind, play, tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env/bin"
    subprocess.run([scripts / "pip", "install", "-q", "--no-compile", sources[kind]], check=True)
    words = ["hands=5000", "seed=1"]
    subprocess.run([scripts / "tournament", "run", *words, "out=out"], cwd=tmp_path, check=True)
    assert load(tmp_path / "out").digest == play(hands=5000).digest
