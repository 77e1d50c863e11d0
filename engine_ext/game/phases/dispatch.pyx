"""Sends each phase and each choice to its module."""
from libc.stdint cimport uint64_t
from libc.string cimport memset

from engine_ext.cards.bits cimport count_bits
from engine_ext.game.dealer cimport note
from engine_ext.game.events cimport DECLINED, DISCARDED
from engine_ext.game.phases.arranging cimport apply_rows, arrange
from engine_ext.game.phases.dice cimport apply_pass, play_dice
from engine_ext.game.phases.drawing cimport (
    apply_draw, deal_up_to, give_up, offer_discard, offer_draw
)
from engine_ext.game.phases.rolling cimport roll_over
from engine_ext.game.phases.up_cards cimport apply_swap, deal_singly, prepare_roles
from engine_ext.game.rules cimport ARRANGE, DEAL_TO, DICE_PASS, DISCARD_TO, DRAW, ROLL_OVER
from engine_ext.game.state cimport (
    ARRANGING, CHOOSE, DISCARDING, DRAWING, FATAL_ROLE, OPENING, PASSING, SWAPPING, Public
)
from engine_ext.ranking.rows cimport ROW_CARDS, Rows, set_rows


cdef void prepare_other_phases(Dealer* dealer) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    memset(&public.step, 0, <char*>&public.up[0] - <char*>&public.step)
    memset(public.up, 0, public.seats * sizeof(public.up[0]))
    prepare_roles(dealer)


cdef bint resume_phase(Dealer* dealer, const Phase* phase) noexcept nogil:
    if phase.kind == DRAW:
        return offer_draw(dealer)
    if phase.kind == DISCARD_TO:
        return offer_discard(dealer, phase)
    if phase.kind == DEAL_TO:
        deal_up_to(dealer, phase)
        return False
    if phase.kind == DICE_PASS:
        return play_dice(dealer, phase)
    if phase.kind == ROLL_OVER:
        return roll_over(dealer, phase)
    if phase.kind == ARRANGE:
        arrange(dealer)
        return True
    return deal_singly(dealer, phase)


cdef bint is_legal_choice(const Dealer* dealer, Move move) noexcept nogil:
    cdef const Public* public = &dealer.hand.public
    cdef uint64_t choice = move.amount
    cdef Rows rows
    if move.kind != CHOOSE:
        return False
    if public.decision == SWAPPING:
        return choice <= FATAL_ROLE
    if public.decision == ARRANGING:
        return not choice >> 2 * ROW_CARDS and set_rows(
            &dealer.hand.hole[public.actor], choice, &rows
        )
    if public.decision not in (DRAWING, DISCARDING, PASSING) or choice >> public.held[public.actor]:
        return False
    return public.decision == DRAWING or count_bits(choice) == public.to_choose


cdef void apply_choice(Dealer* dealer, Move move) noexcept nogil:
    cdef int decision = dealer.hand.public.decision
    if decision == DRAWING:
        apply_draw(dealer, move.amount)
    elif decision == DISCARDING:
        give_up(dealer, DISCARDED, move.amount)
    elif decision == PASSING:
        apply_pass(dealer, move.amount)
    elif decision == ARRANGING:
        apply_rows(dealer, move.amount)
    elif decision == SWAPPING:
        apply_swap(dealer, move.amount)
    elif decision == OPENING:
        note(dealer, DECLINED, dealer.hand.public.actor, 0)
