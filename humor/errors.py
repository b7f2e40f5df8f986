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
    def message(self) -> Message:
        """So that it is translated inside another message too."""
        given = self.args[0]
        return given if isinstance(given, Message) else Message(given)
