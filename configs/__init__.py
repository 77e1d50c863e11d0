"""The shipped configs, which Hydra finds at pkg://tournament.configs."""
