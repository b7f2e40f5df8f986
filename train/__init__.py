"""Training: from a labelled corpus to a bundle that `humor` can load."""
