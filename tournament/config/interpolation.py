"""`${...}` in the user's own files and on the command line, resolved by OmegaConf.

Only text that is marked as a `Template` is ever evaluated. So a saved config, an entrant's file, a
file's name and the result of an interpolation all stay text.
"""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from hydra.core.utils import setup_globals
from omegaconf import AnyNode, Container, DictConfig, OmegaConf
from omegaconf.errors import InterpolationKeyError, OmegaConfBaseException

from tournament.config.as_typed import Unquoted, value_of
from tournament.config.checks import MAX_DEPTH
from tournament.config.sizes import MAX_ENTRIES, Size, size_of
from tournament.errors import InputError, quoted

MAX_LENGTH = 100_000
MAX_IN_VALUE = 100
MAX_IN_CONFIG = 10_000
NAMED_KEYS = ("variant", "format", "cluster")  # `${variant}` is short for `${variant.name}`.
_RESOLVER = f"value_{secrets.token_hex(8)}"  # No text can hold this name by design or by chance.
_STAND_IN = re.compile(rf"\$\{{{_RESOLVER}:(\d+)\}}")

_shared_cache: ContextVar[DictConfig | None] = ContextVar("shared_cache", default=None)


class Template(str):
    """Text that the user wrote, in which `${...}` is to be resolved."""


class Unresolved(InputError):
    """A template cannot be resolved."""

    def __init__(self, template: Template, cause: str, lacks_key: bool = False) -> None:
        super().__init__(f"cannot resolve {quoted(str(template))}: {cause}.")
        self.template, self.lacks_key = template, lacks_key


def marked(given: Any) -> Any:
    """The value with templates marked. `???` is one, so that a later value may replace it."""
    if isinstance(given, str):
        return Template(given) if "${" in given or given == "???" else given
    if isinstance(given, list):
        return list(map(marked, given))
    if isinstance(given, dict):
        return {key: marked(item) for key, item in given.items()}
    return marked(given.value) if isinstance(given, Unquoted) and "${" in given.text else given


def templates_in(given: Any, depth: int = 0) -> Iterator[Template]:
    if isinstance(given, Template):
        yield given
    elif isinstance(given, list | dict) and depth <= 2 * MAX_DEPTH:
        for item in given.values() if isinstance(given, dict) else given:
            yield from templates_in(item, depth + 1)


def keys_named_in(template: Template) -> list[str]:
    return re.findall(r"\$\{\s*(?:oc\.select:)?\.*([\w-]+)", template)


@contextmanager
def at_one_time() -> Iterator[None]:
    """Within this, `${now:...}` is the same in every config, as it must be in a sweep."""
    token = _shared_cache.set(OmegaConf.create())
    try:
        yield
    finally:
        _shared_cache.reset(token)


