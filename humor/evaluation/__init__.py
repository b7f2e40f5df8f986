"""Gold labels, metrics, and tables of scores."""
