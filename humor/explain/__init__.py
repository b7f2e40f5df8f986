"""Why a text gets its figures: words, pairs, n-grams, layers and attention."""
