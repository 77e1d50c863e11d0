"""The classes that users' bots extend."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from engine_ext.bindings.action import Action
from engine_ext.bindings.lobby import Lobby
from engine_ext.bindings.observation import HandResult, Observation
from engine_ext.bindings.policy import Stated, checked_policy, draw_action, method_of
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import BETTING_DECISIONS, WrongType

if TYPE_CHECKING:
    from engine_ext.bindings.batch import Batch

# The method that makes each kind of decision.
CHOOSERS = {
    "bet": "act",
    "bring_in": "choose_bring_in",
    "open": "choose_open",
    "draw": "choose_draw",
    "discard": "choose_discard",
    "pass": "choose_pass",
    "swap": "choose_swap",
    "arrange": "choose_rows",
    "seat": "choose_seat",
    "buy_in": "choose_buy_in",
}


def may_be_big(answer: object, obs: Observation) -> bool:
    """Whether `choose_big_bet` is to be asked about this answer."""
    is_bet = obs.decision == "bet" and isinstance(answer, Action)
    return is_bet and answer == Action.raise_to(obs.min_raise_to)


def as_action(answer: Any, obs: Observation) -> Action:
    """What the answer of the method for this decision comes to. Raises WrongType."""
    if isinstance(answer, Action) or obs.decision in BETTING_DECISIONS:
        return cast(Action, answer)  # The engine refuses what is not one.
    try:
        if obs.decision == "swap":
            return Action.swap(answer)
        return Action.arrange(*answer) if obs.decision == "arrange" else Action.give_up(answer)
    except (TypeError, ValueError) as error:
        name = CHOOSERS[obs.decision or "bet"]
        wanted = {"swap": "'wild', 'fatal' or None", "arrange": "three rows of cards"}.get(
            obs.decision or "", "cards from obs.hole"
        )
        raise WrongType(f"{name} cannot return {answer!r:.60}. Give {wanted}.") from error


def _then(function: Callable[[Any, Observation], Any], answer: Any, obs: Observation) -> Any:
    """Apply the function to a method's answer, or to that of an async one once it has come."""
    if type(answer) is dict or not isinstance(answer, Awaitable):
        return function(answer, obs)

    async def later() -> Any:
        return function(await answer, obs)

    return later()


def _sure_policy(action: Any, obs: Observation) -> dict[Action, float]:
    return checked_policy({action: 1.0}, obs)


def _policy_of(bot: object) -> Any:
    if not callable(policy := getattr(bot, "policy", None)):
        if has_policy(type(bot)):
            raise TypeError("self.policy hides the method policy. Give it another name")
        raise NotImplementedError(f"{type(bot).__name__} needs an act method to bet with")
    return policy


def _checked_at_table(bot: object, obs: Observation) -> Any:
    return _then(Stated, _policy_of(bot)(obs), obs)


