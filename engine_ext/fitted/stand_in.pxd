# A stand-in: decision trees that all bots share, and what is one bot's own. At each bet it goes by
# one of the street's trees, drawn at random. So a playout pays for one, and a real bet gets all.
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from engine_ext.bots.choices cimport default_move
from engine_ext.bots.native cimport Policy, add_option
from engine_ext.fitted.features cimport (
    AGGRESSION, FEATURES, STREETS, TIGHTNESS, Describer, Story, describe, street_of
)
from engine_ext.fitted.sizes cimport OPTIONS, SIZES, Size, move_for
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.state cimport Move, Public, is_betting
from engine_ext.game.view cimport View, point_view

cdef enum:
    IS_LEAF = 255               # In place of a feature.
    CERTAIN = 256               # A leaf's chances add up to this.


cdef struct Node:
    uint8_t feature
    uint8_t threshold           # A feature above it leads to the second child.
    uint16_t unused
    uint32_t next               # The first child, or the number of a leaf.


cdef struct Leaf:
    uint16_t chance[OPTIONS]


cdef struct Forest:
    const Node* node            # It starts with the roots: each street's, one street after another.
    const Leaf* leaf
    int trees                   # For each street. A power of two.


cdef struct Manner:             # One bot's.
    uint8_t tightness, aggression  # Its places among the bots, by folds and by raises.
    uint16_t unused
    Size sizes[STREETS][SIZES]


cdef inline void add_manner(uint8_t* feature, const Manner* manner) noexcept nogil:
    feature[<int>TIGHTNESS], feature[<int>AGGRESSION] = manner.tightness, manner.aggression


cdef inline const Leaf* leaf_for(
    const Forest* forest, int street, int tree, const uint8_t* feature
) noexcept nogil:
    cdef Node node = forest.node[street * forest.trees + tree]
    while node.feature != IS_LEAF:
        node = forest.node[node.next + (feature[node.feature] > node.threshold)]
    return &forest.leaf[node.next]


cdef inline Move usual_choice(const Dealer* dealer) noexcept nogil:
    """Stand-ins draw, discard and pass as a bot does by default."""
    cdef View view
    point_view(&view, dealer, dealer.hand.public.actor)
    return default_move(&view)


cdef inline Move drawn_bet(
    const Forest* forest, const Manner* manner, const Dealer* dealer, uint8_t* feature,
    uint64_t word,
) noexcept nogil:
    """With a random `word`, each bet has exactly the chance that `stand_in_policy` gives it."""
    cdef const Public* public = &dealer.hand.public
    cdef int street = street_of(public), option = 0, pick = word & (CERTAIN - 1)
    add_manner(feature, manner)
    cdef const Leaf* leaf = leaf_for(forest, street, word >> 32 & (forest.trees - 1), feature)
    while pick >= leaf.chance[option]:
        pick -= leaf.chance[option]
        option += 1
    return move_for(option, manner.sizes[street], public, dealer.rules.small_bet)


cdef inline void stand_in_policy(
    const Forest* forest, Describer* describer, const Manner* manner, const Dealer* dealer,
    const Story* story, Policy* policy,
) noexcept nogil:
    cdef const Public* public = &dealer.hand.public
    cdef int64_t small_bet = dealer.rules.small_bet
    cdef uint8_t feature[FEATURES]
    cdef uint32_t weight[OPTIONS]
    cdef const Leaf* leaf
    cdef int street = street_of(public), tree, option
    cdef const Size* sizes = &manner.sizes[street][0]
    policy.count = 0
    if not is_betting(public):
        add_option(policy, usual_choice(dealer), 1)
        return
    describe(describer, dealer, story, feature)
    add_manner(feature, manner)
    for option in range(OPTIONS):
        weight[option] = 0
    for tree in range(forest.trees):
        leaf = leaf_for(forest, street, tree, feature)
        for option in range(OPTIONS):
            weight[option] += leaf.chance[option]
    for option in range(OPTIONS):
        if weight[option]:
            add_option(policy, move_for(option, sizes, public, small_bet), weight[option])
