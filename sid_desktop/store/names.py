"""Which names are allowed, and when two of them are the same."""

import unicodedata

from sid_desktop.errors import SidError

LONGEST_NAME = 200

# Control codes, undecodable bytes, and the marks that reverse the text which follows a name.
_FORBIDDEN_CATEGORIES = {"Cc", "Cs"}
_DIRECTION_OVERRIDES = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def clean_name(text: str) -> str:
    """The name as it is stored: composed Unicode, single spaces, and otherwise as it was typed."""
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    if len(name) > LONGEST_NAME:
        raise SidError(f"A name can have at most {LONGEST_NAME} characters, and this one has {len(name)}.")
    if not all(map(_is_text, name)):
        raise SidError(f"The name {name!a} holds a control code or a byte that is not text.")
    if not name_key(name):
        raise SidError("A name cannot be empty.")
    return name


def clean_title(text: str) -> str:
    """A meeting's title as it is stored."""
    if not (title := printable(text)):
        raise SidError("A meeting's title cannot be empty.")
    if len(title) > LONGEST_NAME:
        raise SidError(f"A meeting's title can have at most {LONGEST_NAME} characters.")
    return title


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing, invisible marks or Unicode form."""
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    visible = "".join(c for c in folded if unicodedata.category(c) != "Cf")
    return " ".join(printable(visible).split())


def printable(text: str) -> str:
    """Any text, such as a file's name, made fit to store and to show on one line."""
    return "".join(c if _is_text(c) else "\ufffd" for c in " ".join(text.split()))


def _is_text(character: str) -> bool:
    return (
        unicodedata.category(character) not in _FORBIDDEN_CATEGORIES and character not in _DIRECTION_OVERRIDES
    )
