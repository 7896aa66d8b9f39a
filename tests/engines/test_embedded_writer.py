import asyncio

import pytest

from kbcheck.domain.articles import Block, Chunk, Passage, passages
from kbcheck.domain.judging import Case
from kbcheck.domain.questions import Brief, Draft, Target
from kbcheck.domain.text import terms
from kbcheck.engines.embedded.ask.critic import Rating
from kbcheck.engines.embedded.writer import write_questions
from kbcheck.questions.filters import fault
from kbcheck.scoring.form import bare_yes_or_no
from kbcheck.text.facts import find_facts
from tests.support.model import real_entailment, real_question_model


def proposing(*questions):
    """A model that offers these questions, whatever it is shown."""

    async def propose(prompts, opening):
        propose.prompts += prompts
        return [[question for question in questions if question.startswith(opening)] for _ in prompts]

    propose.prompts = []
    return propose


async def whole_text(question, text):
    return text


async def all_good(prompt, question):
    return Rating(1, 0, 0)


def drafts_for(blocks, model, title="", scope="", count=5, read=whole_text, rate=all_good, **more):
    blocks = tuple(Block(block) if isinstance(block, str) else block for block in blocks)
    brief = Brief(title, scope, (Chunk("start", blocks),), count, **more)
    return asyncio.run(write_questions(brief, model or proposing(), read, rate))


def written(*blocks, model=None, **options):
    return {draft.question: draft.expected for draft in drafts_for(blocks, model, **options)}


def row(*cells, header=(), headings=()):
    return Block(" | ".join(cells), "row", headings, cells=cells, header=header)


VALUES = {
    "Staff get 22 days of paid vacation.": ("How many", "22 days"),
    "The hotel limit is $180 per night.": (("What is", "How much"), "$180 per night"),
    "Claims must be filed within 9 days of treatment.": ("How", "Within 9 days"),
    "Passwords expire every 90 days.": ("How often", "Every 90 days"),
}
RULES = [
    "Business trips must be approved by the team lead.",
    "If you lose your badge, call the front desk.",
    "Contractors cannot use the gym.",
    "The warranty does not cover water damage.",
    "The Supplier agrees not to subcontract the work.",
    "You can export reports as spreadsheets.",
]


def test_the_real_model_asks_for_each_fact_in_its_own_words_and_no_bare_yes_or_no_passes():
    drafts = drafts_for([*VALUES, *RULES], real_question_model().alternatives, count=20, rate=real_entailment().rate)
    assert {draft.quote for draft in drafts} == {*VALUES, *RULES}
    for draft in drafts:
        assert "“" not in draft.question and len(set(terms(draft.question)) & set(terms(draft.quote))) >= 2
        assert fault(draft, [draft.fact.passage], []) is None
        if draft.quote in VALUES:
            assert draft.question.startswith(VALUES[draft.quote][0]) and draft.fact.value in draft.expected
        else:
            assert " not " not in draft.question and "cannot" not in draft.question
            assert all(bare_yes_or_no(Case(draft.question, draft.expected, no)) for no in ("Yes, you can.", "No."))


def test_the_real_model_tells_cells_apart_and_names_what_a_pronoun_stands_for():
    model = real_question_model().alternatives
    cells = written(row("MRI", "$300", "$600", header=("Service", "In-network copay", "Yearly limit")), model=model)
    assert {answer: "limit" in asked for asked, answer in cells.items() if "MRI" in asked} == {"$300": 0, "$600": 1}
    [asked] = written("Visitors get a parking permit. It costs $12 a day.", model=model, count=1)
    assert "parking permit" in asked


@pytest.mark.parametrize(
    "unsound",
    [
        "How much is the gym fee in Paris?",
        "How much is the gym fee after 3 years?",
        "How much is this fee?",
        "Is the gym fee high?",
        "Can you tell me whether there is a gym fee?",
        "How much is the gym fee for the gym fee?",
        "How much is the gym",
        "Why is the gym fee $20?",
        "What happens if I pay the gym fee?",
    ],
)
def test_a_question_that_invents_points_or_can_be_guessed_gives_way(unsound):
    model = proposing(unsound, "How much does the gym cost?")
    assert written("The gym fee is $20.", model=model) == {"How much does the gym cost?": "$20"}


