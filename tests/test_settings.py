import os
from datetime import date, datetime
from pathlib import Path

import pytest

from aggregator.errors import UserError
from aggregator.settings import SETTINGS_FILE, Settings, add_dismissed, load_settings, values_in_file


@pytest.fixture
def load(tmp_path):
    def load(content, **raw):
        (tmp_path / SETTINGS_FILE).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(raw, root=tmp_path)

    return load


def test_with_no_file_the_defaults_hold(tmp_path):
    assert load_settings({}, root=str(tmp_path)) == Settings(root=tmp_path)


def test_the_file_of_the_working_directory_is_the_default(tmp_path, monkeypatch):
    (tmp_path / SETTINGS_FILE).write_text("min-tasks: 5\n")
    monkeypatch.chdir(tmp_path)
    assert load_settings({}).min_tasks == 5


@pytest.mark.parametrize(
    ("line", "name", "value"),
    [
        ("path: docs/lessons.md", "path", ("docs/lessons.md",)),
        ("path: [a, '**/b c']", "path", ("a", "**/b c")),
        ("path: |\n  a\n  b", "path", ("a", "b")),
        ("as-of: 2026-04-01", "as_of", date(2026, 4, 1)),
        ("min-recurrence: 2 # small team", "min_recurrence", 2),
        ("min-tasks: '1'", "min_tasks", 1),
        ("window-days: 0", "window_days", 0),
        ("stale-days: 010", "stale_days", 10),
        ("terminal-statuses: promoted, wont_fix", "terminal_statuses", ("promoted", "wont_fix")),
        ("lineage: git", "lineage", "git"),
        ("since: '2026-01-02'", "since", date(2026, 1, 2)),
        ("area: no", "area", "no"),
        ("area: ~", "area", ""),
        ("ignore-repeats:\n- A-1\n- 007", "ignore_repeats", ("A-1", "007")),
        ("fail-on: ready", "fail_on", "ready"),
        ("discover: yes", "discover", True),
        ("guess-rules: false", "guess_rules", False),
        ("dismissed: [a.b, 'c d']", "dismissed", ("a.b", "c d")),
        ("keep-apart: A-1 A-2", "keep_apart", ("A-1", "A-2")),
        ("---\n# nothing yet", "min_tasks", 2),
    ],
)
def test_the_file_takes_each_option(load, line, name, value):
    assert getattr(load(line + "\n"), name) == value


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(load, encoding):
    assert load("area: café\r\nmin-tasks: 4".encode(encoding)) == load("area: café\nmin-tasks: 4\n")


def test_flags_win_even_with_the_default_value_and_empty_inputs_do_not(load):
    settings = load(
        "min-recurrence: 2\nmin-tasks: 4\ndiscover: true\n", min_recurrence="3", min_tasks="", discover=False
    )
    assert (settings.min_recurrence, settings.min_tasks, settings.discover) == (3, 4, False)
    assert settings.given == {"min_recurrence", "discover"}
    assert settings.without_flags == load("min-recurrence: 2\nmin-tasks: 4\ndiscover: true\n")
    assert settings.is_set("min_tasks") and not settings.is_set("path")


def test_a_merge_ignores_where_the_file_says_the_logs_are(load):
    assert load("path: docs\n", from_state="states").path == Settings().path


def test_python_values_are_taken(load):
    settings = load(
        "", path=(Path("a"), "b"), cache_path=Path("c"), as_of=datetime(2026, 4, 1, 9), dismissed={"y", "x"}
    )
    assert (settings.path, settings.cache_path, settings.dismissed) == (("a", "b"), "c", ("x", "y"))
    assert settings.as_of == date(2026, 4, 1)
    assert load("", path=Path("a"), since=date(2026, 1, 1)).path == ("a",)


