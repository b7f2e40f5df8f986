"""The kinds of ensemble member. They only score; `train` fits them."""
