"""Plays as odds.py does, but asks for many tables at once, and only the fields that it reads."""

import json
import sys

FIELDS = ["decision", "can_raise", "min_raise_to", "to_call", "pot"]

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        price = message["settings"].get("price", 0.25)
        print(json.dumps({"ready": True, "tables": 100, "fields": FIELDS}), flush=True)
        continue
    answers: list[dict[str, object]] = []
    for obs in message["decisions"]:
        if obs["decision"] != "bet":
            answers.append({"action": "default"})
        elif obs["can_raise"] and obs["random"] < 0.2:
            answers.append({"action": "raise_to", "amount": obs["min_raise_to"]})
        else:
            is_cheap = obs["to_call"] <= price * (obs["pot"] + obs["to_call"])
            answers.append({"action": "call" if is_cheap else "fold"})
    print(json.dumps({"answers": answers}), flush=True)
