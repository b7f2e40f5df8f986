"""The one exception that callers are meant to catch, and messages that the page can translate."""

from typing import Self


class Message(str):
    """An English sentence that remembers its template and values."""

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, **values: object) -> Self:
        message = super().__new__(cls, template.format(**values) if values else template)
        message.template, message.values = template, values
        return message


class HumorError(Exception):
    """Something the user can mend. The message is one line that says what."""

    @property
    def message(self) -> str:
        """As it was given, which may be as a `Message`."""
        return self.args[0]
