"""One betting round, under any of the four limits."""


class Round:
    """Make one, post any forced bet, then `run` it.

    `big` and `open_pair` matter in fixed limit only. `lifts_cap` marks a game in which two
    players may raise without end.
    """

    def __init__(self, table, big=False, lifts_cap=False, open_pair=False):
        self.table = table
        self.options = options = table.options
        self.fixed = options.limit == "fixed"
        self.open_pair = open_pair and self.fixed
        lifted = lifts_cap and len(table.live()) == 2 and not options.heads_up_cap
        self.capped = options.limit in ("fixed", "spread") and not lifted

        self.bets = [0] * table.size
        self.to_match = 0  # Nominal: a short blind or bring-in does not lower it.
        self.full_raise = options.big_bet if big and self.fixed else options.small_bet
        self.last_full_total = 0
        self.full_bets = 0  # The bet and its raises, toward the cap.
        self.brought_in = False
        self.reopenings = 0  # Full bets and raises, but for those made up of short all-ins.
        self.acted = {}  # Seat -> (to_match, reopenings) just after its last action.
        self.checked = set()
        self.first_to_act = None
        self.aggressor = None

    def post_blinds(self, blinds):
        """Post (seat, amount) pairs. Blinds and straddles together count as the one bet."""
        for seat, amount in blinds:
            self.put_up(seat, amount)
        self.to_match = self.last_full_total = max(amount for _, amount in blinds)
        self.full_bets = 1 if self.to_match else 0
        if not self.fixed:
            self.full_raise = max(self.full_raise, self.to_match)
        if self.options.limit == "spread":
            self.full_raise = min(self.full_raise, self.options.spread[1])

    def bring_in(self, seat):
        self.brought_in = True
        self.to_match = self.options.bring_in
        self.act(seat, self.ask("bring_in", seat))

    def offer_to_open(self, seat):
        """Craps: the round takes place only if this player bets."""
        answer = self.ask("open", seat)
        if answer != "call":
            self.act(seat, answer)
            self.run(seat + 1)

    def run(self, first):
        """Play the round out from seat `first`. Returns whether anyone bet or raised."""
        table = self.table
        while table.contested():
            waiting = [seat for seat in table.with_chips(first) if self.must_act(seat)]
            if not waiting:
                break
            seat = waiting[0]
            answer = self.ask("bet", seat)
            if answer != "fold":
                self.act(seat, answer)
            elif self.owed(seat) == 0:
                self.act(seat, "call")
            else:
                table.fold(seat)
            first = seat + 1

        table.settle_uncontested()
        if self.aggressor is not None:
            table.first_to_show = self.aggressor
        elif self.first_to_act is not None:
            table.first_to_show = self.first_to_act
        return self.aggressor is not None

    def owed(self, seat):
        return self.to_match - self.bets[seat]

    def must_act(self, seat):
        alone = self.table.with_chips() == [seat]
        if alone and all(self.bets[seat] >= self.bets[other] for other in self.table.live()):
            return False
        return seat not in self.acted or self.owed(seat) > 0

    def ask(self, kind, seat):
        if self.first_to_act is None:
            self.first_to_act = seat
        to_call = min(self.owed(seat), self.table.stacks[seat])
        return self.table.ask(kind, seat, to_call=to_call, raises=self.raises(seat))

    def put_up(self, seat, total):
        self.bets[seat] += self.table.pay(seat, total - self.bets[seat])

    def act(self, seat, answer):
        if answer == "call":
            if self.owed(seat) == 0:
                self.checked.add(seat)
        else:
            ranges = self.raises(seat)
            legal = isinstance(answer, int) and any(lo <= answer <= hi for lo, hi in ranges)
            assert legal, f"seat {seat} answers {answer!r}, and may raise to {ranges}"
            self.raise_to(answer)
            self.aggressor = seat
        self.put_up(seat, self.to_match)
        self.acted[seat] = (self.to_match, self.reopenings)

    def raise_to(self, total):
        if self.fixed:
            # From the last full bet, so that short all-ins add up.
            rise = total - self.last_full_total
            full = 2 * rise >= self.full_raise
            reopens = 2 * (total - self.to_match) >= self.full_raise or self.completing()
            if self.open_pair and rise > self.options.small_bet:
                self.full_raise = self.options.big_bet
        else:
            # A completion is the round's bet, so all of it counts.
            rise = total if self.completing() else total - self.to_match
            full = reopens = rise >= self.full_raise
            if full:
                self.full_raise = rise
        if full:
            self.full_bets += 1
            self.reopenings += reopens
            self.last_full_total = total
        self.to_match = total

    def completing(self):
        # Only in fixed limit may a short all-in be completed.
        return self.brought_in and self.full_bets == 0 and (self.fixed or self.aggressor is None)

    def may_raise(self, seat):
        if self.table.stacks[seat] <= self.owed(seat) or self.table.with_chips() == [seat]:
            return False
        if self.capped and self.full_bets > self.options.max_raises:
            return False
        if seat in self.checked and not self.options.check_raise:
            return False
        if seat not in self.acted:
            return True
        matched, reopenings = self.acted[seat]
        faces = self.to_match - matched
        enough = 2 * faces >= self.full_raise if self.fixed else faces >= self.full_raise
        return enough or self.reopenings > reopenings

    def raises(self, seat):
        if not self.may_raise(seat):
            return ()
        all_in = self.bets[seat] + self.table.stacks[seat]
        ranges = self.ranges_by_limit(seat, all_in)
        return tuple(sorted({(min(lo, all_in), min(hi, all_in)) for lo, hi in ranges}))

    def ranges_by_limit(self, seat, all_in):
        options = self.options
        if self.fixed:
            sizes = [self.full_raise, options.big_bet] if self.open_pair else [self.full_raise]
            return [(self.last_full_total + size, self.last_full_total + size) for size in sizes]
        base = 0 if self.completing() else self.to_match
        least = base + self.full_raise
        if self.brought_in and not self.acted:
            return [(least, least)]  # The bring-in, or one small bet.
        if options.limit == "spread":
            return [(least, base + options.spread[1])]
        if options.limit == "pot":
            pot_after_calling = self.table.pot() + self.owed(seat)
            return [(least, max(least, self.to_match + pot_after_calling))]
        assert options.limit == "no_limit", f"unknown limit {options.limit!r}"
        return [(least, all_in)]
