"""examples/entries/odds, as a program that asks for only what is new. `asks` adds to that."""

import json
import sys
from typing import Any

tables: dict[int, dict[str, Any]] = {}


def decide(news: dict[str, Any]) -> dict[str, object]:
    obs = tables.setdefault(news.get("table", 0), {"history": []})
    obs.update(news)
    obs["history"][news["known_events"] :] = news["new_events"]
    if obs["decision"] != "bet":
        return {"action": "default"}
    if obs["can_raise"] and obs["random"] < 0.2:
        return {"action": "raise_to", "amount": obs["min_raise_to"]}
    is_cheap = obs["to_call"] <= 0.3 * (obs["pot"] + obs["to_call"])
    return {"action": "call" if is_cheap else "fold"}


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        reply = {"ready": True, "only_new": True} | message["settings"].get("asks", {})
    elif message["type"] == "decisions":
        reply = {"answers": [decide(news) for news in message["decisions"]]}
    else:
        reply = decide(message)
    sys.stdout.write(json.dumps(reply) + "\n")
    sys.stdout.flush()
