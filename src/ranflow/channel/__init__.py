"""How a link's delay and angle spreads will change, from its soundings."""
