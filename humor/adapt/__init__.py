"""Fit a loaded bundle to a user's tweets: their share of jokes, and their labels."""
