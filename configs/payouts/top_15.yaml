# The best 15% get their buy-in back, and share the rest in proportion to 1/place.
paid: 0.15
