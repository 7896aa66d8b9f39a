import pytest

from kbcheck.domain.judging import Case
from kbcheck.scoring.form import bare_yes_or_no


@pytest.mark.parametrize("question", ["What is the rule on smoking indoors?", "Can I smoke indoors or not?"])
@pytest.mark.parametrize(
    "reply",
    [
        "No.",
        "No, that is not allowed.",
        "Yes, that's required.",
        "Hi! No, you can't do that. Hope this helps!",
        "Yes, absolutely! That's possible. Let me know if you need anything else.",
        "No, unfortunately that isn't possible under our policy.",
        "Great question! No, you can't. Please contact HR if you need more details.",
    ],
)
def test_a_yes_or_no_that_fits_any_rule_answers_no_open_question(question, reply):
    assert bare_yes_or_no(Case(question, "Smoking indoors is not allowed.", reply))


@pytest.mark.parametrize(
    ("question", "expected", "reply"),
    [
        ("Can I smoke indoors?", "Smoking indoors is not allowed.", "No, that is not allowed."),
        ("What is the rule on smoking indoors?", "Smoking indoors is not allowed.", "No, you can't smoke indoors."),
        ("Is acupuncture covered or not?", "Acupuncture is not covered.", "No, it isn't covered."),
        ("Can you tell me whether I have to pay?", "Shots are free of charge.", "No, you don't have to pay."),
        ("Can you tell me whether I am referred?", "A doctor has to send you.", "Yes, you need a referral."),
        (
            "Can you tell me whether I get a laptop?",
            "Laptops come from the IT desk.",
            "Yes. Ask the IT desk for a laptop.",
        ),
        ("Can you tell me whether there is a fee?", "There is a fee of $20.", "Yes, twenty dollars."),
        ("What does a flu shot cost?", "There is no charge.", "No charge."),
    ],
)
def test_a_no_that_answers_the_question_is_left_to_the_judge(question, expected, reply):
    assert not bare_yes_or_no(Case(question, expected, reply))


@pytest.mark.parametrize("reply", ["Absolutely, go ahead!", "Of course you can.", "Sí, es posible."])
def test_an_assent_in_other_words_answers_no_question_that_offers_both_ways(reply):
    assert bare_yes_or_no(Case("Can you tell me whether I can smoke on the roof?", "You can smoke on the roof.", reply))
