# Each of `bots` meets the same `field` on the same deals, and is set against the `baseline`.
name: gauntlet
