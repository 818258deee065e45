"""Finds the stretch of a text that looks most like random characters, and least like words and names."""

# For each letter, a digit for each of a to z after it: by how many bits that pair is likelier by chance than in a word,
# plus `_EVEN`, from 0 to 7. The words are those that occur in three or more files of Python's standard library.
_PAIRS = """
    a:73237647374132737121445547 b:14342666246145247224276736 c:16451672372356067341367757 d:24430456167365267334367657
    e:36214346577332645112645367 f:25542157077365157233276747 g:26550632277342367225366766 h:16650677176455167353376757
    i:34233437776230247422737573 j:15451555253555135434155545 k:35540535176263456414553746 l:16540577177276257633457727
    m:13650777276436217734377757 n:26222316375564357621446767 o:54325547474220337133243677 p:16551664276266237132376737
    q:46646565666464554436064566 r:16440547175434257322456747 s:37351563275455336621275747 t:26450572177456257223466737
    u:32343447377231537122777777 v:15470566177766367666656767 w:16541562177462267225665677 x:34241374277445417541555345
    y:44342456277322317512644554 z:25640466166555256654566633
"""
_EVEN = 3
_ROWS = {row[0]: row[2:] for row in _PAIRS.split()}
# Each byte's kind: "a" for a small letter, "A" for a capital, "0" for a digit, and a space for anything else.
_KINDS = b" " * 48 + b"0" * 10 + b" " * 7 + b"A" * 26 + b" " * 6 + b"a" * 26 + b" " * 133
# What a change of kind adds, in bits. Names have few.
_CHANGES = {"aA": 3, "a0": 3, "A0": 3, "0a": 4, "0A": 4}
_WORD_AFTER_CAPITALS, _STRAY_SIGN, _JOINT = 3, 2, -1
_JOINTS = " /._-:=,'\"\\|()[]{}$*<>\n"


def kinds_of(text: str) -> str:
    """Return a character for each of the text's: "a", "A", "0", or a space for what is no ASCII letter or digit."""
    return text.encode("ascii", "replace").translate(_KINDS).decode()


def oddities(text: str) -> list[int]:
    """Return for each character by how many bits it is likelier by chance than in a name. It may be less than 0."""
    kinds, lowered = kinds_of(text), text.encode("ascii", "replace").lower()
    bits = [0]
    for at in range(1, len(text)):
        pair = kinds[at - 1 : at + 1]
        if pair in ("aa", "AA", "Aa"):
            rarity = int(_ROWS[chr(lowered[at - 1])][lowered[at] - ord("a")]) - _EVEN
            bits.append(rarity + _WORD_AFTER_CAPITALS * (kinds[at - 2 : at + 1] == "AAa"))
        elif pair[1] == " ":
            bits.append(_JOINT if text[at] in _JOINTS or not text[at].isascii() else _STRAY_SIGN)
        else:
            bits.append(_CHANGES.get(pair, 0))
    return bits


def odd_stretch(text: str, bits: int) -> tuple[int, int] | None:
    """Return the span from the first to the last stretch whose oddities add up to so many bits, if there is one."""
    found = None
    total = start = highest = 0
    for at, oddity in enumerate(oddities(text)):
        total += oddity
        if total <= 0:
            total, start, highest = 0, at, 0
        elif total >= max(bits, highest):
            found, highest = (found[0] if found else start, at + 1), total
    return found
