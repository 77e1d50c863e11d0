"""Local best response (Lisý and Bowling, 2017), heads-up with two hole cards and a board.

It follows the target's range by Bayes' rule, and makes the move that would win most if the hand
were then checked down. It asks the target about every holding, and never sees the true one.
"""
cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memset

from engine_ext.bindings.action cimport Action
from engine_ext.bindings.hand cimport Hand
from engine_ext.bindings.observation cimport Observation, point_at
from engine_ext.bots.native cimport Memory, Policy, Strategy, legal_total
from engine_ext.bots.native_bot cimport NativeBot
from engine_ext.bots.tables cimport tables_for
from engine_ext.cards.rng cimport subkey
from engine_ext.game cimport state
from engine_ext.game.betting cimport as_meant, is_legal_bet
from engine_ext.game.events cimport CALLED, CHECKED, DEALT_DOWN, OPENED, RAISED, Entry
from engine_ext.game.state cimport BETTING, CALL, FOLD, RAISE, Move, Public
from engine_ext.game.view cimport View, point_view
from engine_ext.solve.local_response_odds cimport MAX_HOLDINGS, Holdings

# Raise it whenever this bot would play any hand differently.
REVISION = 1


cdef Action action_for(Move move):
    if move.kind == RAISE:
        return Action.raise_to(move.amount)
    return Action.fold() if move.kind == FOLD else Action.call()


cdef inline double stated_chance(
    const Strategy* strategy, const View* view, Memory* memory, Move move
) noexcept nogil:
    cdef Policy policy
    cdef Move option
    cdef uint32_t total = 0, weight = 0
    cdef int index
    policy.count = memory.situation = 0
    strategy.policy(strategy, view, memory, &policy)
    for index in range(policy.count):
        option = as_meant(view.public, policy.move[index])
        total += policy.weight[index]
        weight += policy.weight[index] * (option.kind == move.kind and option.amount == move.amount)
    return weight / <double>total


cdef inline double showdown_value(const Public* public, int64_t stake, double share) noexcept:
    """What the actor gains over a fold, if both seats' chips in the pot are to come to `stake`."""
    cdef int seat = public.actor
    stake = min(stake, public.paid[1 - seat] + public.stack[1 - seat])
    return share * (2 * stake + public.dead) - (stake - public.paid[seat])


