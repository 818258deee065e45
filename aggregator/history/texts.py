"""Compares long texts at the speed of memory."""

_FIRST_STEP = 256


def common_length(one: str, start: int, other: str, other_start: int) -> int:
    """For how many characters two texts agree, from a place in each."""
    length, step, is_growing = 0, _FIRST_STEP, True
    while step:
        part = one[start + length : start + length + step]
        if part and other.startswith(part, other_start + length):
            length += len(part)
            step = step * 4 if is_growing else step // 2
        else:
            step, is_growing = step // 2, False
    return length
