"""The Gymnasium vector environment."""

import copy
import pickle
import runpy
from collections import Counter

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers
from support import BETTING_GAMES, ROOT, write

from engine_ext.bindings.batch import answers_of, batch_of
from engine_ext.bindings.hand import Hand
from engine_ext.bindings.layout import FIELDS, layout_for
from engine_ext.bindings.rng import Rng
from tournament import BatchBot, Bot, IllegalAction, InputError, load_bot, make_vector_env
from tournament.games.stakes import table_for
from tournament.records.stream_keys import stream_key
from tournament.training import vector_env

MODES = [mode.value for mode in AutoresetMode]
DEAL_STEP = 0xD1342543DE82EF95  # Adding it to a key moves its deals on by one.


class Mixer(BatchBot):
    """It makes every kind of move, and calls the most."""

    randoms = 2

    def act(self, batch):
        weights = (batch.legal * [2, 12, 2, 1, 1, 0.3]).cumsum(axis=1)
        return (weights < batch.random[:, 1:] * weights[:, -1:]).sum(axis=1)


class Fixed(BatchBot):
    def __init__(self, action):
        self.action, self.batches = action, []

    def act(self, batch):
        self.batches.append(batch)
        return np.where(batch.legal[:, self.action], self.action, self.CALL)


def started(*args, seed=1, **keys):
    env = make_vector_env(*args, **{"tables": 16, "randoms": 2} | keys)
    env.reset(seed=seed)
    return env


def step(env, bot):
    stepped = env.step(bot.act(env.unwrapped.batch()))
    if env.metadata["autoreset_mode"] is AutoresetMode.DISABLED:
        env.reset(options={"reset_mask": stepped[2]})
    return stepped


def by_hand(env, bot, hands, key="payouts"):
    """What each table's first hands paid: to each seat, or with no `key`, as the reward."""
    paid = [[] for _ in range(env.num_envs)]
    while min(map(len, paid)) < hands:
        _, rewards, ended, _, infos = step(env, bot)
        assert not rewards[~ended].any()
        for index in ended.nonzero()[0]:
            paid[index].append((infos[key] if key else rewards)[index].tolist())
    return [each[:hands] for each in paid]


@pytest.mark.parametrize("game", [*BETTING_GAMES, "kuhn"])
def test_self_play_is_what_single_hands_give(game):
    keys = {} if game == "kuhn" else {"stack": [60, 200, 31], "limit": "pot"}
    table, bot = table_for({"variant": game, **keys}), Mixer()
    layout = layout_for(len(table.stacks), [table.game.variant], 2)
    env = started(game, tables=2, opponents="self", **keys)
    for deal in range(3):
        rows, infos = env.reset()
        deck, luck = ((k + (deal + 1) * DEAL_STEP) % 2**64 for k in vector_env._table_keys(1, 2)[1])
        hand = Hand(table.game, table.stacks, env.batch().button[1], (deck, luck), {})
        ended = [False, False]
        while True:
            while hand.decision not in (None, "bet", "open"):
                hand.apply(hand.view().default_action())
            assert ended[1] == hand.is_over
            if hand.is_over:
                break
            batch, single = env.batch(), batch_of([(hand.view(), Rng(0))], layout)
            for name in FIELDS.keys() - {"random"}:
                assert np.array_equal(getattr(batch, name)[1], getattr(single, name)[0]), name
            assert np.array_equal(rows, batch.features)
            assert np.array_equal(infos["action_mask"], batch.legal)
            assert np.array_equal(env.action_masks(), batch.legal)
            assert rows in env.observation_space
            seat, actions = infos["seat"][1], bot.act(batch)
            assert seat == hand.actor
            hand.apply(answers_of(single, lambda _: actions[1:])[0])  # noqa: B023
            rows, rewards, ended, _, infos = env.step(actions)
            assert not infos["illegal_action"].any()
        payouts = [chips / table.game.stakes.small_bet for chips in hand.payouts]
        assert (infos["payouts"][1].tolist(), rewards[1]) == (payouts, payouts[seat])


LOGGING_BOT = """
    import zlib
    import numpy as np
    from tournament import BatchBot
    NAMES = "seat", "button", "features", "history", "hole", "random"
    def digest(batch, row):
        return zlib.crc32(b"".join(getattr(batch, name)[row].tobytes() for name in NAMES))
    class Mine(BatchBot):
        def act(self, batch):
            print(*(digest(batch, row) for row in range(len(batch))))
            return np.where(batch.legal[:, 3] & (batch.random[:, 0] < 0.2), 3, 1)
"""