@cython.final
@cython.auto_pickle(False)
cdef class LocalResponse:
    """One seat's player. What it keeps between decisions only saves work.

    `target` is a NativeBot, or a function from views to their policies. `rounds` counts from 0, and
    in the others it checks or calls. Each of `bet_sizes` is a share of the pot, or infinity.
    """

    cdef Holdings holdings
    cdef NativeBot native
    cdef object ask, rounds
    cdef tuple stacks, bet_sizes
    cdef Observation obs        # The decision in hand.
    cdef Hand hand              # It is played again up to that decision, for the target's views.
    # These are for the hand that has the key `luck`.
    cdef uint64_t luck
    cdef int weighed            # How many of its moves `weight` allows for.
    cdef int shared_at          # The size of the board that `share` is for.
    cdef double weight[MAX_HOLDINGS]    # The chance that each holding would have played so.
    cdef float share[MAX_HOLDINGS]
    cdef double chance[MAX_HOLDINGS]    # Of the move that was last asked about.

    def __init__(self, Holdings holdings not None, tuple stacks, target, rounds, bet_sizes):
        self.holdings, self.stacks, self.weighed = holdings, stacks, -1
        self.rounds, self.bet_sizes = rounds, tuple(sorted(bet_sizes))
        if not isinstance(target, NativeBot):
            self.ask = target
            return
        self.native = target
        if self.native.strategy.policy == NULL:
            raise ValueError("the target does not state its policy")
        if self.native.strategy.needs_tables and holdings.game.tables == NULL:
            holdings.game.tables = tables_for(&holdings.game.rules)

    def act(self, Observation obs not None):
        if obs.view.public.round not in self.rounds:
            return Action.call()
        self.obs = obs
        try:
            self.follow_range()
            return action_for(self.best_move())
        except BaseException:
            self.weighed = -1
            raise
        finally:
            self.obs = self.hand = None

    cdef int follow_range(self) except -1:
        """Play the hand again, and weigh each holding by the target's chance of each move."""
        cdef const View* view = &self.obs.view
        cdef const Entry* entry
        cdef uint64_t seen = view.hole.mask | view.public.board.mask
        cdef int moves = 0, index
        cdef size_t place
        cdef Move move
        if self.weighed < 0 or self.luck != view.luck:
            self.luck, self.weighed, self.shared_at = view.luck, 0, -1
            for index in range(self.holdings.count):
                self.weight[index] = 1
        for index in range(self.holdings.count):
            self.weight[index] *= not self.holdings.cards[index].mask & seen
        given = {
            view.seat: [view.hole.card[0], view.hole.card[1]],
            "board": [view.public.board.card[index] for index in range(view.public.board.count)],
        }
        self.hand = Hand(self.holdings.game, self.stacks, view.public.button, (0, 0), given)
        for place in range(self.obs.log.count):
            entry = &self.obs.log.entry[place]
            if entry.kind not in (CHECKED, CALLED, OPENED, RAISED):
                continue
            move = Move(RAISE, entry.amount) if entry.kind in (OPENED, RAISED) else Move(CALL, 0)
            if entry.seat != view.seat and moves >= self.weighed:
                self.find_chances(move)
                for index in range(self.holdings.count):
                    self.weight[index] *= self.chance[index]
            self.make(move)
            moves += 1
        self.weighed = moves
        return 0

    cdef int make(self, Move move) except -1:
        cdef const Public* public = &self.hand.dealer.hand.public
        if public.decision != BETTING or not is_legal_bet(public, move):
            raise ValueError("this hand is not of the table that the response was made for")
        self.hand.make(move)
        return 0

    cdef int find_chances(self, Move move) except -1:
        """The chance that the target, which is to act, makes this move with each holding."""
        cdef Holdings holdings = self.holdings
        cdef Entry* dealt = self.hand.dealer.log.entry
        cdef Observation obs
        cdef Memory memory
        cdef View view
        cdef int index
        point_view(&view, &self.hand.dealer, 1 - self.obs.view.seat)
        while dealt.kind != DEALT_DOWN or dealt.seat != view.seat:
            dealt += 1
        memset(self.chance, 0, sizeof(self.chance))
        memset(&memory, 0, sizeof(Memory))
        memory.tables, memory.log = holdings.game.tables, &self.hand.dealer.log
        views, numbers = [], []
        for index in range(holdings.count):
            if not self.weight[index]:
                continue
            view.hole, view.luck = &holdings.cards[index], subkey(self.luck ^ 1, index)
            dealt[0].card, dealt[1].card = view.hole.card[0], view.hole.card[1]
            if self.native is not None:
                self.chance[index] = stated_chance(&self.native.strategy, &view, &memory, move)
                continue
            obs = Observation.__new__(Observation)
            point_at(obs, holdings.game, &view, memory.log)
            obs.hand_number, obs.match_hands = self.obs.hand_number, self.obs.match_hands
            obs.time_left = INFINITY
            obs.keep()
            views.append(obs)
            numbers.append(index)
        if views:
            action = action_for(move)
            for index, policy in zip(numbers, self.ask(views), strict=True):
                self.chance[index] = policy.get(action, 0.0)
        return 0

    cdef Move best_move(self) except *:
        cdef const View* view = &self.obs.view
        cdef const Public* public = view.public
        cdef double whole = 0, won = 0, size, value
        cdef int64_t total, last = 0, pot = public.pot + public.to_call
        cdef int index
        if self.shared_at != public.board.count:
            key = subkey(~self.luck, public.board.mask)
            self.holdings.find_shares(view.hole, &public.board, key, self.share)
            self.shared_at = public.board.count
        for index in range(self.holdings.count):
            whole += self.weight[index]
            won += self.weight[index] * self.share[index]
        if not whole:           # The opponent has not played as the target would.
            return Move(CALL, 0)
        cdef Move best = Move(CALL, 0)
        cdef double most = showdown_value(
            public, public.paid[view.seat] + public.to_call, won / whole
        )
        for size in self.bet_sizes if public.max_raise_to else ():
            total = <int64_t>min(public.high + size * pot + 0.5, <double>public.max_raise_to)
            if (total := legal_total(public, total)) != last:
                last, value = total, self.raise_value(total, whole)
                if value > most:
                    best, most = Move(RAISE, total), value
        return best if most > 0 or not public.to_call else Move(FOLD, 0)

    cdef double raise_value(self, int64_t total, double whole) except? -1:
        """The target folds as its policy says, and is otherwise taken to call."""
        cdef const Public* public = self.obs.view.public
        cdef state.Hand before = self.hand.dealer.hand
        cdef size_t entries = self.hand.dealer.log.count
        cdef double calling = 0, won = 0, weight
        cdef int index
        self.make(Move(RAISE, total))
        self.find_chances(Move(FOLD, 0))
        self.hand.dealer.hand, self.hand.dealer.log.count = before, entries
        for index in range(self.holdings.count):
            weight = self.weight[index] * (1 - self.chance[index])
            calling += weight
            won += weight * self.share[index]
        if calling <= 0:
            return public.pot
        cdef double called = showdown_value(public, public.base + total, won / calling)
        return ((whole - calling) * public.pot + calling * called) / whole
