from engine_ext.bindings.hand import Hand
from engine_ext.bindings.observation import Observation

def sample_hand(obs: Observation, number: int, hole: object) -> Hand: ...
