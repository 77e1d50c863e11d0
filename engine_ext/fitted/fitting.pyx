"""Goes through some rows twice: for each bot's manner, and then for the bets to learn from."""
cimport cython
from cpython.mem cimport PyMem_Free
from libc.stdint cimport int64_t, uint64_t

from engine_ext.bindings.memory cimport allocate
from engine_ext.bots.native cimport Policy
from engine_ext.bots.tables cimport tables_for
from engine_ext.cards.bits cimport clamp
from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.estimators.estimator cimport Estimate
from engine_ext.fitted.features cimport (
    OCTAVE, STREETS, Describer, add_to_story, describe, log_of, start_describer, start_story,
    street_of,
)
from engine_ext.fitted.sizes cimport RAISES_KEPT, Raises, choose_sizes, option_for, raise_at
from engine_ext.fitted.stand_in cimport Manner, add_manner
from engine_ext.fitted.trees cimport Sample, grow_trees
from engine_ext.fitted.watching cimport Watch, real_policy, start_watching, watch_row
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.state cimport FOLD, PROTECT, RAISE, Move, Public, is_betting
from engine_ext.runners.table_runner cimport TableRunner

cdef enum:
    MOST_SAMPLES = 200_000      # For each street. Their weights must add up within 32 bits.
    HEAVIEST = 1024


cdef struct Habits:             # One bot's.
    int64_t moves[RAISE + 1]
    Raises raises[STREETS]
    Manner manner


cdef struct Fit:
    Watch watch
    Habits* habits[MAX_SEATS]   # By place in the line-up.
    Describer describer
    int count[STREETS]
    Sample samples[STREETS][MOST_SAMPLES]


cdef void start_hand(Estimate* estimate, const Dealer* _dealer) noexcept nogil:
    start_story(&(<Fit*>estimate.state).watch.story)


cdef void note_habit(Estimate* estimate, const Dealer* dealer, Move move) noexcept nogil:
    cdef Fit* fit = <Fit*>estimate.state
    cdef const Public* public = &dealer.hand.public
    cdef Habits* habits = fit.habits[fit.watch.place[public.actor]]
    cdef Raises* raises = &habits.raises[street_of(public)]
    if move.kind > RAISE:
        return
    habits.moves[move.kind] += 1
    if move.kind == RAISE and move.amount < public.max_raise_to and raises.count < RAISES_KEPT:
        raises.made[raises.count] = raise_at(public, move.amount)
        raises.count += 1


cdef inline int weight_of(const Fit* fit, const Public* public) noexcept nogil:
    """About the root of the pot, in quarters."""
    cdef int log = max(log_of(public.pot + public.to_call) - fit.describer.log_bet, 0) // 2
    return clamp((OCTAVE + log % OCTAVE) << min(log // OCTAVE, 16) >> 6, 1, HEAVIEST)


cdef void add_samples(Fit* fit, const Dealer* dealer, const Policy* policy) noexcept nogil:
    """A stated policy gives a sample for each of its moves, which counts by its chance."""
    cdef const Public* public = &dealer.hand.public
    cdef const Manner* manner = &fit.habits[fit.watch.place[public.actor]].manner
    cdef int street = street_of(public), index
    cdef uint64_t total = 0
    cdef Sample sample
    if fit.count[street] + policy.count > MOST_SAMPLES:
        return
    describe(&fit.describer, dealer, &fit.watch.story, sample.feature)
    add_manner(sample.feature, manner)
    for index in range(policy.count):
        total += policy.weight[index]
    for index in range(policy.count):
        sample.whole = (16ULL * policy.weight[index] + total // 2) // total
        sample.weight = sample.whole * weight_of(fit, public)
        sample.option = option_for(
            policy.move[index], manner.sizes[street], public, dealer.rules.small_bet
        )
        fit.samples[street][fit.count[street]] = sample
        fit.count[street] += sample.whole != 0


cdef void note_bet(Estimate* estimate, const Dealer* dealer, Move move) noexcept nogil:
    cdef Fit* fit = <Fit*>estimate.state
    cdef const Public* public = &dealer.hand.public
    cdef Policy policy
    real_policy(&fit.watch, public, move, &policy)
    if is_betting(public) and move.kind != PROTECT:
        add_samples(fit, dealer, &policy)
    add_to_story(&fit.watch.story, public, move)


@cython.final
@cython.auto_pickle(False)
cdef class Fitter:
    """Fits to `rows`, whose bots are the `bots`. Where there are too many bets, the first count."""

    cdef TableRunner runner
    cdef Fit* fit
    cdef Habits* habits
    cdef dict numbers           # Of each bot's habits.
    cdef list rows

    def __cinit__(self, TableRunner runner not None, list rows not None, list bots not None):
        self.runner, self.rows = runner, rows
        self.numbers = {bot: number for number, bot in enumerate(bots)}
        self.habits = <Habits*>allocate(len(bots) + 1, sizeof(Habits))
        self.fit = <Fit*>start_watching(runner, sizeof(Fit))
        self.fit.watch.hooks.start_hand = start_hand
        rules = &runner.table.dealer.rules
        start_describer(&self.fit.describer, rules, tables_for(rules))

    def __dealloc__(self):
        PyMem_Free(self.habits)

    cdef int watch_rows(self) except -1:
        cdef int place, number
        for row in self.rows:
            for place, bot in enumerate(row.lineup[:MAX_SEATS]):
                number = self.numbers[bot]
                self.fit.habits[place] = &self.habits[number]
            watch_row(self.runner, row)
        return 0

    cdef list places_by(self, int kind):
        """Each bot's place by its share of moves of this kind, in a byte."""
        cdef int count = len(self.numbers), number, place
        cdef const int64_t* moves
        shares, places = [], [0] * count
        for number in range(count):
            moves = &self.habits[number].moves[0]
            shares.append(((moves[kind] << 20) // (moves[0] + moves[1] + moves[2] + 1), number))
        for place, (_, number) in enumerate(sorted(shares)):
            places[number] = (2 * place + 1) * 128 // count
        return places

    def manners(self):
        """The bytes of each bot's manner, and last one for a bot that was not seen."""
        cdef int64_t small_bet = self.runner.table.dealer.rules.small_bet
        cdef int number, street
        cdef Habits* habits
        self.fit.watch.hooks.before_move = note_habit
        self.watch_rows()
        tightness, aggression = self.places_by(FOLD) + [128], self.places_by(RAISE) + [128]
        manners = []
        for number in range(len(tightness)):
            habits = &self.habits[number]
            habits.manner.tightness = tightness[number]
            habits.manner.aggression = aggression[number]
            for street in range(STREETS):
                choose_sizes(habits.manner.sizes[street], &habits.raises[street], small_bet)
            manners.append((<char*>&habits.manner)[:sizeof(Manner)])
        return b"".join(manners)

    def trees(self, int count):
        """So many for each street in turn, as `grow_trees` gives them. Call `manners` first."""
        cdef int street
        self.fit.watch.hooks.before_move = note_bet
        self.watch_rows()
        grown = []
        for street in range(STREETS):
            grown += grow_trees(self.fit.samples[street], self.fit.count[street], count)
        return grown
