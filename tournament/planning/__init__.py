"""From a config to a plan that is known to be playable."""
