"""A bot that asks a language model, at any OpenAI-style chat endpoint, for each decision.

tournament run 'bots=[tight,examples/chat]' bots.chat.url=URL bots.chat.model=NAME clock.seconds=120
"""

from typing import Any

from answers import Nonsense, read_action
from endpoint import Endpoint

from tournament import Action, Bot, Observation

INSTRUCTIONS = (
    "You are playing poker to win. Give your reasons in a sentence or two. Then end with a line "
    "that has `Answer:` and one of the legal answers."
)
LONGEST_REPLY = 3500  # Of a note, in characters. The end is kept, since the answer is there.


class Chat(Bot):
    """It sends each view as a conversation of its own, so the model remembers no other hand."""

    def __init__(
        self,
        url: str,
        model: str,
        key_variable: str = "OPENAI_API_KEY",
        instructions: str = INSTRUCTIONS,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.endpoint = Endpoint(url, key_variable)
        self.instructions = instructions
        self.request = {**(options or {}), "model": model}

    async def act(self, obs: Observation) -> Action:  # type: ignore[override]
        messages = [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": obs.describe()},
        ]
        reply = await self.endpoint.ask({**self.request, "messages": messages})
        said = self.endpoint.without_key(f"{reply.reasoning}\n{reply.text}".strip())
        if len(said) > LONGEST_REPLY:
            said = f"...{said[-LONGEST_REPLY:]}"
        try:
            action, change = read_action(reply.text, obs, reply.is_cut_short)
        except Nonsense as error:
            # This is a fault: the bot checks or folds, and the results say how often it did.
            raise Nonsense(f"{error}: {said[-500:]!r}") from None
        return action.with_note(f"[{change}] {said}" if change else said)

    # The text says what is asked, and each of these may return an Action.
    choose_bring_in = choose_open = choose_draw = choose_discard = act  # type: ignore[assignment]
    choose_pass = choose_swap = choose_rows = act  # type: ignore[assignment]
