"""Compiles the engine. Everything else about the package is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

IS_CHECKED = bool(os.environ.get("ENGINE_CHECKED"))
if IS_CHECKED:
    # Cython checks no C array, so the compiler does: a bad index, shift or overflow stops the
    # process. `make test` runs the engine's tests against this build too.
    FLAGS = [
        "-O1",
        "-g0",
        "-fno-wrapv",
        "-fsanitize=undefined",
        "-fsanitize-undefined-trap-on-error",
    ]
    FLAGS += ["-fno-sanitize=shift-base"]
    HOT_FLAGS = FLAGS
else:
    # No -march=native: one build must run on every machine of a cluster. Our loops are too short
    # to gain from vectors, and the checked build shows that no signed number wraps round.
    FLAGS = ["-O3", "-g0", "-fno-tree-vectorize", "-fno-wrapv"]
    FLAGS += ["-ffp-contract=off"]  # Arm would otherwise round a solve's sums differently.
    # The loops over decisions and samples are each worth having in one piece, however large.
    INLINING = (
        "max-inline-insns-single=1500",
        "large-function-growth=1000",
        "inline-unit-growth=500",
    )
    HOT_FLAGS = [*FLAGS, "-ftracer", *(f"--param={limit}" for limit in INLINING)]


def flags_for(path: Path) -> list[str]:
    if IS_CHECKED and path.parts[1] in ("bindings", "solve", "runners"):
        return [*FLAGS, "-O0"]  # These are large, and their tests take less time than -O1 would.
    is_hot = path.stem in ("table", "lines", "equity", "scoring", "compiled_player")
    return HOT_FLAGS if is_hot else FLAGS


JOBS = os.cpu_count() or 1
EXTENSIONS = [
    Extension(
        ".".join(path.with_suffix("").parts),
        [path.as_posix()],
        extra_compile_args=flags_for(path),
    )
    for path in sorted(Path("engine_ext").rglob("*.pyx"))
]

if __name__ == "__main__":
    setup(
        ext_modules=cythonize(
            EXTENSIONS,
            build_dir="build",
            nthreads=JOBS,
            compiler_directives={"language_level": 3, "cdivision": True},
        ),
        options={"build_ext": {"parallel": JOBS}},
    )