@pytest.mark.parametrize(
    ("game", "rival"),
    [("holdem", "loose"), ("deuce_triple", "random"), ("stud7", "equity"), ("holdem", "solver")],
)
@pytest.mark.mostly_slow(2)
def test_the_deals_of_a_run_give_its_batches_and_results(play, tmp_path, monkeypatch, game, rival):
    path = write(tmp_path / "mine.py", LOGGING_BOT)
    run = play(variant=game, bots=[path, rival], hands=120, record="all")
    logged = set((run.path / "logs/mine.log").read_text().split())
    won = {(hand // 2, seat): chips for hand, seat, chips in results_of(run, "mine")}
    keys = stream_key(1, "deck"), stream_key(1, "bots")
    monkeypatch.setattr(vector_env, "_table_keys", lambda *_: [keys])
    mine = runpy.run_path(path)
    env, deal, compared = started(game, tables=1, opponents=rival, randoms=1), 0, 0
    while deal < 60:
        batch = env.batch()
        is_as_run = batch.button[0] == (deal + 1) % 2  # The environment draws its button.
        if is_as_run and batch.decision[0]:
            assert str(mine["digest"](batch, 0)) in logged
        _, rewards, ended, _, _ = env.step(mine["Mine"]().act(batch))
        if ended[0]:
            if is_as_run:
                assert rewards[0] * batch.small_bet[0] == won[deal, batch.seat[0]]
                compared += 1
            deal += 1
            env.reset()
    assert compared > 15


def results_of(run, bot):
    seats = run.hands.collect().select("hand", "bots", "payouts").iter_rows()
    return [(hand, bots.index(bot), payouts[bots.index(bot)]) for hand, bots, payouts in seats]


@pytest.mark.parametrize("game", ["holdem", "razz", "badugi"])
@pytest.mark.parametrize("mode", MODES)
def test_a_batched_opponent_plays_as_it_would_for_the_learner(game, mode):
    alone = started(game, seats=3, opponents="self")
    opposed = started(game, seats=3, opponents=[Mixer()], autoreset_mode=mode)
    assert by_hand(opposed, Mixer(), 3) == by_hand(alone, Mixer(), 3)


def test_an_opponent_may_state_a_policy_and_make_the_other_choices():
    class Stating(BatchBot):
        def policy(self, batch):
            opens = (batch.round == 0) & (batch.to_call == 1)
            return np.where(opens[:, None], [0.25, 0.75, 0, 0, 0, 0], [0, 1, 0, 0, 0, 0])

        def choose(self, batch):
            return np.full(len(batch), 0b10111)

    env = started("draw5", tables=2000, opponents=Stating(), blinds=[1, 2], ante=0)
    assert (env.batch().decision == 0).mean() == pytest.approx(0.5 * 0.25, abs=0.025)
    rows = step(env, Fixed(BatchBot.CALL))[0][env.batch().decision == 1]
    assert set(rows[:, -15:][:, 2::3].sum(axis=1)) == {4}  # The cards that the opponent threw.


@pytest.mark.parametrize("mode", MODES)
def test_a_hand_that_ends_before_the_learner_acts_is_an_episode_too(mode):
    env = started(tables=200, opponents="folder", autoreset_mode=mode)
    walks = env.batch().decision == 0
    assert env.action_masks()[walks].tolist() == [[0, 1, 0, 0, 0, 0]] * walks.sum()
    rewards = Counter(np.ravel(by_hand(env, Fixed(BatchBot.POT), 10, key=None)))
    # The big blind is given the small one, and the button takes the big one.
    assert rewards.keys() == {0.5, 1}
    assert rewards[0.5] == pytest.approx(1000, abs=80)


@pytest.mark.parametrize(("bots", "seats"), [(2, 3), (4, 3), (2, 5)])
def test_seats_the_button_and_the_opponents_are_drawn_evenly(bots, seats):
    callers = [Fixed(BatchBot.CALL) for _ in range(bots)]
    env = started(tables=3000, seats=seats, opponents=callers)
    first = env.batch()
    places = Counter(zip(first.seat, first.button, strict=True))
    assert list(places.values()) == pytest.approx([3000 / seats**2] * seats**2, rel=0.3)
    while (env.batch().round < 2).any():
        step(env, Fixed(BatchBot.CALL))
    on_flop = [sum((batch.round == 1).sum() for batch in bot.batches) for bot in callers]
    share = 3000 * (seats - 1) / bots
    assert on_flop == pytest.approx([share] * bots, rel=0.06 if bots >= seats else 0)


def test_an_illegal_action_checks_or_folds_and_is_reported():
    env = started(tables=5, opponents="self")
    actions, totals = np.array([1, 2, 2, 6, -1]), np.array([0, 9, 3, 0, 0])
    _, rewards, _, _, infos = env.step((actions, totals))
    assert infos["illegal_action"].tolist() == [False, False, True, True, True]
    assert rewards.tolist() == [0, 0, -0.5, -0.5, -0.5]
    assert env.batch().to_call[1] == 7
    _, _, ended, _, infos = env.step(np.zeros(5, int))  # Only the first has nothing to call.
    assert infos["illegal_action"].tolist() == [True, False, False, False, False]
    assert ended.tolist() == [False, True, False, False, False]
    for wrong in np.zeros(4, int), np.zeros(5), None:
        with pytest.raises(IllegalAction, match=r"whole numbers of shape \(5,\)"):
            env.step(wrong)
    assert env.batch().round[0] == 1


def test_a_tuple_of_two_numbers_is_an_action_for_each_of_two_tables():
    _, rewards, *_ = started(tables=2, opponents="self").step((BatchBot.CALL, BatchBot.FOLD))
    assert rewards.tolist() == [0, -0.5]


def test_an_opponents_fault_is_raised_and_needs_a_reset():
    class Failing(BatchBot):
        action = 1

        def act(self, batch):
            return np.full(len(batch), self.action)

    env = started(opponents=["tight", bot := Failing()])
    bot.action = 9
    with pytest.raises(IllegalAction, match=r"opponents\[1\] gave an illegal action"):
        by_hand(env, Mixer(), 3)
    with pytest.raises(ResetNeeded):
        env.step(np.ones(16, int))
    bot.action = 1
    env.reset(seed=1)
    assert by_hand(env, Mixer(), 2) == by_hand(started(opponents=["tight", bot]), Mixer(), 2)


def test_an_opponent_cannot_reset_the_tables_that_it_is_asked_about():
    class Resetting(BatchBot):
        def act(self, batch):
            env.reset()

    env = make_vector_env(tables=50, opponents=Resetting())
    with pytest.raises(RuntimeError, match="middle of a step"):
        env.reset(seed=1)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("game", ["holdem", "baseball", "deuce_triple"])
def test_a_pickle_goes_on_alike_from_the_middle_of_a_hand(game, mode):
    opponents = ["random", load_bot("equity", samples=5), Mixer(), "self"]
    env = started(game, seats=4, opponents=opponents, autoreset_mode=mode)
    for _ in range(3):
        step(env, Mixer())
    others = pickle.loads(pickle.dumps(env)), copy.deepcopy(env)
    expected = by_hand(env, Mixer(), 2)
    for other in others:
        assert by_hand(other, Mixer(), 2) == expected
        assert np.array_equal(other.batch().features, env.batch().features)
        assert other.observation_space == env.observation_space


def test_a_pickle_from_before_the_first_reset_plays_alike():
    env = make_vector_env(tables=16, randoms=2)
    other = pickle.loads(pickle.dumps(env))
    assert np.array_equal(other.reset()[0], env.reset()[0])
    assert by_hand(other, Mixer(), 2) == by_hand(env, Mixer(), 2)


def test_what_a_caller_keeps_stays_as_it_was_and_may_be_written_to():
    env, twin = (started("stud7", autoreset_mode="SameStep") for _ in range(2))
    kept, unread = step(env, Mixer()), env.batch()
    step(twin, Mixer())
    expected, arrays = copy.deepcopy(kept), {name: getattr(twin.batch(), name) for name in FIELDS}
    for _ in range(10):
        rows, _, ended, _, infos = step(env, Mixer())
        assert np.array_equal(rows, step(twin, Mixer())[0])
        rows[:], ended[:], infos["action_mask"][:] = 0, True, 0
        assert np.array_equal(env.action_masks(), twin.action_masks())
    del env
    np.testing.assert_equal(kept[:4], expected[:4])
    np.testing.assert_equal(kept[4]["action_mask"], expected[4]["action_mask"])
    np.testing.assert_equal({name: getattr(unread, name) for name in FIELDS}, arrays)


def test_seeds():
    def holes(seed, tables=50):
        return [tuple(row) for row in started("omaha", tables=tables, seed=seed).batch().hole]

    assert holes(1)[:5] == holes(1, tables=5)
    assert len({*holes(1), *holes(2), *holes(None), *holes(None)}) == 200
    listed = holes([7, 1, 7, None], tables=4)
    assert listed[0] == listed[2] != listed[1] == holes(1)[0]
    assert started(seed=5).np_random_seed == 5


def test_a_reset_mask_deals_again_only_where_it_says():
    env = started("omaha", opponents="caller", autoreset_mode="Disabled")
    before, mask = step(env, Fixed(BatchBot.CALL))[0], np.arange(16) < 5
    rows, infos = env.reset(options={"reset_mask": mask})
    assert np.array_equal((rows != before).any(axis=1), mask)
    assert np.array_equal(infos["_action_mask"], mask)
    assert env.step(np.full(16, BatchBot.ALL_IN))[0].shape == rows.shape
    with pytest.raises(ResetNeeded, match="reset_mask"):  # noqa: PT012
        for _ in range(5):
            env.step(np.full(16, BatchBot.CALL))


def test_the_same_step_mode_gives_the_last_row_of_a_hand_in_infos():
    later, at_once = started(), started(autoreset_mode=AutoresetMode.SAME_STEP)
    last_rows, _, ended, _, _ = step(later, Fixed(BatchBot.FOLD))
    rows, _, _, _, infos = step(at_once, Fixed(BatchBot.FOLD))
    assert 0 < ended.sum() < 16
    assert np.array_equal(infos["_final_obs"], ended)
    assert np.array_equal(np.stack(infos["final_obs"][ended]), last_rows[ended])
    assert np.array_equal(infos["final_info"]["payouts"], infos["payouts"])
    assert np.array_equal(rows[ended], step(later, Fixed(BatchBot.FOLD))[0][ended])


@pytest.mark.parametrize("mode", MODES)
def test_gymnasiums_wrappers(mode):
    env = counted = wrappers.RecordEpisodeStatistics(make_vector_env(tables=8, autoreset_mode=mode))
    env = wrappers.ClipReward(wrappers.NormalizeReward(env), -1, 1)
    if mode == "NextStep":  # Gymnasium's wrappers of observations may take no other.
        env = wrappers.NormalizeObservation(wrappers.FlattenObservation(env))
    env = wrappers.DictInfoToList(env)
    _, infos = env.reset(seed=1)
    env.action_space.seed(1)
    for _ in range(10):
        actions = env.action_space.sample(tuple(info["action_mask"] for info in infos))
        seats = [info["seat"] for info in infos]
        rows, _, ended, truncated, infos = env.step(actions)
        assert rows.shape == (8, 194)
        assert not truncated.any()
        for info, seat, is_over in zip(infos, seats, ended, strict=True):
            assert not info["illegal_action"]
            assert ("payouts" in info) == is_over
            assert not is_over or info["episode"]["r"] == info["payouts"][seat]
        if mode == "Disabled" and ended.any():
            _, dealt = env.reset(options={"reset_mask": ended})
            infos = [new or old for new, old in zip(dealt, infos, strict=True)]
    assert counted.episode_count > 20
    env.close()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"variant": "chinese"}, "no betting"),
        ({"variant": "horse"}, "a mix"),
        ({"tables": 0}, "from 1 to 65,536"),
        ({"tables": 10**9}, "from 1 to 65,536"),
        ({"opponents": []}, '"self"'),
        ({"opponents": ["tigth"]}, "tight"),
        ({"opponents": ["tight", Bot]}, r"opponents\[1\] must be .* a BatchBot"),
        ({"opponents": "mine.py"}, "mine.py does not exist"),
        ({"opponents": ROOT / "examples/entries/odds"}, "odds must be a BatchBot"),
        ({"opponents": ["tight"] * 10**6}, "to 1,000 bots"),
        ({"seed": 1}, "Give it to reset"),
        ({"num_envs": 4}, "calls it tables"),
        ({"opponents": "solver", "seats": 3}, "solver"),
        ({"autoreset_mode": "same"}, "SameStep"),
    ],
)
def test_bad_input_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        make_vector_env(**keys)


def test_a_bad_reset_is_refused_and_changes_nothing():
    with pytest.raises(ResetNeeded):
        make_vector_env(tables=2).step([1, 1])
    with pytest.raises(ResetNeeded):
        make_vector_env(tables=2).reset(options={"reset_mask": np.array([True, False])})
    env = started()
    for keys, message in [
        ({"options": {"button": 0}, "seed": 2}, "unknown options key 'button'"),
        ({"options": {"reset_mask": np.ones(3, bool)}}, r"shape \(16,\)"),
        ({"options": np.ones(16, bool)}, "options must be"),
        ({"seed": [1, 2]}, "a list of 16"),
        ({"seed": [2] * 15 + [[1]]}, "seed must be a whole number"),
        ({"seed": [2] * 15 + [-1]}, "seed must be a whole number"),
    ]:
        with pytest.raises(InputError, match=message):
            env.reset(**keys)
    assert by_hand(env, Mixer(), 2) == by_hand(started(), Mixer(), 2)
