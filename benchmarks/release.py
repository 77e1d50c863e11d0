"""A Python that has the last release installed, for benchmarks to compare with.

It is built from git's history on first use, which takes some minutes, and is kept under build/.
"""

import io
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import venv
from pathlib import Path

COMMIT = "ced12e1"
ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "build" / f"release-{COMMIT}"


def release_python() -> list[str] | None:
    """The words that start that Python. Without the commit, says so and returns None."""
    python, finished = FOLDER / "bin" / "python", FOLDER / "finished"
    if not finished.exists():
        sources = archive()
        if sources is None:
            print(f"Skipping the comparison with {COMMIT}: git cannot find that commit here.")
            return None
        print(f"Building {COMMIT} in {FOLDER}, once.", file=sys.stderr, flush=True)
        install(sources, python)
        finished.touch()
    # Without -P, the checkout in the working directory would be imported instead.
    return [str(python), "-P"]


def archive() -> bytes | None:
    if shutil.which("git") is None:
        return None
    done = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
    return None if done.returncode else done.stdout


def install(sources: bytes, python: Path) -> None:
    venv.create(FOLDER, clear=True, symlinks=True)
    # It uses our own libraries, so that the two versions differ in nothing else.
    libraries = [path for path in sys.path if path.endswith("-packages")]
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(FOLDER)}))
    (packages / "libraries.pth").write_text("\n".join(libraries) + "\n")
    with tempfile.TemporaryDirectory() as scratch:
        with tarfile.open(fileobj=io.BytesIO(sources)) as files:
            files.extractall(scratch, filter="data")
        subprocess.run([python, "-P", "-m", "pip", "install", "-q", scratch], check=True)


if __name__ == "__main__":
    print(*release_python() or [])
