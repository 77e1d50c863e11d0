# The one way to play a hand: `begin_hand`, then `apply_move` until the decision is HAND_OVER.
# What every decision needs is inline, since a call between Cython modules goes through a pointer.
from libc.string cimport memcpy, memset

from engine_ext.cards.bits cimport rarely, several
from engine_ext.cards.card cimport clear_cards
from engine_ext.game.betting cimport (
    apply_bet, close_round, is_legal_bet, offer_bet, offer_bring_in, open_round, return_uncalled
)
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.phases.dealing cimport deal_board, deal_down, deal_to_all
from engine_ext.game.phases.dispatch cimport (
    apply_choice, is_legal_choice, prepare_other_phases, resume_phase
)
from engine_ext.game.phases.showdown cimport settle
from engine_ext.game.posts cimport post_antes, post_blinds
from engine_ext.game.rake cimport settle_with_rake
from engine_ext.game.rules cimport BET, BY_BRING_IN, DEAL_BOARD, DEAL_DOWN, SHOWDOWN, Phase
from engine_ext.game.state cimport (
    BETTING, BRINGING_IN, RAISE, SHOWING, Move, Public, Setup, ask, is_betting
)


cdef inline void run_phases(Dealer* dealer) noexcept nogil:
    """Go through the phases up to the next decision, or to the end of the hand."""
    cdef Public* public = &dealer.hand.public
    cdef const Phase* phase
    while several(public.live):
        phase = &dealer.rules.phase[public.phase]
        if phase.kind == BET:
            if several(public.active) or public.high:
                open_round(dealer, phase)
                if offer_bet(dealer):
                    if phase.opener == BY_BRING_IN:
                        offer_bring_in(public)
                    public.phase += 1
                    return
            close_round(dealer)
        elif phase.kind == DEAL_BOARD:
            deal_board(dealer, phase.cards)
        elif phase.kind == DEAL_DOWN:
            deal_down(dealer, phase.cards)
        elif phase.kind == SHOWDOWN:
            if not dealer.rules.waits_for_shows:
                break
            ask(public, SHOWING, public.button, 0)
            return
        elif resume_phase(dealer, phase):
            return
        else:
            public.step = 0
        public.phase += 1
    if rarely(dealer.rules.rake != 0):
        settle_with_rake(dealer)
    else:
        settle(dealer)


cdef inline void post_hand(Dealer* dealer, const Setup* setup) noexcept nogil:
    """Bring the public part to where the antes and blinds are in."""
    cdef Public* public = &dealer.hand.public
    cdef int seat
    dealer.log.count = 0
    public.seats = setup.seats
    public.button = setup.button
    public.first_to_show = setup.button + 1
    public.seated = public.live = public.active = setup.seated
    public.phase = public.round = public.departures = 0
    public.pot = public.dead = public.high = 0
    clear_cards(&public.board)
    memset(public.held, 0, sizeof(public.held))
    for seat in range(setup.seats):
        public.stack[seat] = setup.stack[seat]
        public.paid[seat] = 0
    post_antes(dealer, setup)
    post_blinds(dealer, setup)
    if not public.high and not several(public.active):  # An ante can go uncalled too.
        return_uncalled(dealer)


cdef inline void restore_start(Dealer* dealer, const Public* start) noexcept nogil:
    """Copy how an earlier hand began, which is less work. Nothing is logged."""
    cdef Public* public = &dealer.hand.public
    # In two parts, since gcc makes a slow string move of more than 256 bytes.
    memcpy(public, start, 256)
    memcpy(<char*>public + 256, <char*>start + 256, <char*>&public.step - <char*>public - 256)


cdef inline void clear_holes(Dealer* dealer) noexcept nogil:
    cdef int seat
    for seat in range(dealer.hand.public.seats):
        clear_cards(&dealer.hand.hole[seat])


cdef inline void deal_hand(Dealer* dealer) noexcept nogil:
    """After the posts, play to the first decision with the deck as it stands."""
    clear_holes(dealer)
    if not dealer.rules.is_flop_game:
        prepare_other_phases(dealer)
    run_phases(dealer)


cdef inline void begin_hand(Dealer* dealer, const Setup* setup) noexcept nogil:
    post_hand(dealer, setup)
    deal_hand(dealer)


cdef inline bint can_redeal(const Dealer* dealer) noexcept nogil:
    """Whether a hand that has just begun would look the same with any other cards."""
    return (
        dealer.rules.is_flop_game and dealer.rules.phase[0].kind == DEAL_DOWN
        and dealer.hand.public.phase == 2 and dealer.hand.public.decision == BETTING
    )


cdef inline void redeal(Dealer* dealer) noexcept nogil:
    clear_holes(dealer)
    deal_to_all(dealer, dealer.rules.phase[0].cards)


cdef inline bint is_legal(const Dealer* dealer, Move move) noexcept nogil:
    if is_betting(&dealer.hand.public):
        return is_legal_bet(&dealer.hand.public, move)
    return is_legal_choice(dealer, move)


cdef inline void apply_move(Dealer* dealer, Move move) noexcept nogil:
    """Carry out a legal move, and play to the next decision."""
    if dealer.hand.public.decision <= BRINGING_IN or move.kind == RAISE:
        apply_bet(dealer, move)
        if offer_bet(dealer):
            return
        close_round(dealer)
    else:
        apply_choice(dealer, move)
    run_phases(dealer)
