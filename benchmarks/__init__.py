"""Each feature beside its peers. `make bench` runs them all; `make bench ONLY=learn` a few."""
