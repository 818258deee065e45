from datetime import UTC, date, datetime, timedelta

import pytest

from aggregator.lessons.dates import find_date


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-08", "2026/3/8", "2026.03.08", "2026年3月8日", "20260308", "2026‑03‑08", "２０２６-０３-０８"),
        *("March 8, 2026", "mar. 8th 2026", "8 March 2026", "08-Mar-2026", "8th of March, 2026", "2026-Mar-08"),
        *("Sun Mar  8 10:00:00 UTC 2026", "`2026-03-08` (roughly)", "2026-03-08T23:30:00-08:00", "2026-03-08T25:00"),
    ],
)
def test_the_day_is_as_written(text):
    assert find_date(text).moment.day == date(2026, 3, 8).toordinal()


@pytest.mark.parametrize(
    ("time", "utc"),
    [
        ("T10:00:00Z", "10:00"),
        ("T10:00:00+05:30", "04:30"),
        (" 10:00", "10:00"),
        ("T10:00:00.1234567+0800", "02:00"),
        ("T10:00:00 -03:30", "13:30"),
        (" 10:00 UTC+8", "02:00"),
        (" at 3:05 PM", "15:05"),
        (" 12:05 a.m.", "00:05"),
        ("T100000Z", "10:00"),
    ],
)
def test_a_time_gives_an_instant(time, utc):
    instant = find_date(f"2026-03-08{time}").moment.instant
    assert datetime(1, 1, 1, tzinfo=UTC) + timedelta(days=-1, seconds=instant) == datetime.fromisoformat(
        f"2026-03-08T{utc}Z"
    )


@pytest.mark.parametrize("text", ["08/03/2026", "8.3.2026", "25-03-2026", "2026-02-30", "2026-13-01", "0001-01-01"])
def test_an_ambiguous_or_impossible_date_gives_no_day(text):
    assert find_date(text).moment is None


@pytest.mark.parametrize("text", ["YYYY-MM-DD", "ISO-8601 timestamp", "v1.2.3", "port 8080", "run_20260308_b"])
def test_other_text_is_no_date(text):
    assert find_date(text) is None


def test_midnight_is_not_precise_in_any_zone():
    assert not find_date("2026-03-08T00:00:00+08:00").precise
    assert find_date("2026-03-08T08:00:00+08:00").precise
