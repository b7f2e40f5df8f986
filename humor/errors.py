"""The one exception that callers are meant to catch."""


class HumorError(Exception):
    """Something the user can mend. The message is one line that says what."""
