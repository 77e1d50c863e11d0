"""Every game on one core, with `random` bots, beside the floor's W1 in the same minute."""

from common import ONE_CORE, keep_to_one_core, run_peer, run_tournament

from tournament.config.shipped import shipped

SEATS = {"chinese": 4, "draw5": 5, "draw5_7a": 5, "kuhn": 2, "leduc": 2}  # Six, elsewhere.
HANDS = 2_000_000


def main() -> None:
    keep_to_one_core()
    print(f"{'game':<15}{'seats':>6}{'hands/s':>12}{'of floor W1':>13}")
    for game in shipped("variant"):
        seats = SEATS.get(game, 6)
        words = [f"variant={game}", f"seats={seats}", "bots=[random,random]", f"hands={HANDS}"]
        speed = run_tournament(*ONE_CORE, *words).hands_per_second
        floor = run_peer("floor", "W1", 1)
        share = f"{speed / floor.hands_per_second:.1%}" if floor else "-"
        print(f"{game:<15}{seats:>6}{speed:>12,.0f}{share:>13}", flush=True)


if __name__ == "__main__":
    main()
