"""Plays any game over JSON lines, with nothing of ours imported: it calls if that is cheap."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    reply: dict[str, object]
    if message["type"] == "start":
        price = message["settings"].get("price", 0.25)
        reply = {"ready": True}
    elif message["decision"] != "bet":
        reply = {"action": "default"}
    elif message["can_raise"] and message["random"] < 0.2:
        reply = {"action": "raise_to", "amount": message["min_raise_to"]}
    else:
        is_cheap = message["to_call"] <= price * (message["pot"] + message["to_call"])
        reply = {"action": "call" if is_cheap else "fold"}
    sys.stdout.write(json.dumps(reply) + "\n")  # `print` would take two writes.
    sys.stdout.flush()