class Resolver:
    """Resolves templates in one tree of values.

    OmegaConf's tree holds a call back to us for each text, so that each is resolved once, and what
    they come to is counted before it can multiply.
    """

    def __init__(self, tree: dict[str, Any]) -> None:
        self._leaves: list[Any] = []
        self._parents: dict[int, tuple[Any, ...]] = {}  # The keys that lead to each template.
        self._results: dict[int, Any] = {}
        self._open: list[Template] = []
        self._size, self._count = Size(), 0
        self._failure: Unresolved | None = None
        if not OmegaConf.has_resolver("now"):
            setup_globals()
        self._root = OmegaConf.create(self._stand_ins(tree, ()))
        if (cache := _shared_cache.get()) is not None:
            OmegaConf.copy_cache(cache, self._root)

    def _stand_ins(self, given: Any, path: tuple[Any, ...]) -> Any:
        if len(path) < MAX_DEPTH and isinstance(given, dict):
            keys = {key: key if isinstance(key, int) else str(key) for key in given}
            return {keys[k]: self._stand_ins(item, (*path, keys[k])) for k, item in given.items()}
        if len(path) < MAX_DEPTH and isinstance(given, list):
            return [self._stand_ins(item, (*path, index)) for index, item in enumerate(given)]
        if given is None or type(given) in (int, float, bool):
            return given
        if isinstance(given, Template):
            self._parents[id(given)] = path[:-1]
        self._leaves.append(given)
        return f"${{{_RESOLVER}:{len(self._leaves) - 1}}}"

    def resolve(self, template: Template) -> Any:
        """Raises Unresolved."""
        self._failure = None
        OmegaConf.register_new_resolver(_RESOLVER, lambda n: self._leaf(n), replace=True)
        try:
            return self._resolved(template)
        finally:
            OmegaConf.clear_resolver(_RESOLVER)
            if (cache := _shared_cache.get()) is not None:
                OmegaConf.copy_cache(self._root, cache)

    def _leaf(self, number: int) -> Any:
        value = self._leaves[number]
        value = self._resolved(value) if isinstance(value, Template) else value
        self._add(self._open[-1], value)
        return value

    def _add(self, template: Template, value: Any) -> None:
        self._size += size_of(value)
        if self._size.exceeds(MAX_ENTRIES):
            raise self._fail(template, f"the interpolations come to over {MAX_ENTRIES}")

    def _fail(self, template: Template, cause: str, lacks_key: bool = False) -> Unresolved:
        # OmegaConf wraps an error anew at each level, and the first one says most.
        self._failure = self._failure or Unresolved(template, cause, lacks_key)
        return self._failure

    def _resolved(self, template: Template) -> Any:
        if "${" not in template:
            return str(template)
        if id(template) not in self._results:
            self._check(template)
            self._open.append(template)
            try:
                self._results[id(template)] = self._evaluated(template)
            finally:
                self._open.pop()
            self._add(template, self._results[id(template)])
        return self._results[id(template)]

    def _check(self, template: Template) -> None:
        self._count += template.count("${")
        if any(template is each for each in self._open):
            raise self._fail(template, "it depends on itself")
        if len(self._open) >= MAX_DEPTH:
            raise self._fail(template, f"it is in a chain of over {MAX_DEPTH} interpolations")
        if len(template) > MAX_LENGTH or template.count("${") > MAX_IN_VALUE:
            most = f"{MAX_LENGTH:,} characters or {MAX_IN_VALUE} interpolations"
            raise self._fail(template, f"it has over {most}")
        if self._count > MAX_IN_CONFIG:
            raise self._fail(template, f"the config has over {MAX_IN_CONFIG:,} interpolations")

    def _evaluated(self, template: Template) -> Any:
        parent: Any = self._root
        for key in self._parents.get(id(template), ()):
            parent = parent[key]
        text = re.sub(rf"(?<!\\)\$\{{({'|'.join(NAMED_KEYS)})\}}", r"${\1.name}", template)
        try:
            value = AnyNode(text, parent=parent)._dereference_node()
            if isinstance(value, Container):
                return OmegaConf.to_container(value, resolve=True)
            if not isinstance(result := value._value(), str):
                return result
            # OmegaConf writes a list or a mapping into a text without resolving its items.
            return _STAND_IN.sub(lambda found: str(self._leaf(int(found[1]))), result)
        except RecursionError:
            raise self._fail(template, "it is nested too deep") from None
        except OmegaConfBaseException as error:
            cause = str(error).splitlines()[0].rpartition("interpolation: ")[2].strip('".')
            hint = r". For the text itself, write \${"
            raise self._fail(template, cause + hint, type(error) is InterpolationKeyError) from None


def as_tree(keys: dict[str, Any]) -> dict[str, Any]:
    """A layer's keys as nested mappings, for templates to refer to."""
    tree: dict[str, Any] = {}
    for key in sorted(keys, key=lambda key: "." in key):
        value = keys[key]
        if key in NAMED_KEYS and isinstance(value, str | list):
            value = {"name": value}
        for part in reversed(key.split(".")):
            value = {part: value}
        tree = deep_merged(tree, value)
    return tree


def deep_merged(earlier: Any, later: Any) -> Any:
    """As OmegaConf merges: mappings key by key, and anything else by taking the later."""
    if isinstance(earlier, dict) and isinstance(items := value_of(later), dict):
        return earlier | {key: deep_merged(earlier.get(key), item) for key, item in items.items()}
    return later
