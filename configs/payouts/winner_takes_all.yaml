# All to the winner.
shares: [100]
