"""The simulated city: one network that every track can run on, with known faults."""
