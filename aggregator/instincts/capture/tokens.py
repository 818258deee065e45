"""The short restricted tokens that are all an agent is ever shown of a command's output."""

_SIGNS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.@:+/-")
_MOST_WORDS = 5


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def is_token(text: str, length: int = 48) -> bool:
    """Whether the text is short, and has no room for a sentence or for markup."""
    return 0 < len(text) <= length and _SIGNS.issuperset(text) and text.count("-") + text.count("_") <= 6


def is_signature(text: str) -> bool:
    """Whether the text is `family:token`, perhaps followed by a space and a second token that narrows it."""
    family, _, rest = text.partition(":")
    tokens = rest.split(" ")
    return family.isalpha() and len(tokens) <= 2 and all(map(_is_name, tokens))


def _is_name(token: str) -> bool:
    """A rule's name has a few words. More would be room for an order to the agent."""
    if not is_token(token, 60):
        return False
    name = token.rpartition("/")[2].lstrip("-")
    words = 1 + sum(map(name.count, "-_.:+"))
    for position in range(1, len(name) - 1):
        if name[position].isupper() and name[position + 1].islower():
            words += 1
    return words <= _MOST_WORDS