def test_a_question_on_the_sentence_before_gives_way():
    things = ("travel expenses", "the travel expenses of a trial")
    model = proposing(*(f"Can you tell me whether {thing} are covered?" for thing in things))
    found = written("Travel expenses of a trial are not covered. New drugs are not covered.", model=model, count=2)
    assert {"travel" in asked.lower(): answer[:6] for asked, answer in found.items()} == {
        True: "Travel",
        False: "New dr",
    }


def test_a_question_that_asks_for_the_sentences_other_figure_gives_way():
    answers = {"How many cards can I get a year?": "3", "How many cards can I get in all?": "10"}

    async def read(question, text):
        return answers[question]

    asked = written("You can get 3 cards a year and 10 in all.", model=proposing(*reversed(answers)), read=read)
    assert {question: expected.split()[0] for question, expected in asked.items()} == answers


def test_the_critic_prefers_a_question_that_reads_well():
    garbled, good = "What should I use the blue form?", "What should I use the blue form for?"
    sentence = "You should use the blue form for travel claims."
    assert list(written(sentence, model=proposing(garbled, good), rate=real_entailment().rate)) == [good]


def test_a_plain_question_is_better_than_one_that_is_off_target():
    async def off_target(prompt, question):
        return Rating(0, 0, 1)

    asked = written("Rooms cost $180 per night.", model=proposing("How much is a room service?"), rate=off_target)
    assert list(asked) == ["Rooms cost how much per night?"]


def test_the_model_never_sees_the_figure_that_it_asks_for():
    written("Gifts over $50 are reported within 9 days.", model=(model := proposing()), title="Gifts | Acme")
    assert sorted(model.prompts) == [
        "Article: Gifts Ask about: Gifts over $50 are reported within [N days].",
        "Article: Gifts Ask about: Gifts over [$N] are reported within 9 days.",
    ]


PLAIN = """
Staff get 22 days of paid vacation. | Staff get how many days of paid vacation? | 22 days
Badges last two years. | Badges last how many years? | Two years
Rooms cost $180 per night. | Rooms cost how much per night? | $180 per night
Offices open at 9:00 am. | What should I know about “Offices open”? | 9:00 am
Smoking is prohibited. | What should I know about “Smoking”? | Smoking is prohibited
Contractors cannot use the gym. | What should I know about “Contractors … use the gym”? | Contractors cannot
help@acme.com handles access requests. | What should I know about “handles access requests”? | help@acme.com
Los invitados no pueden usar la red de la empresa. | ¿Los invitados pueden usar la red de la empresa o no? | Los
Auszubildende und Gäste im Lager dürfen nicht rauchen. | Was gilt für „Auszubildende und Gäste im Lager“? | Aus
Der Zuschuss beträgt 50 € pro Monat. Er ist für die Fahrt. | Wie viel beträgt der Zuschuss? | 50 € pro Monat
試用期間は3か月とする。 | 試用期間は何か月としますか？ | 3か月
"""


@pytest.mark.parametrize("line", PLAIN.strip().splitlines())
def test_what_the_model_cannot_word_gets_a_plain_question(line):
    statement, question, answer = line.split(" | ")
    assert written(statement)[question].startswith(answer)


def test_a_sentence_that_runs_on_is_not_sent_to_the_bot_whole():
    [(asked, expected)] = written(f"Staff who {'work and travel and ' * 60}stay pay $20 a day.").items()
    assert len(asked) < 200 and "$20" in expected


