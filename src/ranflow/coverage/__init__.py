"""Coverage: maps from terrain and buildings, a CNN surrogate, and a planner of antenna changes."""
