"""The stages that join the track to files."""
