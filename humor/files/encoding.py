"""From a file's bytes to its text."""

import codecs
import re

import chardet

from humor.errors import HumorError, Message

ENCODINGS = {"utf-8": "UTF-8", "cp1252": "Windows-1252", "mac-roman": "Mac Roman", "utf-16": "UTF-16"}


def _broken(error: UnicodeDecodeError, name: str) -> HumorError:
    line = len(re.split(r"\r\n?|\n", error.object[: error.start].decode(error.encoding, "replace")))
    template = "Line {line} has a byte that is not {encoding}, or is cut inside a character. Mend that line."
    return HumorError(Message(template, line=line, encoding=name))


def _is_damaged_utf_8(data: bytes) -> bool:
    """Other encodings hardly ever form a valid UTF-8 letter by chance, let alone most of theirs."""
    text = data.decode("utf-8", "replace")
    return 0 < text.count("\ufffd") <= len(re.findall(r"[^\x00-\x7f\ufffd]", text))


def decode(data: bytes, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text, and a note if its encoding had to be guessed."""
    if not encoding and b"\0" in data[:4] and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise HumorError("The file is not text in a usual encoding. Save it as UTF-8.")
    try:
        return data.decode(encoding or "utf-8").removeprefix("\ufeff"), []
    except LookupError:
        template = "There is no encoding called {name!r}. Try utf-8, cp1252 or mac-roman."
        raise HumorError(Message(template, name=encoding)) from None
    except UnicodeDecodeError as error:
        if encoding or _is_damaged_utf_8(data):
            raise _broken(error, encoding or "UTF-8") from error
    guess = chardet.detect(data, include_encodings=[*ENCODINGS][1:], max_bytes=len(data))["encoding"]
    if guess is None:
        raise HumorError("The file is not text in a usual encoding. Save it as UTF-8.")
    name, text = ENCODINGS.get(codecs.lookup(guess).name, guess), decode(data, guess)[0]
    accented = re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text)
    if name == "UTF-16" or not accented:
        return text, []
    template = "The file was read as {encoding}, which gives {word!r}. If that is garbled, name its encoding."
    return text, [Message(template, encoding=name, word=accented[0])]
