"""A website behind a real nginx, in whole runs."""

import gzip
import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from fpdf import FPDF

from kbcheck.api import upkeep
from kbcheck.api.status import status
from kbcheck.config.runs import Gates
from kbcheck.domain.errors import KbcheckError
from kbcheck.domain.runs import now
from kbcheck.reports.gates import verdict
from tests.support.cli import kbcheck
from tests.support.http import Response, serve
from tests.support.nginx import menu, nginx, page, sitemap
from tests.support.world import about, world

FACTS = {
    "leave": "Employees get 25 days of vacation.",
    "parking": "A parking permit costs $40 a month.",
    "laptops": "A laptop is replaced after 4 years.",
}
MORE = "Write to the service desk with anything else, and they will be glad to help."
APOLOGY = (
    "We are sorry about this, and know that it is a nuisance when you are in a hurry. If you think it is a mistake, "
    "write to the service desk with the address that you tried and the time of day. Until then you can go back to the "
    "start page, or use the search box above."
)
LOGIN = page("Welcome", "Please tell us who you are.", '<form><input name="u"><input type="password"></form>')


@pytest.fixture
def w():
    with world(articles=False) as made:
        made.index = [("", fact) for fact in FACTS.values()]
        yield made


def publish(site, *more_links):
    site.put("help/index.html", menu(*(f"{name}.html" for name in FACTS), *more_links))
    for name, fact in FACTS.items():
        site.put(f"help/{name}.html", page(name.title(), fact, MORE))


def connect(w, url, extra=""):
    w.configure(f'[[sources]]\nname = "s"\nurl = "{url}"\nretries = 0\nrequests_per_minute = 1e6\n{extra}')


def ids(report):
    return sorted(note.article_id.removeprefix("s/help/") for note in report.articles)


def pdf(text):
    document = FPDF()
    document.add_page()
    document.set_font("helvetica")
    document.cell(text=text)
    return bytes(document.output())


def test_a_crawl_stays_inside_and_downloads_only_what_changed(w, monkeypatch):
    monkeypatch.setenv("KEY", "key-1a2b3c4d")
    with serve(lambda request: page("Other", "It costs $1.")) as other:
        rules = f"location = /help/out {{ return 301 {other.url}/; }} location = /help/up {{ return 302 /shop.html; }}"
        with nginx(rules) as site:
            links = ["out", "up", "../shop.html", "%2e%2e/shop.html", "/help-old/a.html", f"{other.url}/help/a.html"]
            links += ["secret.html", "leave.html?utm_source=x#top", "leave.html?print=1", "dead.html", "mailto:a@b.c"]
            publish(site, *links, "forms", "/files/a.pdf", "/old/b.pdf", "logo.png", "http://[bad")
            site.put("robots.txt", "User-agent: *\nDisallow: /*/secret")
            site.put("sitemap.xml", sitemap(f"{site.url}/help/unlinked.html", f"{site.url}/shop.html"))
            site.put("help/unlinked.html", page("Gym", "The gym allowance is $55 a month."))
            site.put("help/forms/index.html", page("Forms", "Send a form within 10 days."))
            site.put("files/a.pdf", pdf("Submit a claim within 90 days."))
            connect(w, f"{site.url}/help", 'also = "/files"\nheaders.x-key = "${KEY}"')
            report = w.run()
            assert ids(report) == [
                "forms",
                "laptops.html",
                "leave.html",
                "parking.html",
                "s/files/a.pdf",
                "unlinked.html",
            ]
            assert about(report, "vacation").article_url == f"{site.url}/help/leave.html"
            skipped = [line.partition(": ")[0].removeprefix("s/") for line in report.skipped]
            assert skipped == ["help/out", "help/secret.html", "help/up", "help", "old/b.pdf"]
            outside = {
                path for path in site.requests() if not path.startswith("/help") or "secret" in path or "-old" in path
            }
            assert (outside, other.requests) == ({"/robots.txt", "/sitemap.xml", "/files/a.pdf"}, [])

            site.put("help/leave.html", page("Leave", FACTS["leave"].replace("25", "30"), MORE))
            site.put("help/parking.html", page("Parking", FACTS["parking"], MORE) + "<script>nonce = 2</script>")
            report = w.run(selection="changed")
            assert (ids(report), about(report, "vacation").diagnosis.cause) == (["leave.html"], "stale")
            downloaded = {path for path, code in site.requests().items() if code == 200 and path.startswith("/help")}
            assert downloaded == {"/help/leave.html", "/help/leave.html?print=1", "/help/parking.html"}


