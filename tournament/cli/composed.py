"""What `--cfg job` prints."""

import os
from dataclasses import asdict

from tournament.config.overrides import Arguments
from tournament.config.yaml_file import saved_config
from tournament.planning.plan import make_plan
from tournament.records.stream_keys import fresh_seed


def composed_config(arguments: Arguments) -> str:
    """The config as a run would save it, but with the bots where they are now."""
    fresh = fresh_seed()
    plan = make_plan(arguments.file, arguments.single(), fresh)
    content = {key: value for key, value in asdict(plan.config).items() if value is not None}
    if plan.job.info.format.has_events:
        del content["hands"]
    if "out" in content:
        content["out"] = os.path.abspath(content["out"])
    # A seed that was not given stays open, unless another value was made from it.
    if content["seed"] == fresh and repr(content).count(str(fresh)) == 1:
        del content["seed"]
    return saved_config(content).decode()
