"""An action's note is text that changes nothing about the action."""

import copy
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tournament import Action

MAKERS = {
    "fold": (),
    "call": (),
    "raise_to": (6,),
    "give_up": (["2c", "7d"],),
    "arrange": ("2c 3c 4c", "2d 3d 4d 5d 7d", "9s Ts Js Qs Ks"),
    "swap": ("wild",),
}


@pytest.mark.parametrize("kind", MAKERS)
def test_every_action_takes_a_note_that_is_no_part_of_its_equality(kind):
    make, arguments = getattr(Action, kind), MAKERS[kind]
    noted, plain = make(*arguments, note="why"), make(*arguments)
    assert (noted.note, plain.note, noted.with_note(None).note) == ("why", None, None)
    assert (noted, hash(noted), repr(noted)) == (plain, hash(plain), repr(plain))
    for again in (pickle.loads(pickle.dumps(noted)), copy.deepcopy(noted)):
        assert (again, again.note) == (plain, "why")


def test_a_long_note_is_cut_and_one_that_is_not_text_is_written_out():
    assert Action.call(note="a" * 4000).note == "a" * 4000
    assert Action.call(note="a" * 4001).note == "a" * 3997 + "..."
    assert [Action.call(note=note).note for note in (0.5, 0, "")] == ["0.5", "0", None]
    assert Action.call(note="half \ud83d").note == "half \\ud83d"


@given(st.text(min_size=1))
def test_any_text_is_kept_as_it_is(text):
    assert Action.fold(note=text).note == text