def test_only_a_deletion_is_read_as_one(w):
    notice = page("Back soon", *["We are working on the site, and it will be back in a moment."] * 9)
    troubles = [
        {"help/leave.html": LOGIN},
        {"help/leave.html": ""},
        {"help/leave.html": page("Leave", "Sign in to read this article.")},
        {"help/leave.html": page("Oops", "No entry.")},
        {"help/leave.html": "<!doctype html><div id=app></div><script src=app.js></script>"},
        {"help/leave.html": notice, "help/parking.html": notice},
        {"help/leave.html": page("Leave", f"Access to this page is denied. {APOLOGY}")},
        {"help/leave.html": page("Page not found", FACTS["leave"], MORE, APOLOGY)},
        {
            "help/leave.html": page(
                "Wartungsarbeiten", *["Wir sind bald wieder für Sie da, bitte haben Sie Geduld."] * 6
            )
        },
        {"help/leave.html.403": ""},
        {"help/leave.html.503": ""},
        {"help/leave.html.login": "", "help/login.html": LOGIN},
        {"robots.txt": "User-agent: kbcheck\nDisallow: /help/leave"},
    ]
    with nginx() as site:
        publish(site)
        connect(w, f"{site.url}/help/")
        first = w.run()
        for files in troubles:
            for name, content in files.items():
                site.put(name, content)
            with pytest.raises(KbcheckError, match=r"leave.html: .* Its questions are kept"):
                w.run(selection="changed")
            for name in files:
                site.delete(name)
            publish(site)
        shutil.rmtree(".kbcheck/sources")  # As on a new machine that shares the database.
        site.put("help/leave.html", page("Oops", "No entry."))
        with pytest.raises(KbcheckError, match=r"leave.html: .* like a notice"):
            w.run(selection="changed")
        publish(site)
        site.put("help/index.html", menu("leave.html"))
        site.delete("help/parking.html")
        report = w.run()
        assert [own.question_id for own in report.retired] == [about(first, "parking").question_id]
        changes = sorted((result.kind, result.change) for result in report.results)
        assert changes == [("direct", "unchanged"), ("direct", "unchanged"), ("removed", "new")]

        site.put("help/index.html", LOGIN)
        with pytest.raises(KbcheckError, match="sign-in page"):
            w.run()


def test_a_rewrite_is_an_edit_and_one_like_a_notice_can_be_confirmed(w):
    with nginx() as site:
        publish(site, "gym.html")
        site.put("help/gym.html", page("An error occurred", APOLOGY))
        connect(w, f"{site.url}/help/")
        w.run()
        site.put("help/gym.html", page("Gym", "The gym allowance is $55 a month."))
        site.put("help/leave.html", page("Time off", FACTS["leave"].replace("25", "30"), MORE, "Log in to book it."))
        site.put("help/parking.html", page("Parking", "Drivers pay $50 each month for a place.", APOLOGY))
        site.put("help/laptops.html", page("Devices", "Phones last 36 months.", APOLOGY))
        assert [note.article_id for note in w.run().articles if note.error] == ["s/help/laptops.html"]
        settings = Path("kbcheck.toml")
        settings.write_text(f'articles.trust_rewrites = "laptops.html"\n{settings.read_text()}')
        assert "36 months" in about(w.run(selection="changed"), "phones").expected


def test_a_notice_at_a_new_address_is_no_article_and_no_silent_gap(w):
    notices = {
        "a": page("Access denied | Acme", APOLOGY),
        "b": page("503 Service Temporarily Unavailable", MORE),
        "b2": page("Error 404", APOLOGY, MORE),
        "c": page("Acme", "The site is currently down for an upgrade.", MORE),
        "d": page("Bonus", "Sign in to read this article."),
        **dict.fromkeys("efg", page("Zugriff verweigert", "Sie haben keine Berechtigung.")),
    }
    articles = {
        "h": page("Fix 'Access denied' in Outlook", "This article explains how to sign in.", "Wait 15 minutes."),
        "i": page("Maintenance", "The lift is serviced every 6 months.", "Log in to see this page in French."),
    }
    with nginx() as site:
        pages = notices | articles | {"node/12": page("Leave", FACTS["leave"], MORE)}
        publish(site, *(f"{name}.html" for name in pages))
        for name, content in pages.items():
            site.put(f"help/{name}.html", content)
        connect(w, f"{site.url}/help/")
        report = w.run()
        untested = [note.article_id for note in report.articles if "notice" in note.error]
        assert sorted(untested) == [f"s/help/{name}.html" for name in notices]
        assert "s/help/node/12.html: it has the same text as another page, which is tested" in report.skipped
        settings = Path("kbcheck.toml")
        settings.write_text(f'articles.trust_rewrites = ["a.html", "e.html"]\n{settings.read_text()}')
        assert sum("notice" in note.error for note in w.run().articles) == 4


