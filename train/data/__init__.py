"""The rows, their folds, and what members learn from them."""
