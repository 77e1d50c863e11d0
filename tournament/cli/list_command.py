"""tournament list"""

from argparse import Namespace

from tournament.bots.kinds.registry import kind_of_entry
from tournament.config.shipped import CONFIGS, FORMAT_GROUPS, GROUPS, shipped, summary
from tournament.config.yaml_file import read_yaml
from tournament.formats.section import format_keys, formats_taking


def main(_options: Namespace) -> int:
    width = 2 + max(len(name) for group in GROUPS for name in shipped(group))
    for group in GROUPS:
        print(f"format.{group}=" if group in FORMAT_GROUPS else f"{group}=")
        for name, path in shipped(group).items():
            print(f"  {name:<{width}}{summary(path)}")
            entry = read_yaml(path) if group == "bots" else {}
            if (kind := kind_of_entry(entry)) and (settings := kind.settings_in(entry)):
                print(" " * (2 + width) + " ".join(f"{k}={v}" for k, v in settings.items()))
        print()
    topics = read_yaml(CONFIGS / "keys.yaml")
    for name, each in format_keys().items():
        topics.setdefault(formats_taking(name), {})[f"format.{name}"] = each.meaning
    width = 2 + max(len(key) for meanings in topics.values() for key in meanings)
    for topic, meanings in topics.items():
        print(f"keys: {topic}")
        for key, meaning in meanings.items():
            print(f"  {key:<{width}}{meaning}")
        print()
    print("Give any of them as KEY=VALUE, or in a config file as `KEY: VALUE`.")
    return 0
