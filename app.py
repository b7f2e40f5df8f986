"""The page, with the built-in model or the one that $HUMOR_MODEL names."""

import sys

import humor
from humor.ui.server import serve

if __name__ == "__main__":
    try:
        serve(humor.load())
    except humor.HumorError as error:
        sys.exit(f"Error: {error}")
