"""Which files a `defaults:` list stands for, in which order and under which keys. Hydra says.

Hydra is shown only each file's list and `# @package` line. The values stay with us, since they
must keep their spelling, and their paths belong to the file that names them.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra._internal.config_repository import ConfigRepository
from hydra._internal.defaults_list import OverrideMetadata, Overrides, _create_defaults_list
from hydra.core.default_element import ResultDefault
from hydra.core.object_type import ObjectType
from hydra.errors import HydraException
from hydra.plugins.config_source import ConfigResult
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from tournament.config.as_typed import text_of, value_of
from tournament.config.groups import SearchPath, group_of
from tournament.config.hydra_api import our_version
from tournament.config.shipped import FORMAT_GROUPS, naming
from tournament.config.sizes import MAX_SAVED, Size, size_of
from tournament.config.yaml_file import decode
from tournament.errors import InputError

MAX_FILES = 1000
_ROOT, _FILE = "_root_", "_file_"
_PACKAGE_LINE = re.compile(r"\A(?:[ \t]*(?:#[^\r\n]*)?\r?\n)*?[ \t]*#[ \t]*@package[ \t]+(\S+)")
_USUAL_PACKAGES = {"limit": "_global_", "experiment": "_global_", "..": "_global_"} | {
    group: f"format.{group}" for group in FORMAT_GROUPS
}

Reader = Callable[[Path], dict[str, Any]]


@dataclass(frozen=True)
class Included:
    """One file of a composed config."""

    file: Path
    package: str  # The key that its content goes under, or "" for the top.
    group: str
    option: str  # Its name in the group, or that of the group's file which builds on it.


class _Repository(ConfigRepository):
    """Gives Hydra the defaults lists of files that we read."""

    def __init__(self, file: Path | None, search: SearchPath, read: Reader) -> None:
        self.sources = []
        self.root: list[Any] = []
        self._file, self._search, self._read = file, search, read
        self._loads, self._size = 0, Size()
        self._loaded: dict[str, tuple[ConfigResult, Size]] = {}

    def begin(self, root: list[Any]) -> None:
        self.root, self._loads, self._size = root, 0, Size()

    def find(self, name: str) -> Path | None:
        return self._file if name == _FILE else self._search.find(name)

    def config_exists(self, config_path: str) -> bool:
        return config_path == _ROOT or self.find(config_path) is not None

    def get_group_options(
        self, group_name: str, results_filter: ObjectType | None = ObjectType.CONFIG
    ) -> list[str]:
        return self._search.options(group_name)

    def load_config(self, config_path: str) -> ConfigResult | None:
        if config_path == _ROOT:
            return self._result(config_path, self.root, None)
        if (file := self.find(config_path)) is None:
            return None
        if config_path not in self._loaded:
            self._loaded[config_path] = self._load(config_path, file), size_of(self._read(file))
        result, size = self._loaded[config_path]
        self._loads += 1
        self._size += size
        # Hydra asks for each file twice.
        if self._loads > 2 * MAX_FILES or self._size.exceeds(MAX_SAVED + MAX_SAVED):
            raise _too_many()
        return result

    def _load(self, config_path: str, file: Path) -> ConfigResult:
        content = self._read(file)
        header = _PACKAGE_LINE.match(decode(file.read_bytes())[:4096])
        usual = _USUAL_PACKAGES.get(config_path.partition("/")[0])
        package = "_global_" if "defaulted" in content else header[1] if header else usual
        listed = _as_text(content.get("defaults") or [])
        with naming(file):
            if not isinstance(listed, list):
                raise InputError("defaults must be a list, as in `defaults: [base, _self_]`.")
            return self._result(config_path, listed, package)

    def _result(self, name: str, listed: list[Any], package: str | None) -> ConfigResult:
        defaults = self._create_defaults_list(name, OmegaConf.create(listed))
        return ConfigResult("tournament", name, OmegaConf.create(), {"package": package}, defaults)


def _too_many() -> InputError:
    return InputError(
        f"its defaults include one another in a circle, or come to over {MAX_FILES:,} files, "
        f"or {MAX_SAVED}, with each use counted."
    )


def _as_text(given: Any) -> Any:
    value = value_of(given)
    if isinstance(value, dict):
        return {str(key): _as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_as_text, value))
    return None if value is None else str(text_of(given))


def _expand(
    repository: _Repository, root: list[Any], choices: Mapping[str, Any], is_final: bool = False
) -> tuple[list[ResultDefault], Overrides]:
    overrides = Overrides(repository, [])
    for key, choice in choices.items():
        overrides.override_choices[key] = choice
        overrides.override_metadata[key] = OverrideMetadata(external_override=True, used=True)
    repository.begin(root)
    found = _create_defaults_list(repository, _ROOT, overrides, False, not is_final)[0]
    return found, overrides


def _ordered(
    repository: _Repository, root: list[Any], choices: dict[str, Any], added: Mapping[str, Any]
) -> tuple[list[ResultDefault], set[str]]:
    known = _expand(repository, root, choices)[1].known_choices
    root = root + [{key: choice} for key, choice in added.items() if key not in known]
    # Our groups need no line in a list before `override` can choose from them.
    notes = _expand(repository, root, choices)[1].override_metadata
    root = [{key: None} for key, note in notes.items() if not note.used] + root
    found, overrides = _expand(repository, root, choices, is_final=True)
    overrides.ensure_overrides_used()
    return found, choices.keys() & overrides.known_choices.keys()


def included_files(
    file: Path | None,
    search: SearchPath,
    read: Reader,
    choices: Mapping[str, Any],
    added: Mapping[str, Any],
) -> tuple[list[Included], set[str]]:
    """The files in the order of merging, and which of the `choices` replaced one in a list.

    The choices in `added` come after `file` unless a list has their group. Raises InputError.
    """
    repository = _Repository(file, search, read)
    try:
        with our_version():
            found, used = _ordered(repository, [_FILE] if file else [], dict(choices), added)
    except InputError:
        raise
    except RecursionError:
        raise _too_many() from None
    except (HydraException, OmegaConfBaseException, ValueError) as error:
        words = str(error).partition("Config search path:")[0]
        words = re.sub(rf"In '?({_FILE}|{_ROOT})'?: ", "", words).replace("\n\t", ", ")
        words = " ".join(words.replace(":,", ":").replace("'\n\n", "'. ").split())
        raise InputError(f"in defaults: {words.rstrip('.')}.") from None
    files: list[Included] = []
    for each in found:
        if path := repository.find(name := each.config_path or ""):
            group = name.rpartition("/")[0]
            files.append(Included(path, each.package or "", group_of(group), _option(each, found)))
    return files, used


def _option(start: ResultDefault, found: list[ResultDefault]) -> str:
    """The name of the outermost file of this one's group that includes it."""
    group, at = (
        (start.config_path or "").rpartition("/")[0],
        next(i for i, e in enumerate(found) if e is start),
    )
    each = start
    while group and (each.parent or "").startswith(f"{group}/"):
        if len({e.config_path for e in found if e.parent == each.parent}) > 1:
            break  # It lists several, each of which keeps its own name.
        # A file usually comes after those that it includes.
        each = next(e for e in found[at:] + found[:at] if e.config_path == each.parent)
    return Path(each.config_path or "").name.removesuffix(".yaml").removesuffix(".yml")
