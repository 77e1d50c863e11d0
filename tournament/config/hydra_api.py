"""Hydra's part in plain runs: composing the shipped groups, and its override grammar."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from itertools import accumulate, islice
from typing import Any

from hydra import compose, initialize_config_module, version
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob as Glob
from hydra.core.override_parser.types import RangeSweep, Transformer
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from tournament.config.checks import MAX_DEPTH
from tournament.config.schema import SECTIONS, RunConfig
from tournament.errors import InputError, quoted

MAX_SWEEP = 1000

_schema = OmegaConf.structured(RunConfig)
for _node in (_schema, *(_schema[name] for name in SECTIONS)):
    OmegaConf.set_readonly(_node, None)  # Hydra could merge nothing into a frozen class.
ConfigStore.instance().store(name="poker_tournament_schema", node=_schema)


@contextmanager
def our_version() -> Iterator[None]:
    """Hydra's behaviour follows a global version, which a user's app may have set otherwise."""
    base = version.VersionBase.instance()
    theirs = base.version_base
    version.setbase("1.3")
    try:
        yield
    finally:
        base.version_base = theirs


@cache
def _compose(overrides: tuple[str, ...]) -> RunConfig:
    # We may be called from inside a program that has a Hydra of its own.
    theirs = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with our_version(), initialize_config_module("tournament.configs", version_base="1.3"):
            config = OmegaConf.to_object(compose("config", list(overrides)))
    finally:
        GlobalHydra.instance().hydra = theirs
    assert isinstance(config, RunConfig)
    return config


def compose_groups(**choices: str) -> RunConfig:
    """The defaults, with one shipped file chosen for each group named."""
    return deepcopy(_compose(tuple(f"{group}={name}" for group, name in sorted(choices.items()))))


def resolved(value: Any, depth: int = 0) -> Any:
    """A value from Python, with plain data for each OmegaConf node in it.

    A node's interpolations are resolved in the tree that it belongs to. Raises InputError.
    """
    if OmegaConf.is_config(value):
        try:
            return OmegaConf.to_container(
                value, resolve=True, throw_on_missing=True, enum_to_str=True
            )
        except OmegaConfBaseException as error:
            cause = str(error).splitlines()[0].rstrip(".")
            raise InputError(f"cannot resolve {error.full_key or 'the config'}: {cause}.") from None
    if isinstance(value, dict) and depth < MAX_DEPTH:
        return {key: resolved(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple) and depth < MAX_DEPTH:
        return [resolved(item, depth + 1) for item in value]
    return value


def is_sweep_call(source: object) -> bool:
    """Whether it is a call of one of Hydra's functions that give several values."""
    calls = r"\s*(choice|range|glob|sort|shuffle|interval|tag|int|float|str|bool)\(.*\)\s*"
    return isinstance(source, str) and bool(re.fullmatch(calls, source, re.DOTALL))


def parse_values(
    key: str, source: str, options: Callable[[Glob], list[str]] | None = None
) -> list[Any]:
    """What an override's right side stands for: one value, or the several of a sweep.

    `options` gives the names that a `glob()` chooses.
    """
    if len(source) > 100_000 or _nesting(source) > MAX_DEPTH:
        raise InputError(f"{key} is over 100,000 characters, or nested over {MAX_DEPTH} deep.")
    try:
        override = OverridesParser.create().parse_override(f"key={source}")
        if isinstance(pattern := override.value(), Glob):
            words: list[Any] = options(pattern) if options else []
        elif override.is_sweep_override():
            if isinstance(pattern, RangeSweep) and _is_too_long(pattern):
                pattern.shuffle = False  # Hydra would first list it whole.
            words = list(islice(override.sweep_iterator(Transformer.str), MAX_SWEEP + 1))
        else:
            return [override.value()]
    except (HydraException, ValueError):
        if _is_path_or_word(source):
            return [source]
        raise unreadable(key, source) from None
    if isinstance(pattern, Glob) and not words:
        raise InputError(f"{key}={source} matches no name of a group, nor file of a grid.")
    if not 0 < len(words) <= MAX_SWEEP:
        raise InputError(f"a sweep must have 1 to {MAX_SWEEP:,} values, and {key} does not.")
    return words if isinstance(pattern, Glob) else [parse_values(key, str(w))[0] for w in words]


def _is_too_long(values: RangeSweep) -> bool:
    return len(list(islice(values.range(), MAX_SWEEP + 1))) > MAX_SWEEP


def unreadable(key: str, source: str) -> InputError:
    return InputError(
        f"cannot read the value of {key}: {quoted(source)}. If it is text, it needs quotes "
        f"of its own: \"{key}='...'\"."
    )


def _is_path_or_word(source: str) -> bool:
    """Whether it is text that the grammar only has no letters for, such as ~/café."""
    if source.lstrip().startswith(("[", "{", "'", '"')) or is_sweep_call(source.rstrip(",")):
        return False
    if os.path.exists(os.path.expanduser(source)):
        return True
    if "," in source or re.match(r"\s*(choice|range|glob|interval)\(", source):
        return False
    is_path = re.search(r"[/\\]|^~|\.[A-Za-z]\w*$", source)
    return bool(is_path) or not re.search(r"""[][{}()='"]""", source)


def _nesting(source: str) -> int:
    steps = (1 if bracket in "[{(" else -1 for bracket in source if bracket in "[{()}]")
    return max(accumulate(steps, initial=0))
