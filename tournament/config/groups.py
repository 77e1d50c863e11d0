"""Where a group's files are looked for: in the user's folders, and then in the package."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tournament.config.shipped import CONFIGS, GROUPS
from tournament.errors import InputError

SEARCH_PATH = "hydra.searchpath"  # The key under which `--config-dir` travels with the overrides.
_SUFFIXES = (".yaml", ".yml")


def group_of(key: str) -> str:
    """The folder that holds a key's options."""
    key = key.partition("@")[0].removeprefix("format.")
    return "bots" if key == "field" else key


@dataclass(frozen=True)
class SearchPath:
    """The user's folders of configs: that of the config file, and any from `--config-dir`."""

    folders: tuple[Path, ...]
    named: tuple[Path, ...]  # Those from `--config-dir`.

    @classmethod
    def of(cls, file: Path | None, config_dirs: Any) -> "SearchPath":
        listed = config_dirs if isinstance(config_dirs, list) else [config_dirs]
        named = tuple(Path(str(each)).expanduser() for each in listed if each is not None)
        for folder in named:
            if not os.path.isdir(folder):
                raise InputError(f"--config-dir must be a folder, and {folder} is not.")
        return cls((file.parent, *named) if file else named, named)

    def find(self, name: str) -> Path | None:
        """The file that a name such as `variant/omaha` stands for."""
        group, slash, option = name.partition("/")
        name = group_of(group) + slash + option
        is_shipped = slash and group_of(group) in GROUPS
        return _first((*self.folders, CONFIGS) if is_shipped else self.folders, name)

    def own(self, key: str, option: object) -> Path | None:
        """The user's file for `key=option`. Only `--config-dir` can hide a shipped one."""
        if isinstance(option, bool) or not isinstance(option, str | int) or not self.folders:
            return None
        name = f"{group_of(key)}/{option}"
        if name.lower().endswith(_SUFFIXES):
            return None  # It is a path.
        return _first(self.named if _first((CONFIGS,), name) else self.folders, name)

    def has_group(self, key: str) -> bool:
        group = group_of(key)
        return group in GROUPS or bool(self.folders and self.options(group))

    def options(self, key: str) -> list[str]:
        group = group_of(key)
        folders = [folder / group for folder in self.folders]
        if group in GROUPS:
            folders.append(CONFIGS / group)
        files = [file for folder in folders if os.path.isdir(folder) for file in folder.iterdir()]
        return sorted({f.stem for f in files if f.suffix in _SUFFIXES and f.name[0] != "."})


def _first(folders: tuple[Path, ...], name: str) -> Path | None:
    names = [name] if name.endswith(_SUFFIXES) else [name + suffix for suffix in _SUFFIXES]
    paths = (folder / each for folder in folders for each in names)
    return next(filter(os.path.isfile, paths), None)
