"""What each place won in a row, luck aside: the stand-ins' mean, and what its departures gained.

With V for what stand-ins would go on to win, a hand's result is V after the first deal, plus the
change in V at each move, plus the change at each later deal. The last averages zero and is left
out. The first averages the stand-ins' mean, which fresh deals measure in its place.
"""
cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from engine_ext.bots.native cimport Policy, Strategy
from engine_ext.bots.native_bot cimport NativeBot
from engine_ext.bots.tables cimport tables_for
from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.cards.rng cimport subkey
from engine_ext.estimators.estimator cimport Estimate
from engine_ext.fitted.features cimport (
    FEATURES, STREETS, Story, add_to_story, start_describer, start_story
)
from engine_ext.fitted.fresh_deals cimport add_fresh_deals
from engine_ext.fitted.playouts cimport Departure, Playouts, add_departure, at_stake, find_departure
from engine_ext.fitted.ranges cimport can_be_asked, note_bet, start_range
from engine_ext.fitted.redraws cimport Redraws, add_over_ranges
from engine_ext.fitted.sizes cimport MEASURES, OPTIONS, SIZES, WHOLE
from engine_ext.fitted.stand_in cimport CERTAIN, IS_LEAF, Leaf, Manner, Node
from engine_ext.fitted.watching cimport Watch, real_policy, start_watching, watch_row
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.state cimport Move, Public
from engine_ext.runners.table_runner cimport TableRunner

# What `stand_ins.py` needs to lay out and check the bytes.
LAYOUT = {
    "features": FEATURES, "streets": STREETS, "options": OPTIONS, "sizes": SIZES,
    "measures": MEASURES, "whole": WHOLE, "certain": CERTAIN, "is_leaf": IS_LEAF,
}


cdef struct Score:
    Watch watch
    Manner manners[MAX_SEATS]   # By place.
    bint plays_out              # If not, only `staked` is worked out.
    uint64_t row_key, hand_key
    double staked               # In all departures, as `at_stake` has it.
    double won[MAX_SEATS]       # By place.
    const Strategy* asked[MAX_SEATS]  # By place: a bot that has a range, or NULL.
    Playouts playouts
    Redraws redraws


cdef void credit(Score* score, const double* by_seat) noexcept nogil:
    cdef int seat
    for seat in range(score.watch.table.seats):
        score.won[score.watch.place[seat]] += by_seat[seat]


cdef void start_hand(Estimate* estimate, const Dealer* _dealer) noexcept nogil:
    cdef Score* score = <Score*>estimate.state
    cdef int seat
    start_story(&score.watch.story)
    score.hand_key = subkey(score.row_key, score.watch.table.sitting.deal)
    for seat in range(score.watch.table.seats):
        score.playouts.manner[seat] = &score.manners[score.watch.place[seat]]
        start_range(
            &score.redraws.held[seat], score.asked[score.watch.place[seat]], score.watch.table,
            seat, subkey(~score.hand_key, seat),
        )


cdef void before_move(Estimate* estimate, const Dealer* dealer, Move move) noexcept nogil:
    cdef Score* score = <Score*>estimate.state
    cdef const Public* public = &dealer.hand.public
    cdef uint64_t key = subkey(score.hand_key, public.round)
    cdef double won[MAX_SEATS]
    cdef Story* story = &score.watch.story
    cdef Departure departure
    cdef Policy real
    real_policy(&score.watch, public, move, &real)
    memset(won, 0, sizeof(won))
    if not add_over_ranges(&score.redraws, &score.playouts, dealer, story, &real, key, won):
        find_departure(&score.playouts, dealer, story, &real, &departure)
        score.staked += at_stake(&departure, dealer)
        if departure.count and score.plays_out:
            add_departure(&score.playouts, dealer, story, &departure, key, 1, won)
    credit(score, won)
    note_bet(&score.redraws.held[public.actor], dealer, move)
    add_to_story(story, public, move)


@cython.final
@cython.auto_pickle(False)
cdef class RowScorer:
    """Scores rows with stand-ins that have been checked."""

    cdef TableRunner runner
    cdef Score* score
    cdef object stand_ins
    cdef bytes nodes, leaves    # Held, since the forest points into them.

    def __cinit__(self, TableRunner runner not None, stand_ins):
        self.runner, self.stand_ins = runner, stand_ins
        self.nodes, self.leaves = stand_ins.nodes.tobytes(), stand_ins.leaves.tobytes()
        self.score = <Score*>start_watching(runner, sizeof(Score))
        self.score.watch.hooks.start_hand = start_hand
        self.score.watch.hooks.before_move = before_move
        cdef Playouts* playouts = &self.score.playouts
        playouts.forest.node = <Node*><char*>self.nodes
        playouts.forest.leaf, playouts.forest.trees = <Leaf*><char*>self.leaves, stand_ins.trees
        playouts.dealer.rules = runner.table.dealer.rules
        rules = &playouts.dealer.rules
        start_describer(&playouts.describer, rules, tables_for(rules))
        for seat in range(MAX_SEATS):
            self.score.redraws.held[seat].tables = playouts.describer.tables

    cdef int use_ranges(self, tuple natives) except -1:
        """The caller holds the bots until the row is done."""
        cdef const Strategy* strategy
        cdef bint needs_log = False
        cdef int place
        memset(self.score.asked, 0, sizeof(self.score.asked))
        for place, bot in enumerate(natives[:MAX_SEATS]):
            strategy = NULL if bot is None else &(<NativeBot?>bot).strategy
            if strategy != NULL and can_be_asked(strategy, &self.runner.table.dealer.rules):
                self.score.asked[place] = strategy
                needs_log |= strategy.needs_log
        self.runner.needs_log = self.runner.replay.strategy.needs_log = needs_log
        return 0

    cdef bytes watch(self, row, tuple natives):
        cdef bytes manner
        cdef int place
        self.use_ranges(natives)
        for place, bot in enumerate(row.lineup[:MAX_SEATS]):
            manner = self.stand_ins.manner_of(bot)
            memcpy(&self.score.manners[place], <char*>manner, sizeof(Manner))
        self.score.row_key = subkey(~self.runner.table.luck_key, row.deals)
        self.score.staked = 0
        memset(self.score.won, 0, sizeof(self.score.won))
        return watch_row(self.runner, row)

    def staked(self, row):
        """The small bets at stake in all the row's departures. It takes no playouts."""
        self.score.plays_out = False
        self.watch(row, ())
        return self.score.staked

    def won(self, row, int fresh_deals, double effort, tuple natives=()):
        """The row as the runner packs it, and the chips that each place won, luck aside."""
        cdef const Manner* manners[MAX_SEATS]
        cdef int place, first
        self.score.plays_out, self.score.playouts.effort = True, effort
        packed = self.watch(row, natives)
        lineup = list(row.lineup)
        for place, bot in enumerate(lineup):
            first = lineup.index(bot)
            manners[place] = &self.score.manners[first]
        add_fresh_deals(
            &self.score.playouts, manners, &self.runner.table, &self.runner.schedule, row.first,
            row.end, ~self.score.row_key, fresh_deals, self.score.won,
        )
        return packed, [self.score.won[place] for place in range(self.runner.places)]