@pytest.mark.parametrize(
    ("text", "question", "expected"),
    [
        ("You can keep up to 5 unused badges for guests.", "How many can I keep for guests?", "Up to 5 unused badges"),
        ("However, guests must sign in.", "What must guests do?", "Guests must sign in"),
        ("If late, guests must sign in.", "What must guests do?", "If late, guests must sign in"),
        ("Sometimes, guests must sign in.", "What must guests do?", "Sometimes, guests must sign in"),
        ("Please note that guests must sign in.", "What must guests do?", "Guests must sign in"),
        ("Guests must use the side door, which is blue.", "What must guests use?", "Guests must use the side door"),
        (
            "Guests must use keys, but only at night.",
            "What must guests use?",
            "Guests must use keys, but only at night",
        ),
    ],
)
def test_the_expected_answer_is_cut_from_the_article_and_keeps_its_conditions(text, question, expected):
    assert written(text, model=proposing(question)) == {question: expected}


def test_an_item_is_expected_with_the_line_that_opens_its_list():
    assert list(written("The plan does not cover:", "Hearing aids").values()) == [
        "The plan does not cover hearing aids"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "For example, if your stay costs $1,000, you pay $200.",
        "See Section 4 for details.",
        "Sick leave . . . . . . . 12",
        "October 23, 2017",
    ],
)
def test_no_question_is_better_than_a_bad_one(text):
    assert written(text) == {}


def test_a_german_ordinal_ends_no_sentence():
    assert "3. März 2027" in " ".join(written("Die Frist für den Antrag endet am 3. März 2027.").values())


def test_an_faq_keeps_its_own_question():
    asked = Block("Can I book my own hotel?", "heading")
    assert written(asked, "No. Hotels are booked by the travel desk.") == {
        "Can I book my own hotel? What is the rule?": "No. Hotels are booked by the travel desk."
    }


def test_a_question_names_its_scope_and_the_heading_that_sets_it_apart():
    fact, model = "The meal allowance is $65.", proposing("How much is the meal allowance?")
    assert list(written(fact, model=model, scope="Canada")) == ["For Canada, how much is the meal allowance?"]
    siblings = Block(fact, headings=("Paris",)), Block("The meal allowance is $40.", headings=("Lisbon",))
    assert written(*siblings, model=model, title="Travel") == {
        "For Paris, how much is the meal allowance?": "$65",
        "For Lisbon, how much is the meal allowance?": "$40",
    }


@pytest.mark.parametrize("scope", ["US", "IT"])
def test_a_scope_that_is_also_a_common_word_is_named(scope):
    [asked] = written("Staff get 22 days if it suits the team.", scope=scope)
    assert scope in asked.replace(",", "").split()


def test_a_wording_that_fits_another_sentence_too_gives_way():
    exact = "Can you tell me whether the plan covers massage services?"

    async def model(prompts, opening):
        return [[exact if opening else "Which services does the plan cover?"] for _ in prompts]

    asked = written("The plan does not cover massage services.", "The plan covers services in full.", model=model)
    assert asked[exact] == "The plan does not cover massage services"


@pytest.mark.parametrize(
    ("sentence", "circular"),
    [
        ("If you want, you can pick a savings account.", "How can I pick a savings account?"),
        ("Unused leave is not paid when you resign.", "What leave is not paid when I resign?"),
    ],
)
def test_a_question_that_holds_its_whole_answer_gives_way(sentence, circular):
    whether = "Can you tell me whether it is possible?"
    assert list(written(sentence, model=proposing(circular, whether))) == [whether]


def test_a_cell_is_asked_for_with_its_row_where_the_model_leaves_that_out():
    header = ("Event", "Service", "Your Cost")
    rows = [row("If you have surgery", name, "20%", header=header) for name in ("Room", "Surgeon")]
    assert set(written(*rows, model=proposing("What is the cost of surgery?"))) == {
        f"If you have surgery, what is your cost for {name}?" for name in ("Room", "Surgeon")
    }


def test_a_cell_is_asked_for_with_its_column_where_the_model_leaves_that_out():
    glasses = row("Glasses", "20%", "50%", header=("Service", "Cost at a partner shop", "Cost at a non-partner shop"))
    asked = written(glasses, model=proposing("What is the cost of glasses?", "What do glasses cost at a partner shop?"))
    assert asked == {
        "What do glasses cost at a partner shop?": "20%",
        "What is the cost at a non-partner shop for Glasses?": "50%",
    }