@pytest.mark.parametrize(
    ("raw", "message"),
    [({"min_task": 1}, "did you mean --min-tasks"), ({"path": 3}, "use text"), ({"path": [None]}, "use text")],
)
def test_a_wrong_keyword_is_refused(load, raw, message):
    with pytest.raises(UserError, match=message):
        load("", **raw)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\nmin-recurence: 2", r"yml:2: min-recurence is no setting; did you mean min-recurrence\?"),
        ("min_tasks: 2", "did you mean min-tasks"),
        ("PATHS: a", "did you mean path"),
        ("min-tasks: none", "yml:1: min-tasks cannot be 'none': use a whole number"),
        ("lineage: [git]", "use one of auto, declared, git"),
        ("discover: [true]", "use one of true, false"),
        ("since: 01/02/2026", "use a date such as"),
        ("area: a\narea: b", "yml:2: area is on line 1 too"),
        ("cache-path: /tmp/x", "the file cannot set it"),
        ("from-state: x", "the file cannot set it"),
        ("path: /etc", "below the repository's root"),
        ("path: [a, b/../../c]", "below the repository's root"),
        (r"path: ..\c", "below the repository's root"),
        ("path: C:/c", "below the repository's root"),
        (r'path: "a\0"', "below the repository's root"),
        ("path: **/.learnings", "put quotes around"),
        ("path:\n\t- a", "yml:2: this is not valid YAML"),
        ("min-tasks:2", "a space after the colon"),
        ("scan:\n  min-tasks: 2", "one value or one list"),
        ("path: &a [*a]", "one value or one list"),
        ("[a]: b", "one word"),
        (r'area: "\UFFFFFFFF"', "not text"),
        (b"area: caf\xe9", "save it as UTF-8"),
        pytest.param("path: " + "[" * 32, "nested too deeply", id="deep brackets"),
        pytest.param("path:\n" + "- " * 2000, "nested too deeply", id="deep bullets"),
        pytest.param("#" * 300_000, "over the limit of 256 KiB", id="large"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(load, content, message):
    with pytest.raises(UserError, match=message):
        load(content)


def test_a_link_out_of_the_root_a_pipe_and_the_other_suffix_are_refused(tmp_path):
    (tmp_path / "outside.yml").write_text("area: a\n")
    for name in ("link", "pipe", "suffix"):
        (tmp_path / name).mkdir()
    (tmp_path / "link" / SETTINGS_FILE).symlink_to("../outside.yml")
    os.mkfifo(tmp_path / "pipe" / SETTINGS_FILE)
    (tmp_path / "suffix/.learning-aggregator.yaml").write_text("area: a\n")
    for name, message in (("link", "leads out"), ("pipe", "not a plain file"), ("suffix", "rename it")):
        with pytest.raises(UserError, match=message):
            load_settings({}, root=tmp_path / name)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "dismissed:\n  - B\n"),
        ("# Ours", "# Ours\ndismissed:\n  - B\n"),
        ("\ufeffarea: a\r\n# end\r\n", "\ufeffarea: a\r\n# end\r\ndismissed:\r\n  - B\r\n"),
        ("---\narea: a\n...\n", "---\narea: a\ndismissed:\n  - B\n...\n"),
        ("  area: a\n", "  area: a\n  dismissed:\n    - B\n"),
        ("dismissed: # none\narea: a\n", "dismissed: # none\n  - B\narea: a\n"),
        ("dismissed: null\n", "dismissed:\n  - B\n"),
        ("dismissed:\n- A # why\n\n# Area\narea: a\n", "dismissed:\n- A # why\n- B\n\n# Area\narea: a\n"),
        ("\ufeffdismissed:\n    -   A", "\ufeffdismissed:\n    -   A\n    - B\n"),
        ("dismissed: [] # none\n", "dismissed: # none\n  - B\n"),
        ("dismissed: [\n  A, # why\n]\n", "dismissed:\n  - A # why\n  - B\n"),
        ("dismissed: A # why\n", "dismissed: # why\n  - A\n  - B\n"),
        ("dismissed: 'A'\n", "dismissed:\n  - A\n  - B\n"),
        ("dismissed: [B]\n", "dismissed: [B]\n"),
    ],
)
def test_dismissing_keeps_the_rest_of_the_file(before, after):
    assert add_dismissed(before.encode(), {"B": ""}) == after.encode()


@pytest.mark.parametrize("start", [None, b"dismissed: []\n"])
def test_odd_names_come_back_as_they_were(start):
    names = ("a: b", "#c", "null", "-d", "*e", 'f"\\', "g\ncache-path: h", "键.名", "i, j]", "ERRORS.md:12", "k\u2028")
    assert values_in_file(add_dismissed(start, dict.fromkeys(names, "x\narea: y"))) == {"dismissed": names}


@pytest.mark.parametrize(
    "content", [b"{area: a}\n", b"keep-apart: &a [A]\ndismissed: *a\n", "area: a".encode("utf-16")]
)
def test_a_file_that_cannot_be_added_to_safely_is_refused(content):
    with pytest.raises(UserError, match=SETTINGS_FILE):
        add_dismissed(content, {"B": ""})
