"""What every track's stages share."""
