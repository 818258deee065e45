"""How sure an instinct is: repetition raises it, contrary sessions lower it, and disuse makes it fade."""

EMERGING, STRONG, PROVEN = 0.3, 0.6, 0.8
HABITS = ("tool_usage", "code_pattern", "architecture_decision")
# How many of the latest sessions with a say decide the share that was in favour.
WINDOW = 30

_DOUBT_LEFT = 0.705
_CEILING = 0.99
_GRACE_DAYS, _HALF_LIFE_DAYS = 30, 90
# Each band's name, and where `demote` puts an instinct that is in it.
_BANDS = (("weak", 0.1), ("emerging", 0.2), ("strong", 0.45), ("proven", 0.7))


def score(start: float, confirmations: int, recent_for: int, recent_against: int) -> float:
    """`start` is 0, or what a person last set."""
    repetition = min(1 - (1 - start) * _DOUBT_LEFT**confirmations, max(start, _CEILING))
    # What a person set weighs as much as three sessions.
    in_favour = recent_for + (3 if start else 0)
    share = in_favour / (in_favour + recent_against) if recent_against else 1.0
    # An S-curve through a half: the odd lapse costs little, and what holds no more often than not stays out of prompts.
    weight = share**2 / (share**2 + (1 - share) ** 2) * (0.9 if recent_against else 1.0)
    return round(repetition * weight, 3)


def faded(confidence: float, idle_days: int) -> float:
    return round(float(confidence * 0.5 ** (max(idle_days - _GRACE_DAYS, 0) / _HALF_LIFE_DAYS)), 3)


def band(confidence: float) -> str:
    return _BANDS[_rank(confidence)][0]


def one_band_lower(confidence: float) -> float:
    return min(_BANDS[_rank(confidence)][1], round(confidence / 2, 3) if confidence < EMERGING else 1.0)


def _rank(confidence: float) -> int:
    return (confidence >= EMERGING) + (confidence >= STRONG) + (confidence > PROVEN)
