from datetime import date
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbcheck.text.figures.find import find_figures

ONES = [
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]


def only(text):
    (figure,) = find_figures(text)
    return figure


def in_words(number):
    for size, name in ((1000, "thousand"), (100, "hundred")):
        if number >= size:
            rest = f" {in_words(number % size)}" if number % size else ""
            return f"{in_words(number // size)} {name}{rest}"
    if number < 20:
        return ONES[number]
    return TENS[number // 10 - 2] + (f"-{ONES[number % 10]}" if number % 10 else "")


@pytest.mark.parametrize(
    ("text", "kind", "found"),
    [
        ("You pay $1,200.50 at the desk.", "money", "$1,200.50"),
        ("Es sind 1.200,50 € netto.", "money", "1.200,50 €"),
        ("We match six per cent.", "percent", "six per cent"),
        ("You get three quarters of the rate.", "percent", "three quarters"),
        ("It takes a year and a half of waiting.", "duration", "a year and a half"),
        ("You may order 3 in a year.", "number", "3"),
        ("Give thirty (30) days of notice.", "duration", "thirty (30) days"),
        ("There is a two-week wait.", "duration", "two-week"),
        ("You get 20 paid vacation days.", "duration", "20 paid vacation days"),
        ("Due on March 31st, 2025.", "date", "March 31st, 2025"),
        ("31. März ist der Stichtag.", "date", "31. März"),
        ("It is paid in March.", "date", "March"),
        ("We close at 5:30 pm.", "time", "5:30 pm"),
        ("Call 1-800-555-0142.", "phone", "1-800-555-0142"),
        ("Bags may weigh 23 kg.", "measure", "23 kg"),
        ("Reviews happen twice a year.", "frequency", "twice a year"),
        ("Pay day is the 15th.", "ordinal", "15th"),
        ("Use 12 characters.", "number", "12"),
        ("休暇は２０日です。", "duration", "２０日"),
        ("手当は3万円です。", "money", "3万円"),
        ("It is  **$30** [1].", "money", "$30"),
    ],
)
def test_finds_each_kind_with_its_span(text, kind, found):
    figure = only(text)
    assert (figure.kind, figure.text, text[figure.start : figure.end]) == (kind, found, found)


@pytest.mark.parametrize(
    "text",
    [
        "See Form W-2 and your 401(k) [3] [doc1].",
        "1. Open https://example.com/2025/page-7 or write to hr2@example.com.",
        "No one can use this one first.",
        "May I ask April Jones?",
        "The amount due is paid once it is approved.",
        "Use annual and sick leave.",
        "Install version 2.10.4.",
    ],
)
def test_names_marks_and_ordinary_words_are_no_figures(text):
    assert find_figures(text) == []


@pytest.mark.parametrize(
    "forms",
    [
        ("$1,500", "USD 1500.00", "1500$", "fifteen hundred dollars", "$1.5k", "1,500"),
        ("€1,200.50", "1.200,50 €", "1 200,50 euros", "EUR 1'200.50"),
        ("$0.67", "67 cents"),
        ("$5.50", "five dollars and fifty cents"),
        ("50%", "fifty percent", "50 Prozent", "half of it", "５０％"),
        ("two weeks", "14 days", "a fortnight", "zwei Wochen", "deux semaines", "dos semanas", "2週間"),
        ("18 months", "1.5 years", "a year and a half", "1 year and 6 months", "1½ years"),
        ("90 minutes", "an hour and a half", "1 hour 30 minutes"),
        ("March 31", "31 March", "the thirty-first of March", "Mar. 31st", "2025-03-31", "31.03.2025", "3月31日"),
        ("5 pm", "17:00", "5:00 p.m.", "17 Uhr", "five p.m.", "午後5時"),
        ("1-800-555-0142", "(800) 555-0142", "+1 800 555 0142", "800.555.0142"),
        ("twice a year", "semi-annually", "every six months", "2 times per year"),
        ("35,000円", "3万5000円", "3万5千円", "¥35000"),
    ],
)
def test_forms_of_one_value_agree(forms):
    figures = [only(form) for form in forms]
    assert [(one.text, two.text) for one in figures for two in figures if not one.same_value(two)] == []


@pytest.mark.parametrize(
    ("one", "two"),
    [
        ("$30", "$300"),
        ("$150", "€150"),
        ("CAD 150", "USD 150"),
        ("1.200 €", "1,20 €"),
        ("16 weeks", "16 days"),
        ("5 business days", "5 calendar days"),
        ("March 31", "March 13"),
        ("March 31, 2025", "2024"),
        ("5 am", "5 pm"),
        ("5 pm ET", "5 pm PT"),
        ("800-555-0142", "800-555-0124"),
        ("10 km", "10 miles"),
        ("quarterly", "every two months"),
    ],
)
def test_other_values_differ(one, two):
    assert not only(one).same_value(only(two))
    assert only(one).differs(only(two))


@pytest.mark.parametrize(
    ("one", "two"),
    [("30 days", "one month"), ("40 hours", "5 days"), ("about 5 liters", "5.2 liters"), ("5 pm ET", "2 pm PT")],
)
def test_values_that_may_be_one_neither_agree_nor_differ(one, two):
    assert not only(one).same_value(only(two))
    assert not only(one).differs(only(two))


@pytest.mark.parametrize(
    ("text", "period", "bound"),
    [
        ("up to €150 a night", "day", "at most"),
        ("a monthly allowance of $50", "month", ""),
        ("20 days of leave per calendar year", "year", ""),
        ("mindestens 30 € pro Monat", "month", "at least"),
        ("12 characters or more", "", "at least"),
        ("You can't claim more than $75/day", "day", "at most"),
        ("$600 paid monthly", "", ""),
        ("$5 towards your monthly bill", "", ""),
    ],
)
def test_reads_period_and_bound(text, period, bound):
    figure = find_figures(text)[0]
    assert (figure.period, figure.bound) == (period, bound)


def test_a_range_shares_its_unit():
    assert [(figure.kind, figure.unit) for figure in find_figures("5-10 business days")] == [
        ("duration", "business day")
    ] * 2


@given(st.integers(1, 10**10))
def test_english_and_continental_digits_give_the_same_amount(cents):
    english = f"{cents // 100:,}.{cents % 100:02}"
    continental = english.translate(str.maketrans(",.", ".,"))
    for text in (f"€{english}", f"{continental} €", f"{continental.replace('.', ' ')} euros"):
        assert only(f"It is {text} in all.").amounts == (Fraction(cents, 100),)


@given(st.integers(0, 999_999))
def test_words_give_the_same_amount_as_digits(number):
    assert only(f"You pay {in_words(number)} dollars.").amounts == (number,)


@given(st.dates(date(1990, 1, 1), date(2090, 1, 1)), st.dates(date(1990, 1, 1), date(2090, 1, 1)))
def test_dates_agree_exactly_when_they_are_the_same_day(one, two):
    forms = [f"{one:%B} {one.day}, {one.year}", f"{one.day} {one:%b} {one.year}", f"{one}", f"{one:%d.%m.%Y}"]
    for form in forms:
        assert only(form).same_value(only(f"{one}"))
        assert only(form).same_value(only(f"{two}")) == (one == two)


PIECES = "$|€|0|1|31|2025|1.200|,|.|:|/|-|**|%|a|per|days|March|may|İ|ſ|٣|３|²|½|万|日|one|half|\n|\0|\ud800| | | "


@given(st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=3), max_size=14).map("".join))
def test_any_text_gives_figures_in_order_that_equal_themselves(text):
    end = 0
    for figure in find_figures(text):
        assert end <= figure.start < figure.end
        assert text[figure.start : figure.end] == figure.text
        assert figure.same_value(figure)
        end = figure.end
