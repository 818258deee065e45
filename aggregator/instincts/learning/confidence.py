"""How sure an instinct is: repetition raises it, contrary sessions lower it, and disuse makes it fade."""

EMERGING, STRONG, PROVEN = 0.3, 0.6, 0.8
# How many of the latest sessions with a say decide the share that was in favour.
WINDOW = 30

_DOUBT_LEFT = 0.705
_CEILING = 0.99
_LEFT_BY_A_CONTRARY_SESSION = 0.8
# What a person set weighs as much as this many sessions.
_SESSIONS_FOR_A_PERSON = 3
_GRACE_DAYS, _HALF_LIFE_DAYS = 30, 90
# Each band's name, and where `demote` puts an instinct that is in it.
_BANDS = (("weak", 0.1), ("emerging", 0.2), ("strong", 0.45), ("proven", 0.7))


def by_repetition(start: float, confirmations: float) -> float:
    """The confidence that so many sessions give. `start` is 0, or what a person last set."""
    return float(min(1 - (1 - start) * _DOUBT_LEFT**confirmations, max(start, _CEILING)))


def for_habit(start: float, confirmations: int, recent_for: int, recent_against: int) -> float:
    """The confidence in a habit, or in a finding, which nothing speaks against."""
    confidence = by_repetition(start, confirmations)
    if recent_against:
        if start:
            recent_for += _SESSIONS_FOR_A_PERSON
        share = recent_for / (recent_for + recent_against)
        # An S-curve through a half: the odd lapse costs little, and what holds no more often than not is not told.
        confidence *= 0.9 * share**2 / (share**2 + (1 - share) ** 2)
    return round(confidence, 3)


def for_failure(start: float, confirmations: int, obeyed: int, against: int) -> float:
    """The confidence in a failure and its fix. A session that used the fix counts as half of one that failed."""
    return round(by_repetition(start, confirmations + obeyed / 2) * _LEFT_BY_A_CONTRARY_SESSION**against, 3)


def faded(confidence: float, idle_days: int) -> float:
    return round(float(confidence * 0.5 ** (max(idle_days - _GRACE_DAYS, 0) / _HALF_LIFE_DAYS)), 3)


def band(confidence: float) -> str:
    return _BANDS[_rank(confidence)][0]


def one_band_lower(confidence: float) -> float:
    lowered = _BANDS[_rank(confidence)][1]
    if confidence < EMERGING:
        return min(lowered, round(confidence / 2, 3))
    return lowered


def _rank(confidence: float) -> int:
    return [confidence >= EMERGING, confidence >= STRONG, confidence > PROVEN].count(True)
