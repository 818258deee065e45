"""A rule's layout. tests/changes/real_prettier.py shows that Prettier agrees with it."""

import pytest

from aggregator.instructions.tidying import is_tidy, tidy


@pytest.mark.parametrize(
    ("written", "laid_out"),
    [
        ("Use *one*  __bold idea__.", "Use _one_ **bold idea**."),
        ("Match *.ts and __init__.py, not snake_case.", "Match `*.ts` and `__init__.py`, not snake_case."),
        ("**Mind __version__:** read it.", "**Mind `__version__`:** read it."),
        ("安装目录**不含** SDK。", "安装目录**不含** SDK。"),
        ("Use 2 ** (n)** here.", "Use 2 \\*\\* (n)\\*\\* here."),
        ("It is 2 * 3, at http://a.b/_c_.", "It is 2 \\* 3, at http://a.b/_c_."),
        ("Keep `*a*  b` and ``c``.", "Keep `*a*  b` and `c`."),
        ("Do this:\n* a\n    + b\n* c", "Do this:\n- a\n  - b\n- c"),
        ("Do this:\n\n3) a\n7) b\n\nDone.", "Do this:\n\n1. a\n2. b\n\nDone."),
        ("Run:\n~~~sh\nmake  \n~~~", "Run:\n\n```sh\nmake\n```"),
        ("Send:\n```json\n{'a':1}\n```", "Send:\n\n```JSON\n{'a':1}\n```"),
    ],
)
def test_common_markup_is_laid_out_once(written, laid_out):
    assert (tidy(written), is_tidy(laid_out)) == (laid_out, True)


@pytest.mark.parametrize(
    "text", ["See:\n\n|a|\n|-|\n|b|", "Note:\n> *a*", "A `lone backtick", "Mind\n     # this", "[ ] A"]
)
def test_rare_markup_is_left_as_it_is(text):
    assert (tidy(text), is_tidy(text)) == (text, False)