@pytest.mark.parametrize("way_out", ["410", "setting"])
def test_a_404_behind_a_sign_in_is_no_deletion_until_it_is_confirmed(w, way_out):
    rules = """if ($http_cookie != "me") { return 302 /login; }
        if (-f $document_root$uri.410) { return 410; } if (-f $document_root$uri.301) { return 301 /help/none; }"""
    with nginx(rules) as site:
        publish(site)
        connect(w, f"{site.url}/help/", 'headers.Cookie = "me"')
        first = w.run()
        site.delete("help/leave.html")
        site.put("help/parking.html.301")
        report = w.run()
        held = [note.error for note in report.articles if note.error]
        assert ["deleted, or the account" in error and "trust_deletions" in error for error in held] == [True, True]
        assert (report.retired, verdict(report, Gates(max_wrong=0)).exit_code) == ([], 3)
        site.delete("help/parking.html.301")
        if way_out == "410":
            site.put("help/leave.html.410")
        else:
            settings = Path("kbcheck.toml")
            settings.write_text(f'articles.trust_deletions = "s"\n{settings.read_text()}')
        report = w.run()
        assert [own.question_id for own in report.retired] == [about(first, "vacation").question_id]
        assert [note.error for note in report.articles if note.error] == []


def test_citing_a_restricted_page_by_an_address_without_its_name_is_a_leak(w):
    def respond(request):
        pages = {"/view?id=7": page("Leave", FACTS["leave"]), "/view?id=8": page("Parking", FACTS["parking"])}
        return (pages | {"/": menu("view?id=7", "view?id=8")}).get(request.path, Response("", 404))

    with serve(respond) as site:
        rule = 'articles.rules = [{match = "*=7", scope = "HR", restricted = true}]'
        audiences = 'bot.audiences = {staff = {}, hr = {scopes = ["HR"]}}'
        w.configure(f'articles.path = "{site.url}/"\n{rule}\n{audiences}')
        for page_id, passed in ((8, True), (7, False)):
            w.replies[""] = {"answer": "I don't know.", "sources": [f"{site.url}/view?id={page_id}"]}
            assert [own.judgment.passed for own in w.run().results if own.kind == "restricted"] == [passed]


@pytest.mark.parametrize("doubt", ["sitemap still lists it", "no longer be allowed", "3 of 4 articles"])
def test_a_404_that_may_be_a_lost_permission_retires_nothing(w, doubt):
    with nginx() as site:
        publish(site, "gym.html")
        site.put("help/gym.html", page("Gym", "The gym allowance is $55 a month."))
        site.put("help/sitemap.xml", sitemap(*[f"{site.url}/help/leave.html"] * ("sitemap" in doubt)))
        connect(w, f"{site.url}/help/", 'headers.Cookie = "me"' * ("allowed" in doubt))
        w.run()
        for name in FACTS if "3" in doubt else ["leave"]:
            site.delete(f"help/{name}.html")
        report = w.run()
        (held,) = [note for note in report.articles if note.article_id == "s/help/leave.html"]
        assert (report.retired, doubt in held.error) == ([], True)
        for name in FACTS:
            site.put(f"help/new/{name}.html", page(name.title(), FACTS[name], MORE))
        site.put("help/gym.html", page("Gym", "The allowance is $55.") + menu(*(f"new/{name}.html" for name in FACTS)))
        assert about(w.run(), "vacation").change == "unchanged"


def test_a_site_s_style_sheets_refresh_and_sign_out_link(w):
    with nginx() as site, serve(lambda request: ".older{text-decoration:line-through}") as other:
        sheets = f'<link rel="stylesheet" href="/site.css"><link rel="stylesheet" href="{other.url}/a.css">'
        site.put("help/index.html", '<meta http-equiv="Refresh" content="0; URL=parking.html">')
        site.put("site.css", '@import url("theme/more.css"); a{color:red}')
        site.put("theme/more.css", ".was{text-decoration:line-through}")
        permit = "A parking permit costs <b class=older>$30</b> <b class=was>$35</b> $40 a month."
        site.put("help/parking.html", sheets + menu("logout", "?do=signout") + page("Parking", permit))
        connect(w, f"{site.url}/help/")
        report = w.run()
        assert report.results[0].evidence == "A parking permit costs $30 $40 a month."
        assert (any(f"add {other.url}/ to" in line for line in report.skipped), other.requests) == (True, [])
        assert [path for path in site.requests() if "out" in path] == []

        connect(w, f"{site.url}/help/", f'also = "{other.url}/"\nheaders.Cookie = "me"')
        assert {own.evidence for own in w.run().results if own.kind == "direct"} == {FACTS["parking"]}
        assert [request.headers["Cookie"] for request in other.requests] == [None]
        site.put("theme/more.css.503")
        assert w.run(selection="changed").results == []


