"""Compiled bots for tests."""

import shutil
import subprocess

import pytest
from support import write

from tournament.bots.commands import INCLUDE
from tournament.bots.compiled.loading import load_library
from tournament.bots.files.sources import gather

COMPILERS = {
    ".c": ["cc", "-shared", "-fPIC", f"-I{INCLUDE}"],
    ".cpp": ["c++", "-shared", "-fPIC", f"-I{INCLUDE}"],
    ".rs": ["env", f"POKER_INCLUDE={INCLUDE}", "rustc", "--edition=2021", "--crate-type=cdylib"],
}
HEADERS = "poker_bot.h", "math.h", "stdio.h", "stdlib.h", "string.h", "unistd.h"


def need(compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")


def build(source, *flags):
    """The library, beside its source."""
    need({".c": "cc", ".cpp": "c++", ".rs": "rustc"}[source.suffix])
    library = source.with_suffix(".so")
    subprocess.run([*COMPILERS[source.suffix], "-o", library, source, *flags], check=True)
    return library


def loaded(library, folder, **settings):
    sources = gather(library.parent, "", [library.name], {}, [], None)
    return load_library(sources, None, library.name, settings, folder)


def c_bot(path, act="", head="", flags=()):
    """A library whose poker_act runs `act`, and then calls."""
    lines = [*(f"#include <{name}>" for name in HEADERS), head]
    lines += ["PokerMove poker_act(void *self, const PokerView *view) {", act]
    return build(write(path, "\n".join([*lines, "return (PokerMove){POKER_CALL};}"])), *flags)
