# The one way to play a hand: `begin_hand`, then `apply_move` until the decision is HAND_OVER.
# All of it is inline, since a call between Cython modules goes through a pointer.
from engine_ext.cards.bits cimport several
from engine_ext.cards.card cimport clear_cards
from engine_ext.game.betting cimport (
    apply_bet, close_round, is_legal_bet, offer_bet, open_round
)
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.phases.dealing cimport deal_board, deal_down
from engine_ext.game.phases.showdown cimport settle
from engine_ext.game.posts cimport post_antes, post_blinds
from engine_ext.game.rules cimport BET, DEAL_BOARD, DEAL_DOWN, Phase
from engine_ext.game.state cimport BETTING, Move, Public, Setup


cdef inline void run_phases(Dealer* dealer) noexcept nogil:
    """Go through the phases up to the next decision, or to the end of the hand."""
    cdef Public* public = &dealer.hand.public
    cdef const Phase* phase
    while several(public.live):
        phase = &dealer.rules.phase[public.phase]
        public.phase += 1
        if phase.kind == BET:
            open_round(dealer, phase)
            if offer_bet(dealer):
                return
            close_round(dealer)
        elif phase.kind == DEAL_BOARD:
            deal_board(dealer, phase.cards)
        elif phase.kind == DEAL_DOWN:
            deal_down(dealer, phase.cards)
        else:
            break
    settle(dealer)


cdef inline void begin_hand(Dealer* dealer, const Setup* setup) noexcept nogil:
    """Start a hand with the deck as it stands, and play to the first decision."""
    cdef Public* public = &dealer.hand.public
    cdef int seat
    dealer.log.count = 0
    public.seats = setup.seats
    public.button = setup.button
    public.seated = public.live = public.active = setup.seated
    public.phase = public.round = public.departures = 0
    public.pot = public.dead = public.high = 0
    clear_cards(&public.board)
    for seat in range(setup.seats):
        public.stack[seat] = setup.stack[seat]
        public.paid[seat] = 0
        clear_cards(&dealer.hand.hole[seat])
    post_antes(dealer, setup)
    post_blinds(dealer, setup)
    run_phases(dealer)


cdef inline bint is_legal(const Dealer* dealer, Move move) noexcept nogil:
    return dealer.hand.public.decision == BETTING and is_legal_bet(&dealer.hand.public, move)


cdef inline void apply_move(Dealer* dealer, Move move) noexcept nogil:
    """Carry out a legal move, and play to the next decision."""
    apply_bet(dealer, move)
    if not offer_bet(dealer):
        close_round(dealer)
        run_phases(dealer)
