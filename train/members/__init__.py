"""The table of kinds, and one fitting file a kind."""
