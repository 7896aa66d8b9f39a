"""What holds for every connector to a wiki or a help centre, in whole runs."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from kbcheck.api.doctor import examine
from kbcheck.articles.sources.mirror import Mirror
from kbcheck.articles.sources.remote import sync_source
from kbcheck.config.load import load_settings
from kbcheck.domain.errors import KbcheckError
from tests.support.http import Response, serve
from tests.support.vendors import OWNER, ConfluenceCloud, ConfluenceDataCenter, Graph, Item, Zendesk, running
from tests.support.world import about, world

each_vendor = pytest.mark.parametrize("kind", [ConfluenceCloud, ConfluenceDataCenter, Graph, Zendesk])


@contextmanager
def connected(kind, monkeypatch, login='bearer = "${WIKI_TOKEN}"'):
    items = {
        1: Item("Leave", "Employees get 25 days of vacation."),
        2: Item("Parking", "A parking permit costs $40 a month."),
        3: Item("Laptops", "A laptop is replaced after 4 years."),
        4: Item("Merger", "The merger closes in 60 days.", "draft"),
        5: Item("Gym", "The gym allowance is $55 a month."),
        6: Item("claims.txt", "Submit a claim within 90 days.", parent=1),
    }
    with world(articles=False) as w, running(kind, items) as vendor:
        monkeypatch.setenv("WIKI_TOKEN", vendor.token)
        source = f"{kind.settings.format(url=vendor.url)}\n{login}"
        w.configure(f'[[sources]]\nname = "wiki"\nbackoff_seconds = 0.01\nrequests_per_minute = 1e6\n{source}')
        w.index = [("", item.text) for item in items.values()]
        yield w, vendor


async def synced(w, earlier=None):
    (source,) = w.settings.article_sources
    await sync_source(w.settings, source, {page.key: page for page in earlier.pages.values()} if earlier else {})
    return Mirror.of(w.settings, source).list()


@each_vendor
def test_the_life_of_a_source(kind, monkeypatch):
    with connected(kind, monkeypatch) as (w, vendor):
        w.write("canteen.md", "# Canteen\n\nA coffee costs $2.")
        vendor.interruptions = [Response("", 429, {"Retry-After": "0"}), Response("", 503)]
        first = w.run()
        leave = about(first, "vacation")
        assert sorted(note.name for note in first.articles) == [
            "Canteen",
            "Claims",
            "Gym",
            "Laptops",
            "Leave",
            "Parking",
        ]
        assert (leave.article_url.endswith("/view/1"), leave.article_owner, leave.judgment.passed) == (
            True,
            OWNER,
            True,
        )
        assert [request.headers["Authorization"] for request in vendor.files.requests] == [None]

        vendor.downloads.clear()
        assert (w.run(selection="changed").results, vendor.downloads) == ([], [])

        # A new title with all new text is the same article, which only its key can show.
        vendor.items[1] = Item(
            "Holidays", "Employees get 30 days of vacation. Ask a manager first, in writing.", version=2
        )
        vendor.items[2].state, vendor.items[3].state, vendor.items[6].state = "deleted", "hidden", "deleted"
        vendor.items[5].text, vendor.items[5].version = "", 2
        if kind is Graph:  # It has no word for a deleted site page but 404.
            settings = Path("kbcheck.toml")
            settings.write_text(f'articles.trust_deletions = "Parking.aspx"\n{settings.read_text()}')
        shutil.rmtree(".kbcheck/sources")  # As on a new machine that shares the database.
        second = w.run()
        renamed = about(second, "vacation")
        assert (renamed.question_id, renamed.diagnosis.cause) == (leave.question_id, "stale")
        assert "Holidays" in renamed.article_id
        assert [finding.url for finding in renamed.findings] == [leave.article_url]
        assert {own.question_id for own in second.retired} == {
            about(first, word).question_id for word in ("parking", "claim")
        }
        assert all(any(name in line for line in second.skipped) for name in ("Laptops", "Gym"))

        vendor.items[3].state, vendor.items[5].text = "published", "The gym allowance is $55 a month."
        assert about(w.run(), "laptop").change == "unchanged"


@each_vendor
async def test_only_what_the_vendor_shows_to_be_gone_is_gone(kind, monkeypatch):
    with connected(kind, monkeypatch) as (w, vendor):
        first = await synced(w)
        vendor.items[2].state, vendor.items[3].state, vendor.items[6].state = "unlisted", "moved", "unlisted"
        second = await synced(w, first)
        # Zendesk's one reply with an article's attachments is all that there is to ask.
        # Graph answers 404 for a page that has moved to another site, as it may for a hidden one.
        gone = {Zendesk: ["Laptops", "claims.txt"], Graph: []}.get(kind, ["Laptops"])
        assert second.gone == {path for path in first.ids if any(name in path for name in gone)}
        assert any("Parking" in path for path in second.missed)


@each_vendor
async def test_articles_that_answer_404_together_are_kept_until_a_person_confirms(kind, monkeypatch):
    with connected(kind, monkeypatch) as (w, vendor):
        first = await synced(w)
        for key in (2, 3, 5):
            vendor.items[key].state = "masked"
        second = await synced(w, first)
        assert (second.gone, len(second.missed)) == (set(), 3)
        assert all("articles.trust_deletions" in reason for reason in second.missed.values())
        settings = Path("kbcheck.toml")
        settings.write_text(f'articles.trust_deletions = "*Gym*"\n{settings.read_text()}')
        assert any("Gym" in path for path in (await synced(w, first)).gone)


@each_vendor
async def test_one_404_is_no_deletion_for_an_account_that_may_not_see_everything(kind, monkeypatch):
    with connected(kind, monkeypatch) as (w, vendor):
        first = await synced(w)
        vendor.items[2].state, vendor.role = "masked", "agent"
        second = await synced(w, first)
        ((path, reason),) = second.missed.items()
        assert (second.gone, "Parking" in path, "deleted, or the account" in reason) == (set(), True, True)


@pytest.mark.parametrize("kind", [ConfluenceCloud, ConfluenceDataCenter])
async def test_a_blog_post_and_its_attachment(kind, monkeypatch):
    with connected(kind, monkeypatch) as (w, vendor):
        vendor.items[1].is_post = True
        first, post = await synced(w), {"HR/blog/Leave", "HR/blog/Leave/claims.txt"}
        assert post < set(first.ids)
        vendor.items[1].state = "deleted"
        assert (await synced(w, first)).gone == post


def test_sharepoint_s_other_web_parts(monkeypatch):
    def part(title, plain, rich=None):
        kinds = {"searchablePlainTexts": plain, "htmlStrings": rich or {}}
        content = {kind: [{"key": key, "value": value} for key, value in own.items()] for kind, own in kinds.items()}
        return {"data": {"title": title, "serverProcessedContent": content}}

    with connected(Graph, monkeypatch) as (w, vendor):
        vendor.items = {1: vendor.items[1]}
        vendor.web_parts = [
            part("Markdown", {"code": "A badge costs **$5**."}, {"html": "<p>A badge costs <b>$5</b>.</p>"}),
            part("Call to action", {"overlayText.text": "Enrol within 14 days."}),
            part("List", {"listTitle": "Rates"}),
        ]
        report = w.run()
        assert [about(report, word).evidence for word in ("badge", "enrol")] == [
            "A badge costs $5.",
            "Enrol within 14 days.",
        ]
        assert report.articles[0].warnings == ("An embedded page or file (List) was not read.",)


@each_vendor
async def test_articles_of_one_name_are_all_read_and_keep_their_paths(kind, monkeypatch):
    with connected(kind, monkeypatch) as (w, vendor):
        vendor.items[7] = Item("claims.txt", "Appeal within 30 days.", parent=1)
        first = await synced(w)
        assert len({path for path in first.ids if "claims" in path and path.endswith(".txt")}) == 2
        vendor.items[6].state = "deleted"
        second = await synced(w, first)
        assert (len(second.gone), set(second.ids)) == (1, set(first.ids) - second.gone)
        assert all(first.pages[path].key == page.key for path, page in second.pages.items())


async def test_a_web_page_is_not_taken_for_a_file(monkeypatch):
    with connected(Zendesk, monkeypatch) as (w, vendor):
        vendor.items[6] = Item("claims.pdf", "<html><p>You are being taken to your company's portal.", parent=1)
        assert "in place of the file" in (await synced(w)).missed["en-us/1-Leave/claims.pdf"]


@each_vendor
def test_a_source_that_cannot_be_listed_stops_the_run_and_loses_nothing(kind, monkeypatch):
    with connected(kind, monkeypatch) as (w, vendor):
        w.run()
        elsewhere = Response(status=302, headers={"Location": f"{vendor.files.url}/1"})
        vendor.files.requests.clear()
        for reply in (
            Response("<html><title>Log in</title>"),
            Response({}),
            Response(""),
            Response("", 401),
            elsewhere,
        ):
            vendor.interruptions = [reply] * 3
            with pytest.raises(KbcheckError, match="Can't read the source"):
                w.run()
        vendor.interruptions = []
        assert (w.run(selection="changed").results, vendor.files.requests) == ([], [])


@pytest.mark.parametrize(
    ("kind", "mistake"),
    [
        (ConfluenceCloud, 'spaces = ["HR", "Nope"]'),
        (ConfluenceDataCenter, 'spaces = ["HR", "Nope"]'),
        (Graph, 'libraries = ["Documents", "Nope"]'),
        (Zendesk, 'locales = ["en-us", "Nope"]'),
    ],
)
async def test_doctor_tries_a_source_and_every_name_in_it(kind, mistake, monkeypatch):
    async def checkups():
        return {own.subject: own async for own in examine(w.settings)}

    with connected(kind, monkeypatch) as (w, _):
        w.replies[""] = "Ask somebody else."
        found = await checkups()
        assert found["source wiki"].state == "ok"
        assert "knew none of 3 facts" in found["bot"].summary
        settings = Path("kbcheck.toml")
        settings.write_text(settings.read_text().replace('spaces = "HR"', "") + f"\n{mistake}")
        assert "'nope'" in (await checkups())["source wiki"].summary.lower()


def test_a_sharepoint_page_stays_at_its_published_text_while_it_is_edited(monkeypatch):
    with connected(Graph, monkeypatch) as (w, vendor):
        w.run()
        vendor.items[1] = Item("Leave", "Employees get 99 days of vacation.", "revised", version=2)
        assert "25" in about(w.run(), "vacation").expected


def test_a_token_that_expires_during_a_sync_is_renewed(monkeypatch):
    def issue(request):
        vendor.token = f"issued-{len(login.requests)}"
        return {"access_token": vendor.token, "token_type": "Bearer", "expires_in": 3600}

    def expire_after_three(request):
        if len(vendor.server.requests) == 4:
            vendor.token = "none"
        return vendor.respond(request)

    with serve(issue) as login:
        oauth2 = f'oauth2 = {{token_url = "{login.url}", client_id = "app", client_secret = "${{WIKI_TOKEN}}"}}'
        with connected(Graph, monkeypatch, oauth2) as (w, vendor):
            vendor.server.respond = expire_after_three
            assert (len(w.run().results), len(login.requests)) == (5, 2)


def test_zendesk_must_know_who_asks(monkeypatch):
    with connected(Zendesk, monkeypatch) as (w, vendor), pytest.raises(KbcheckError, match="credentials"):
        vendor.user = None
        w.run()


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ('kind = "confluence"\nurl = "http://127.0.0.1"', "needs the key 'spaces'"),
        ('url = "http://127.0.0.1"\nspaces = "HR"', 'spaces is for kind = "confluence"'),
        ('url = "127.0.0.1/help"', "write the address like"),
        ('url = "http://me:secret@127.0.0.1"', "set basic"),
        ('url = "http://127.0.0.1/a"\n[[sources]]\nurl = "http://127.0.0.1/b"', "give each its own name"),
    ],
)
def test_bad_settings_name_the_fix(tables, message):
    Path("kbcheck.toml").write_text(f"[[sources]]\n{tables}")
    with pytest.raises(KbcheckError, match=message):
        load_settings()
