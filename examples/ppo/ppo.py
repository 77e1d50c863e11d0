"""Plays the model that `train_ppo.py` has saved beside this file.

tournament run 'bots=[random,caller,examples/ppo/ppo.py]'
"""

from pathlib import Path
from typing import Any

from sb3_contrib import MaskablePPO

from tournament import Batch, BatchBot


class Ppo(BatchBot):
    def __init__(self, model: str = "model.zip") -> None:
        self.model = MaskablePPO.load(Path(__file__).parent / model, device="cpu")

    def act(self, batch: Batch) -> Any:
        return self.model.predict(batch.features, action_masks=batch.legal, deterministic=True)[0]
