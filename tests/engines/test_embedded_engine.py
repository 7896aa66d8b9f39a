import pytest

from kbcheck.config.settings import Settings
from kbcheck.domain.articles import Block, Chunk
from kbcheck.domain.errors import InputError
from kbcheck.domain.judging import Case
from kbcheck.domain.questions import Brief
from kbcheck.engines.embedded.download import ADAPTER, ModelUnavailable, model_files
from kbcheck.engines.embedded.engine import EmbeddedEngine
from tests.support.model import real_entailment, real_model, real_question_model

BRIEF = Brief("Leave", "", (Chunk("start", (Block("Employees receive 10 days of sick leave."),)),), 1)


@pytest.fixture
def no_hub(monkeypatch):
    def refuse(*args, **kwargs):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)


def engine_on(folder):
    return EmbeddedEngine(Settings.model_validate({"model": {"folder": folder}}))


async def writes_and_judges(engine):
    await engine.prepare()
    [draft] = await engine.generate(BRIEF)
    right = await engine.judge(Case(draft.question, draft.expected, "You get 10 days of sick leave."))
    wrong = await engine.judge(Case(draft.question, draft.expected, "You get 3 days of sick leave."))
    return right.passed and not wrong.passed


async def test_once_cached_it_needs_no_network(request):
    real_entailment()
    real_question_model()
    request.getfixturevalue("no_hub")
    engine = EmbeddedEngine(Settings())
    assert await writes_and_judges(engine)
    assert (engine.judge_model, engine.notes) == ("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", [])


async def test_without_the_download_nothing_is_judged(no_hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *args, **kwargs: None)
    with pytest.raises(ModelUnavailable, match=r"could not be downloaded.*model\.entailment_folder") as raised:
        await EmbeddedEngine(Settings()).prepare()
    assert raised.value.exit_code == 3


async def test_a_converted_copy_is_read_from_a_folder():
    real_model()
    engine = engine_on(model_files(None))
    choice = await engine.choose("Who handles claims?", {"a": "Beta"}, "Claims are handled by Acme Health.")
    assert choice.stated == "Acme Health"


@pytest.fixture
def converted(tmp_path):
    """A converted copy by its files' names, which is enough while nothing loads it."""
    for name in ("config.json", "spiece.model", "model.bin", "shared_vocabulary.json"):
        (tmp_path / name).touch()
    return tmp_path


async def test_a_converted_copy_gives_plain_questions_and_says_so(converted):
    engine = engine_on(converted)
    [draft] = await engine.generate(BRIEF)
    assert (draft.question, engine.generator) == ("Employees receive how many days of sick leave?", "rules")
    assert "worded plainly" in engine.notes[0]


async def test_the_copy_that_writes_questions_is_not_taken_to_read(converted):
    (converted / ADAPTER.name).touch()
    with pytest.raises(InputError, match=r"model\.folder.*only write questions"):
        await engine_on(converted).prepare()


@pytest.mark.parametrize("files", [[], ["config.json", "tokenizer.json", "model.safetensors"]])
async def test_a_wrong_entailment_folder_names_its_setting(files, tmp_path):
    for name in files:
        (tmp_path / name).write_text("not a model")
    with pytest.raises(InputError, match=r"model\.entailment_folder"):
        await EmbeddedEngine(Settings(model={"entailment_folder": tmp_path})).prepare()


@pytest.mark.parametrize(
    "files",
    [
        [],
        ["config.json", "spiece.model", "model.safetensors"],
        ["config.json", "spiece.model", "model.bin", "shared_vocabulary.json"],
    ],
)
async def test_a_wrong_folder_is_an_error_and_no_reason_to_use_rules(files, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in files:
        (tmp_path / name).write_text("not a model")
    with pytest.raises(InputError, match=r"model\.folder"):
        await engine_on(tmp_path).prepare()
    assert not list(tmp_path.glob("cache/kbcheck/*.partial"))
