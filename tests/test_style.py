"""Two habits of the pipeline's code that no linter of ours holds."""

import ast

import pytest
from support import ROOT

_FLAG_PREFIXES = ("is_", "has_", "can_", "must_", "needs_")


@pytest.fixture(scope="module")
def all_nodes():
    """Each node of the pipeline's syntax trees, with its file."""
    return [
        (path.relative_to(ROOT).as_posix(), node)
        for path in sorted((ROOT / "tournament").rglob("*.py"))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    ]


def is_sequence(node):
    """Whether it is plainly a list, a tuple or a string."""
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str | bytes)
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) in ("list", "tuple", "str", "sorted")
    if isinstance(node, ast.Name):
        return node.id.endswith("_KEYS")
    return isinstance(node, ast.List | ast.Tuple | ast.JoinedStr | ast.ListComp)


def is_boolean(node):
    """Whether it is plainly true or false, by its form or its name."""
    if isinstance(node, ast.Call):
        name = ast.unparse(node.func)
        return name in ("bool", "any", "all", "isinstance") or is_boolean(node.func)
    if isinstance(node, ast.Name | ast.Attribute):
        return ast.unparse(node).rpartition(".")[2].lstrip("_").startswith(_FLAG_PREFIXES)
    if isinstance(node, ast.BoolOp):
        return is_boolean(node.values[-1])
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not)
    return isinstance(node, ast.Compare)


def stands_for_an_if(node):
    """An array may be multiplied by flags, so only a product that plainly has no array counts."""
    if isinstance(node, ast.Subscript):
        return isinstance(node.value, ast.List | ast.Tuple) and is_boolean(node.slice)
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)):
        return False
    return any(
        ast.unparse(factor).startswith(("bool(", "not "))
        or (is_boolean(factor) and is_sequence(other))
        for factor, other in [(node.left, node.right), (node.right, node.left)]
    )


def test_every_class_says_what_it_is(all_nodes):
    silent = [
        f"{file}: {node.name}"
        for file, node in all_nodes
        if isinstance(node, ast.ClassDef) and not ast.get_docstring(node)
    ]
    assert silent == []


def test_no_list_or_string_is_multiplied_by_a_boolean(all_nodes):
    found = [f"{file}:{node.lineno}" for file, node in all_nodes if stands_for_an_if(node)]
    assert found == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("'s' * (count != 1)", True),
        ("[warning] * bool(revised)", True),
        ("names * (not hidden)", True),
        ("game.is_mixed * list(names)", True),
        ("('low', 'high')[rank > 5]", True),
        ("[stack] * seats", False),
        ("hands * (rates > 0)", False),
    ],
)
def test_such_a_product_is_found(source, expected):
    assert stands_for_an_if(ast.parse(source, mode="eval").body) == expected
