from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbcheck.domain.errors import InputError
from kbcheck.suites.options import expected_letter, join_options, split_options


@pytest.mark.parametrize(
    ("typed", "options"),
    [
        ("Choose one of the following: a.100$ ,b.200$ , c.300$", ["100$", "200$", "300$"]),
        ("choose one of the following:a.100$b.200$", ["100$", "200$"]),
        ("Choose one of the following:\r\n a. yes\r\n b. no\r\n", ["yes", "no"]),
        ("\n- a) yes\n- b) no", ["yes", "no"]),
        ("(A) $1,000 (B) $2,000.50", ["$1,000", "$2,000.50"]),
        ("Options: a - one, b - two, or c - three", ["one", "two", "three"]),
        ("a.100$, b.200$ c.300$", ["100$", "200$", "300$"]),
        ("a.yes, B.no, c) maybe", ["yes", "no", "maybe"]),
        ("a. 9 a.m. b. 5 p.m.", ["9 a.m.", "5 p.m."]),
        ("a. Plan B. b. Plan C. or none", ["Plan B.", "Plan C. or none"]),
        ("A. Part B., B. Part C.", ["Part B.", "Part C."]),
        ("a.x, b.y, c.z, d.scans, e.g. an MRI", ["x", "y", "z", "scans, e.g. an MRI"]),
        ("a.one, b.two, c.both (a) and (b)", ["one", "two", "both (a) and (b)"]),
        ("\na. see 4 b. below\nb. see 4 c. above", ["see 4 b. below", "see 4 c. above"]),
        ("a.U.S. only, b.N/A", ["U.S. only", "N/A"]),
        ("(Choose one: a) $1 or b) $2)", ["$1", "$2"]),
        ("a.$1 / b.$2, c $3 D)$4. Respond only with the letter.", ["$1", "$2", "$3", "$4."]),
        ("Answer with the letter only:\na. Call us\nb. Reply to the letter", ["Call us", "Reply to the letter"]),
        ("A) Part A, B) Drugs (Part C) only", ["Part A", "Drugs (Part C) only"]),
        ("a. parts a, b or c, b. yes, a $5 fee", ["parts a, b or c", "yes, a $5 fee"]),
        ("a.-5%, b..5%", ["-5%", ".5%"]),
    ],
)
def test_options_in_loose_punctuation(typed, options):
    assert split_options(f"What is it? {typed}") == ("What is it?", dict(zip(ascii_lowercase, options, strict=False)))


@pytest.mark.parametrize(
    "question",
    [
        "Under section (a) or (b), is plan a. covered?",
        "Can I pick a dentist abroad",
        "Must I respond to the letter in writing",
    ],
)
def test_letters_and_instructions_in_the_question_stay_there(question):
    assert split_options(f"{question} a.yes, b.no") == (question, {"a": "yes", "b": "no"})


@pytest.mark.parametrize(
    ("typed", "problem"),
    [
        ("Is it covered?", "no options"),
        ("Copay? a.$1", "no options"),
        ("Copay? a.$1, b.$2, d.$3", "option d is out of order"),
        ("Copay? a.$1, b.$2, b.$3", "option b is out of order or there twice"),
        ("Copay? a.$1 b.$2 d.$3", "option d is out of order"),
        ("Copay? a.$1, b., c.$3", "option b is empty"),
        ("a.$1, b.$2", "no question"),
    ],
)
def test_faulty_options_are_refused(typed, problem):
    with pytest.raises(InputError, match=problem):
        split_options(typed)


WORDS = st.sampled_from(
    [
        "$1,250.50",
        "300$",
        "20%",
        "yes",
        "not covered",
        "9 a.m.",
        "a visit",
        "e.g. MRI",
        "401(k)",
        "1,5 €",
        "十日",
        "x, y",
    ]
)
OPTIONS = st.lists(st.lists(WORDS, min_size=1, max_size=3).map(" ".join), min_size=2, max_size=8)
MARKERS = st.sampled_from(["{}.", "{}. ", "{}) ", "({}) ", "{}: ", "[{}] "])
SEPARATORS = st.sampled_from([", ", " ,", " , ", ",", "; ", " ", "\n", "\r\n  "])


@given(OPTIONS, MARKERS, st.booleans(), st.data())
def test_any_punctuation_gives_the_options_back(texts, marker, upper, data):
    options = dict(zip(ascii_lowercase, texts, strict=False))
    separators = data.draw(st.sampled_from([SEPARATORS.filter(lambda s: "\n" not in s), st.just("\n")]))
    typed = "".join(
        data.draw(separators) + marker.format(letter.upper() if upper else letter) + text
        for letter, text in options.items()
    )
    assert split_options(f"What is the copay? Choose one of the following:{typed}") == ("What is the copay?", options)


@given(OPTIONS)
def test_written_options_read_back(texts):
    options = dict(zip(ascii_lowercase, texts, strict=False))
    assert split_options(join_options("Is plan a. covered?", options)) == ("Is plan a. covered?", options)


@given(st.text("abc.,:() \n$1", max_size=60))
def test_any_text_is_read_or_refused(text):
    try:
        question, options = split_options(text)
    except InputError:
        return
    assert question
    assert "".join(options) == ascii_lowercase[: len(options)]
    assert all(options.values())


@pytest.mark.parametrize("typed", ["a", "A", " a. ", "(a)", "Option A", "a.yes", "a) Yes.", "yes"])
def test_forms_of_the_expected_letter(typed):
    assert expected_letter(typed, {"a": "yes", "b": "no"}) == "a"


def test_an_options_text_that_begins_like_a_letter():
    assert expected_letter("A-list", {"a": "B-list", "b": "A-list"}) == "b"


@pytest.mark.parametrize("typed", ["c", "a.no", "a or b", "a, b", "a) b)", "a lot", "a. and b.", "a.$30"])
def test_an_unclear_expected_letter_is_refused(typed):
    with pytest.raises(InputError):
        expected_letter(typed, {"a": "yes", "b": "no"})