class Bot:
    """A poker strategy. Its constructor's arguments are its settings in the config.

    A run makes a fresh object for each seating of each match. Take random numbers from `self.rng`,
    and the run repeats exactly. Only `act` must be written: the other choices have sound defaults.
    A bot that waits on a service may write any of its methods with `async def`.

    In place of `act` it may have `policy(self, obs)`, which returns a dict from each Action to its
    probability, and depends on `obs` alone. The engine then draws the move.
    """

    rng: Rng = Rng()  # A run gives each object its own, before `__init__` is called.

    def act(self, obs: Observation) -> Action:
        """Fold, call or raise."""
        action: Action = _then(draw_action, _policy_of(self)(obs), obs)
        return action

    def choose_bring_in(self, obs: Observation) -> Action:
        """In stud: call to post the bring-in, or raise to complete it."""
        return Action.call()

    def choose_big_bet(self, obs: Observation) -> bool:
        """In stud, when `act` raises on an open pair: whether to use the big size."""
        return False

    def choose_open(self, obs: Observation) -> Action:
        """In craps: raise to open a betting round, or call not to."""
        return self.act(obs)

    def choose_draw(self, obs: Observation) -> Iterable[str]:
        """The cards to throw away and draw for."""
        return obs.default_action().cards

    def choose_discard(self, obs: Observation) -> Iterable[str]:
        """The `obs.to_choose` cards to throw away."""
        return obs.default_action().cards

    def choose_pass(self, obs: Observation) -> Iterable[str]:
        """In craps: the `obs.to_choose` cards to pass on."""
        return obs.default_action().cards

    def choose_swap(self, obs: Observation) -> str | None:
        """In chameleon: the role to pay to move, `"wild"` or `"fatal"`, or None."""
        return None

    def choose_rows(self, obs: Observation) -> tuple[Iterable[str], Iterable[str], Iterable[str]]:
        """In Chinese poker: the front, the middle and the back."""
        cards = obs.default_action().cards
        return cards[:3], cards[3:8], cards[8:]

    @property
    def _act_at_table(self) -> Callable[[Observation], Any]:
        """The table draws the move itself, unless the bot's own code may overrule the draw."""
        act = self.act
        if getattr(act, "__func__", None) is not Bot.act:
            return act
        is_final = getattr(self.choose_big_bet, "__func__", None) is Bot.choose_big_bet
        return partial(_checked_at_table, self) if is_final else act

    def _decide(self, obs: Observation) -> Action:
        """The engine calls this for all but a plain bet, which goes straight to `act`."""
        answer = method_of(self, CHOOSERS[obs.decision or "bet"])(obs)
        if may_be_big(answer, obs) and self.choose_big_bet(obs):
            return Action.raise_to(obs.big_raise_to, note=answer.note)
        return as_action(answer, obs)

    def _stated_policy(self: Any, obs: Observation) -> Any:
        """The probability of each bet, from a bot that has `policy` in place of `act`."""
        if obs.decision == "bring_in":
            return _then(_sure_policy, self.choose_bring_in(obs), obs)
        return _then(checked_policy, self.policy(obs), obs)

    if TYPE_CHECKING:
        # Absent at run time, since a bot that has it gets longer matches and a call each hand.
        def hand_ended(self, result: HandResult) -> None: ...

        # Likewise. They are for ring games, and None leaves the answer to the config.
        def choose_seat(self, lobby: Lobby) -> str | None: ...

        def choose_buy_in(self, lobby: Lobby) -> int | None: ...


class BatchBot:
    """A strategy over arrays. Its constructor's arguments are its settings in the config.

    Each worker makes one object, which must keep no state between calls. Take random numbers from
    `batch.random`, and the run repeats exactly.

    In place of `act` it may have `policy(self, batch)`, which returns the probabilities of the six
    actions in each row; or that, and the totals for RAISE. The engine then draws the moves.
    """

    FOLD, CALL, RAISE, HALF_POT, POT, ALL_IN = range(6)

    randoms = 1  # The columns of `batch.random`.

    def act(self, batch: "Batch") -> Any:
        """An array with an action for each row; or that, and the totals for those that RAISE."""
        raise NotImplementedError

    if TYPE_CHECKING:
        # Absent at run time. Without it, the choices that are not bets get their defaults.
        def choose(self, batch: Batch) -> Any: ...


def has_policy(bot_class: Any) -> bool:
    """Whether its bets are drawn from `policy`. Beside an `act`, that name is the bot's own."""
    has_act = bot_class.act not in (Bot.act, BatchBot.act)
    return not has_act and callable(getattr(bot_class, "policy", None))


def states_policy(bot_class: Any) -> bool:
    """Whether `policy` gives all of its bets, and no other method overrules it."""
    others = ("choose_open", "choose_big_bet") if issubclass(bot_class, Bot) else ()
    return has_policy(bot_class) and all(getattr(bot_class, m) is getattr(Bot, m) for m in others)
