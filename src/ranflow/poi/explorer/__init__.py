"""The report's map and table of POIs, and the data that its scripts load."""
