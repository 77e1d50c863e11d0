# What a ring player owes for the hands that they are dealt before their first blinds.
#
# A match starts with most players out of the blinds. One who plays those hands and then chooses to
# stay away pays the blinds on cashing out, to the others in the last of those hands.
from libc.stdint cimport int64_t

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.game.rules cimport Rules
from engine_ext.play.button cimport Positions


cdef struct Account:            # Where one seat of a hand has its chips counted.
    int64_t* won
    int64_t* cashed_out


cdef struct FirstBlinds:        # Of one player. It is all zeros as they sit down.
    bint has_played
    int64_t big, small          # Still unpaid. The first takes in a big-blind ante.
    bint has_chosen             # To come or go otherwise than the config would have it.
    bint was_away
    int seats                   # In the last hand that they played with a blind unpaid.
    Account account[MAX_SEATS]  # Their own, and then the others' from their left.


cdef inline int64_t unpaid(const FirstBlinds* blinds) noexcept nogil:
    return blinds.big + blinds.small


cdef inline void count_posts(
    FirstBlinds* blinds, const Positions* hand, int chair, const Rules* rules
) noexcept nogil:
    """Note what a chair posts when it is dealt into a hand with blinds."""
    cdef bint posts_big = chair == hand.big or hand.post_big >> chair & 1
    if posts_big:
        blinds.big = 0
    elif not blinds.has_played:
        blinds.big = rules.small_bet + (rules.ante if rules.big_blind_ante else 0)
        blinds.small = 0 if rules.button_blind else rules.blind[0]
    if chair == hand.small or hand.post_small >> chair & 1:
        blinds.small = 0
    blinds.has_played = True


cdef inline void pay_first_blinds(const FirstBlinds* blinds, int64_t stack) noexcept nogil:
    """Charge a player who cashes out. The others share equally, odd chips from the left."""
    cdef int64_t owed = min(unpaid(blinds), stack), chips
    cdef int others = blinds.seats - 1, seat
    if not (owed and blinds.has_chosen and blinds.was_away):
        return
    for seat in range(blinds.seats):
        chips = owed // others + (seat <= owed % others) if seat else -owed
        blinds.account[seat].won[0] += chips
        blinds.account[seat].cashed_out[0] += chips
