"""A pattern in a grid enters a bot for each file."""

import shutil

import pytest
from support import by_bot, write, write_bot

from tournament import InputError, run
from tournament.bots.grid_files import files_by_name


@pytest.fixture
def net(tmp_path):
    """A bot that folds or calls, as its file of weights says."""
    for step, word in [(9, "fold"), (10, "call"), (100, "call")]:
        write(tmp_path / f"mine/ckpt/step_{step}.pt", word)
    act = "return Action.fold() if self.folds and obs.to_call else Action.call()"
    init = "def __init__(self, weights, k=0): self.folds = open(weights).read() == 'fold'"
    return write_bot(tmp_path / "mine/net.py", act, members=init)


def test_the_bots_are_named_briefly_in_natural_order_and_saved_resolved(play, net, tmp_path):
    words = [f"bots=[{net}]", "bots.net.grid.weights=ckpt/*.pt", "format=gauntlet", "field=raiser"]
    first = play(*words, hands=2, luck=False)
    assert first.manifest["bots"][:3] == ["net(step_9)", "net(step_10)", "net(step_100)"]
    assert by_bot(first, "chips")["net(step_9)"] == -3  # It gives up both blinds.
    assert by_bot(first, "chips")["net(step_10)"] != -3
    files = {f"step_{n}": f"ckpt/step_{n}.pt" for n in (9, 10, 100)}
    assert first.config["bots"]["net"]["grid"] == {"weights": files}
    shutil.rmtree(net.parent)
    again = run(first.path / "config.yaml", out=tmp_path / "again")
    assert (again.digest, again.manifest["bots"]) == (first.digest, first.manifest["bots"])


def test_a_list_keeps_its_long_names_and_a_mapping_gives_its_own(play, net):
    grid = {"weights": ["ckpt/step_9.pt"], "k": {"low": 1, "high": 2}}
    assert play(bots={"net": {"file": net, "grid": grid}}, hands=2).manifest["bots"] == [
        "net(weights=ckpt/step_9.pt,low)",
        "net(weights=ckpt/step_9.pt,high)",
    ]


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("*/best.pt", ["a2", "a10"]),
        ("a*/*.pt", ["a2/best", "a10/best"]),
        ("a2/best.*", ["best.json", "best.pt"]),
        ("a?", ["a2"]),
    ],
)
def test_a_name_is_what_the_pattern_leaves_open(tmp_path, pattern, names):
    for name in ("a10/best.pt", "a2/best.pt", "a2/best.json"):
        write(tmp_path / name, "")
    assert list(files_by_name("key", pattern, tmp_path, [])) == names


def test_files_outside_the_bots_folder_get_their_whole_paths(tmp_path):
    file = write(tmp_path / "ckpt/1.pt", "")
    assert files_by_name("key", "ckpt/*.pt", tmp_path / "bot", [tmp_path]) == {"1": str(file)}
    with pytest.raises(InputError, match=r"key: no file matches 'ckpt/\*.npz' in .*bot or "):
        files_by_name("key", "ckpt/*.npz", tmp_path / "bot", [tmp_path])
