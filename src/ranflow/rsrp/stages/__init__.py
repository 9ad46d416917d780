"""One module a DVC stage. They join the track's logic to files."""
