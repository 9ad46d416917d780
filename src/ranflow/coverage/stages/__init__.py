"""The coverage track's stages, a module each."""
