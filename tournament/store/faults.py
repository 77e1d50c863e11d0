"""The faults of a saved run."""

from collections import Counter
from pathlib import Path

import numpy as np

from tournament.bots.fault_limits import share_reason
from tournament.records.incidents import DISQUALIFIED, Incident
from tournament.records.rows import last_of
from tournament.stats.faults import Faults, hands_by_bot
from tournament.store.ledger import read_incidents, read_segments, segments
from tournament.store.manifest import Manifest


def read_faults(run: Path, manifest: Manifest) -> Faults:
    """The ledger's faults. A bot past `disqualify.share` is out, even if it is still playing."""
    found = segments(run).items()
    faults = Faults(read_incidents(found))
    if not any(faults.of(bot) for bot in manifest.bots):
        return faults
    hands, last = np.zeros(len(manifest.bots), np.int64), (0, 0)
    counted: Counter[str] = Counter()
    for batch in read_segments(found):
        hands += hands_by_bot(batch.rows, len(hands))
        last, given_up = last_of(batch.rows), batch.given_up
        for incident in batch.incidents:
            if incident.row not in given_up:  # Such a row has no hands to set its faults against.
                counted[incident.bot] += incident.count
    faults.hands = dict(zip(manifest.bots, hands.tolist(), strict=True))
    if (share := manifest.fault_share) is not None:
        for bot, played in faults.hands.items():
            if counted[bot] > share * played and bot not in faults.disqualified:
                reason = share_reason(share, counted[bot], played)
                faults.add(Incident(bot, DISQUALIFIED, *last, count=0, message=reason))
    return faults