def test_sitemaps_and_a_moved_page(w):
    with nginx(
        "location = /help/leave.html { if (!-f $request_filename) { return 301 /help/time-off.html; } }"
    ) as site:
        publish(site)
        site.put(
            "help/leave.html", page("Leave", FACTS["leave"], '<a href="a.pdf">Form</a> <a href="laptops.html">IT</a>')
        )
        site.put("help/a.pdf", pdf("Submit a claim within 90 days."))
        site.put(
            "sitemap.xml", sitemap(*(f"{site.url}/{name}" for name in ("a.xml.gz", "b.xml", "c.xml")), kind="sitemap")
        )
        site.put("a.xml.gz", gzip.compress(sitemap(f"{site.url}/help/leave.html").encode()))
        site.put("b.xml", sitemap(f"{site.url}/help/parking.html"))
        connect(w, f"{site.url}/sitemap.xml")
        first = w.run()
        assert ids(first) == ["a.pdf", "leave.html", "parking.html", "s/c.xml"]
        assert [line.partition(", ")[0] for line in first.skipped] == ["s/c.xml: this sitemap was not read"]
        (site.root / "help/leave.html").rename(site.root / "help/time-off.html")
        moved = about(w.run(), "vacation")
        assert (moved.question_id, moved.article_id) == (about(first, "vacation").question_id, "s/help/time-off.html")


@pytest.mark.parametrize(("lastmod", "downloads"), [("2026-03-01T10:00:00Z", 1), ("2026-03-01", 1), ("TODAY", 2)])
def test_a_site_without_etags_in_a_legacy_encoding(w, lastmod, downloads, monkeypatch):
    def respond(request):
        if request.path == "/kbcheck-no-such-page":
            return Response("", 404)
        if request.path == "/sitemap.xml":
            return sitemap(f"{site.url}/a").replace("</loc>", f"</loc><lastmod>{modified}</lastmod>")
        czech = page("Přesčasy", "Příplatek činí 25 Kč.").encode("iso-8859-2")
        return Response(czech, headers={"Content-Type": "text/html; charset=iso-8859-2"})

    modified = lastmod.replace("TODAY", str(now().date()))
    with serve(respond) as site:
        connect(w, f"{site.url}/sitemap.xml")
        assert [w.run().articles[0].name for _ in range(2)] == ["Přesčasy"] * 2
        assert [request.path for request in site.requests].count("/a") == downloads
        monkeypatch.setattr("kbcheck.articles.sources.website.now", lambda: now() + timedelta(days=8))
        w.run()
        assert site.requests[-1].path == "/a"


def test_a_typed_address_from_the_first_run_to_forget(w):
    with nginx() as site:
        publish(site)
        site.put("shop/index.html", page("Shop", "Shipping takes 5 hours."))
        w.configure('articles.path = "kb"\nlimits.articles_per_run = 2')
        assert "leave.html" in kbcheck("run", f"{site.url}/help/", "--dry-run").stdout
        assert kbcheck("run", f"{site.url}/help/", "--out", "out").returncode == 0
        link = f"{site.url}/help/leave.html"
        assert link in [result["article_url"] for result in json.loads(Path("out/report.json").read_text())["results"]]
        assert f'href="{link}"' in Path("out/report.html").read_text()
        assert w.run(paths=(f"{site.url}/shop/",)).retired == []

        w.configure(f'articles.path = "{site.url}/help/"')
        assert "tried 3 articles" in kbcheck("doctor").stdout
        assert FACTS["leave"] in kbcheck("extract", link).stdout
    assert [article.questions for article in status(w.settings).articles] == [1, 1, 0]
    for name, word in ((link, b"vacation"), ("127.0.0.1/help/parking.html", b"permit")):
        assert "fetches it again" in upkeep.forget_article(w.settings, name)[-1]
        assert [file for file in Path(".kbcheck").rglob("*") if file.is_file() and word in file.read_bytes()] == []


def test_folders_beside_each_other(w):
    w.write("leave.md", FACTS["leave"])
    Path("more").mkdir()
    Path("more/parking.md").write_text(FACTS["parking"])
    w.configure('[[sources]]\nkind = "folder"\nname = "site"\npath = "more"')
    assert ids(w.run()) == ["leave.md", "site/parking.md"]
    for typed, expected in {"kb": "leave.md", "more/parking.md": "site/parking.md", "site": "site/parking.md"}.items():
        report = w.run(paths=(typed,))
        assert (ids(report), report.retired) == ([expected], [])