def test_a_bare_yes_or_no_beside_a_question_is_not_asked_for():
    assert written(row("Is there a yearly limit?", "No.", header=("Question", "Answer"))) == {}


def test_a_bot_that_only_says_yes_passes_no_cell_that_says_yes():
    (draft,) = drafts_for([row("Jury service", "Yes", header=("Leave", "Full pay"))], None)
    bare, full = (
        Case(draft.question, draft.expected, said, quote=draft.quote) for said in ("Yes", "Yes, with full pay.")
    )
    assert bare_yes_or_no(bare) and not bare_yes_or_no(full)


def test_a_page_number_is_no_figure():
    assert not any(fact.has_value for fact in find_facts(passages([Block("The chart on page 2 lists what you pay.")])))


def test_a_fact_whose_question_is_taken_gets_a_plain_one():
    asked = written("Guests pay $5 for lunch.", "Staff pay $3 for lunch.", model=proposing("How much is lunch?"))
    assert sorted(asked.values()) == ["$3", "$5"]


def test_amounts_come_first_and_avoided_facts_not_at_all():
    facts = "Contractors cannot use the gym.", "The gym fee is $20."
    assert list(written(*facts, count=1).values()) == ["$20"]
    rejected = Draft("What does the gym cost?", "$20", facts[1])
    assert list(written(*facts, avoid=(rejected,)).values()) == ["Contractors cannot use the gym"]


def test_each_fact_that_is_ordered_gets_its_own_question():
    blocks = (Block("A scan takes 30 minutes at first and 20 minutes later. Guests cannot book a scan."),)
    facts = find_facts(passages(blocks))
    drafts = drafts_for(blocks, None, targets=tuple(Target(fact.passage, fact=fact) for fact in facts))
    assert [draft.fact for draft in drafts] == facts
    assert [draft.expected for draft in drafts] == ["30 minutes", "20 minutes", "Guests cannot book a scan"]


def for_edit(block, before, question="", model=None):
    passage = Passage(block.text, block)
    [draft] = drafts_for([block], model, count=1, targets=(Target(passage, before, question),))
    assert draft.quote == block.text and fault(draft, [passage], []) is None
    return draft


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("The copay is $30 for a doctor and $55 for a specialist.", "$50", "$55"),
        ("Staff who, having served 6 years, ask for it, get a sabbatical.", "5 years", "6 years"),
        ("This rises to 30 days after 30 days of illness.", "to 20", "to 30"),
        ("Trips are approved by the finance team.", "line manager", "finance team"),
        ("Nach der Probezeit gibt es für die Reise 12 Tage frei.", "10 Tage", "12 Tage"),
    ],
)
def test_an_edit_gets_a_question_on_what_changed(text, old, new):
    draft = for_edit(Block(text), text.replace(new, old))
    assert new.removeprefix("to ") in draft.expected


def test_an_edited_cell_is_asked_for_and_not_its_neighbour():
    edited = row("MRI", "$300", "$650", header=("Service", "copay", "limit"))
    draft = for_edit(edited, "MRI | $300 | $600", "What is the copay for MRI?")
    assert (draft.question, draft.expected) == ("What is the limit for MRI?", "$650")


def test_the_old_wording_is_kept_only_where_it_asks_for_the_change():
    edited = Block("The copay is $35 for a doctor and $50 for a specialist.")
    before = edited.text.replace("$35", "$30")
    fitting, other = "How much is the copay for a doctor?", "How much is the copay for a specialist?"
    assert {for_edit(edited, before, old, proposing(fitting)).question for old in (fitting, other)} == {fitting}
    own = "How much does the gym cost?"
    assert for_edit(Block("The gym fee is $25."), "The gym fee is $20.", own).question == own


def test_a_question_outlives_a_rewording_that_leaves_its_fact_alone():
    text, asked = "The copay for an MRI scan is $300.", "How much is the copay for an MRI scan?"
    assert for_edit(Block(text), text.replace("copay", "copya"), asked, proposing(asked)).question == asked
