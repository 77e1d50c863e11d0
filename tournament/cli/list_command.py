"""tournament list"""

import textwrap
from argparse import Namespace

from tournament.config.schema import all_keys
from tournament.config.shipped import FORMAT_GROUPS, GROUPS, shipped, summary
from tournament.config.yaml_file import read_yaml


def main(_options: Namespace) -> int:
    width = 2 + max(len(name) for group in GROUPS for name in shipped(group))
    for group in GROUPS:
        print(f"{'format.' * (group in FORMAT_GROUPS)}{group}=")
        for name, path in shipped(group).items():
            print(f"  {name:<{width}}{summary(path)}")
            settings = read_yaml(path) if group == "bots" else {}
            settings.pop("builtin", None)
            if settings:
                print(" " * (2 + width) + " ".join(f"{k}={v}" for k, v in settings.items()))
        print()
    keys = [*all_keys(), "bots.NAME.SETTING"]
    print("other keys, which docs/configs.md in the source explains")
    print(textwrap.fill(", ".join(keys), 100, initial_indent="  ", subsequent_indent="  "))
    return 0
