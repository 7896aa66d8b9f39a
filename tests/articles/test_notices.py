"""Notices in other languages than English, from a real server."""

import asyncio
from dataclasses import dataclass

import pytest

from kbcheck.articles import fetching
from kbcheck.articles.sources.mirror import Mirror
from kbcheck.domain.runs import RunRequest, Silent
from kbcheck.domain.text import sentences
from tests.support.http import Response, serve
from tests.support.nginx import menu, page
from tests.support.world import world

FOOTER = "War dieser Artikel hilfreich? Schreiben Sie uns gern, was wir besser machen können. Wir lesen jede Nachricht."
FORM = '<form><input name="u"><input type="password"></form>'


@dataclass
class Texts:
    title: str
    article: str
    rewrite: str
    others: tuple[str, str]
    refusal: str
    maintenance: str
    read_on: str


GERMAN = Texts(
    "Urlaub",
    "Alle Beschäftigten erhalten 25 Urlaubstage im Kalenderjahr. Der Antrag muss zwei Wochen vorher bei der "
    "Führungskraft eingehen. Resturlaub verfällt am 31. März, wenn Sie ihn nicht genommen haben.",
    "Pro Kalenderjahr stehen Ihnen künftig 30 Urlaubstage zu. Ihre Führungskraft entscheidet binnen drei Tagen über "
    "jeden Antrag. Was übrig bleibt, wird als Resturlaub bis Ende Juni übertragen.",
    (
        "Ein Parkausweis kostet 40 Euro im Monat. Sie erhalten ihn am Empfang, wenn Sie ein Auto angemeldet haben.",
        "Ein Laptop wird nach 4 Jahren ersetzt. Bitte geben Sie das alte Gerät bei der IT ab, und löschen Sie nichts.",
    ),
    "Sie haben leider nicht die Berechtigung, die Seite „Urlaub“ zu sehen. Wenn Sie das für einen Irrtum halten, "
    "wenden Sie sich bitte an die Verwaltung des Portals und nennen Sie die Adresse, die Sie aufgerufen haben. Alle "
    "Anfragen werden der Reihe nach bearbeitet. Bis dahin können Sie zur Startseite zurückkehren oder oben suchen.",
    "Wir führen zurzeit Wartungsarbeiten durch, die voraussichtlich bis 18 Uhr dauern. Alle Inhalte sind danach wieder "
    "wie gewohnt erreichbar. Bitte versuchen Sie es in zwei Stunden noch einmal. Wir danken Ihnen für Ihre Geduld.",
    "Zum Weiterlesen bitte anmelden.",
)
SPANISH = Texts(
    "Vacaciones",
    "Todos los empleados tienen 25 días de vacaciones por año natural. La solicitud debe llegar al responsable con dos "
    "semanas de antelación. Los días pendientes caducan el 31 de marzo.",
    "Cada año natural le corresponden 30 días libres. Su responsable contesta cualquier solicitud en tres jornadas. "
    "Puede disfrutar hasta junio de los que queden pendientes.",
    (
        "La tarjeta de aparcamiento cuesta 40 euros al mes. Se recoge en la recepción con el permiso del vehículo.",
        "Los portátiles se cambian cada 4 años. Entregue el equipo antiguo para que el servicio técnico lo borre.",
    ),
    "Lo sentimos, pero su cuenta no tiene autorización para ver la página «Vacaciones». Si cree que se trata de un "
    "fallo, escriba a los administradores del portal e indique la dirección que intentaba abrir. Todos los mensajes se "
    "atienden por orden de llegada. Mientras tanto puede volver al inicio o utilizar el buscador.",
    "Estamos realizando tareas de mantenimiento que durarán hasta las 18 horas. Todos los contenidos volverán a estar "
    "disponibles después. Vuelva a intentarlo dentro de dos horas. Gracias por su paciencia.",
    "Inicie sesión para seguir leyendo.",
)
JAPANESE = Texts(
    "休暇",
    "社員には毎年25日の有給休暇が付与されます。申請は2週間前までに上司へ提出してください。残った日数は3月31日に失効します。",
    "有給休暇は年間30日になりました。上司は申請を3日以内に承認します。未使用の日数は6月末まで繰り越せます。",
    (
        "駐車許可証は月額4000円です。受付で車両を登録してください。",
        "ノートパソコンは4年ごとに交換されます。古い端末は情報システム部に返却してください。",
    ),
    "申し訳ありませんが、「休暇」のページを表示する権限がありません。誤りと思われる場合は、開こうとしたアドレスを添えて"
    "管理者までご連絡ください。お問い合わせには順番に対応いたします。トップページに戻るか、検索をご利用ください。",
    "ただいまメンテナンスを実施しております。終了は18時の予定です。しばらく時間をおいてから再度アクセスしてください。"
    "ご不便をおかけして申し訳ございません。",
    "続きはログイン後に。",
)
each_language = pytest.mark.parametrize("texts", [GERMAN, SPANISH, JAPANESE], ids=["de", "es", "ja"])


class Site:
    def __init__(self, w, texts):
        self.w, self.unknown, self.stranger = w, Response("", 404), None
        self.asked = set()
        self.pages = {"a": page(texts.title, texts.article), "b": page("B", texts.others[0])}
        self.pages["c"], self.home = page("C", texts.others[1]), ""

    def respond(self, request):
        self.asked.add(request.path)
        name = request.path.removeprefix("/help/")
        if self.stranger and not request.headers["Cookie"]:
            return self.stranger if name == "/login" else Response("", 302, {"Location": "/login"})
        return self.pages.get(name, self.unknown) if name else self.home or menu(*self.pages)

    async def held(self):
        """Fetch the site. Returns why each page was held back."""
        await fetching.fetch_sources(self.w.settings, RunRequest(), Silent())
        index = Mirror.of(self.w.settings, *self.w.settings.article_sources).index
        reasons = index.skipped | index.unavailable
        return {path.removeprefix("help/"): why for path, why in reasons.items() if path not in index.harmless}


def html(reply, status=200):
    return Response(reply, status, {"Content-Type": "text/html; charset=utf-8"})


@pytest.fixture
def site(texts):
    def respond(request):
        return html(reply) if isinstance(reply := made.respond(request), str) else reply

    with world(articles=False) as w, serve(respond) as server:
        made = Site(w, texts)
        source = f'name = "s"\nurl = "{server.url}/help/"\nheaders.Cookie = "me"\nrequests_per_minute = 1e6'
        w.configure(f"[[sources]]\n{source}")
        w.run()
        yield made


@each_language
async def test_a_long_notice_under_the_page_s_title_is_no_edit_and_a_rewrite_is_one(site, texts):
    for notice in (texts.refusal, texts.maintenance, (texts.refusal + texts.maintenance) * 8):
        site.pages["a"] = page(texts.title, notice)
        assert "nothing on the same subject" in (await site.held())["a"]
    site.pages["a"] = page(texts.title, texts.rewrite)
    assert await site.held() == {}


@each_language
async def test_a_notice_at_a_new_address_is_no_article(site, texts):
    site.pages["new"] = page("Bonus", *[texts.refusal] * 5, FORM)
    assert "asks to sign in" in (await site.held())["new"]

    site.pages["new"] = page("Bonus", texts.refusal, "ID 4711")
    site.unknown = html(page("?", texts.refusal, "ID 815"), 403)
    assert "made-up address" in (await site.held())["new"]

    site.unknown, site.stranger = Response("", 404), page("Portal", texts.refusal)
    assert "stranger" in (await site.held())["new"]

    site.stranger = None
    site.pages |= {name: page(name.title(), texts.maintenance) for name in ("new", "newer", "newest")}
    assert sorted(await site.held()) == ["new", "newer", "newest"]


@pytest.mark.parametrize("texts", [GERMAN])
async def test_an_article_that_unknown_addresses_lead_to_is_no_notice(site, texts):
    site.pages["intro"], site.unknown = page("Neu", texts.rewrite), Response("", 302, {"Location": "/help/intro"})
    assert await site.held() == {}


@pytest.mark.parametrize("texts", [GERMAN])
async def test_a_sync_loads_the_stored_text_of_downloaded_pages_only(site, texts, monkeypatch):
    def load(*arguments):
        loaded.extend(found := real(*arguments))
        return found

    loaded, real = [], fetching.current_documents
    monkeypatch.setattr(fetching, "current_documents", load)
    site.pages["b"] = site.pages["c"] = Response("", 304)
    site.pages["a"] = page(texts.title, texts.article.replace("25", "30"))
    assert (await site.held(), loaded) == ({}, ["s/help/a"])


@pytest.mark.parametrize("texts", [GERMAN])
def test_what_stays_around_a_notice_makes_it_no_edit(site, texts):
    site.pages = {name: own.replace("</main>", f"<p>{FOOTER}</p></main>") for name, own in site.pages.items()}
    site.pages["long"] = page("Lang", *[texts.rewrite] * 6, texts.maintenance)
    site.w.run()
    site.pages["a"] = page(texts.title, texts.article.replace("Alle Beschäftigten", "Azubis"), FOOTER)
    site.pages["b"], site.pages["c"] = page("B", "Zugriff verweigert.", FOOTER), page("C", FOOTER)
    site.pages["long"] = page("Lang", *[texts.rewrite] * 6, "Zum Weiterlesen bitte anmelden.", FORM)
    assert sorted(asyncio.run(site.held())) == ["b", "c", "long"]


@each_language
def test_a_teaser_is_no_edit_and_a_shortened_article_is_one(site, texts):
    site.pages["a"] = page(texts.title, texts.article, texts.rewrite, FOOTER[:29])
    site.w.run()

    def held(*paragraphs):
        site.pages["a"] = page(texts.title, *paragraphs, FOOTER[:29])
        return asyncio.run(site.held()).get("a", "")

    assert "no more than a stranger" in held(texts.article)
    site.stranger = page("Portal", texts.refusal)
    assert "cut off" in held(texts.article, texts.read_on)
    assert "cut off" in held(texts.article, f"{texts.rewrite[:9]}…")
    assert held(texts.article) == held(texts.article, sentences(texts.rewrite)[0].replace("30", "28")) == ""


@pytest.mark.parametrize("texts", [GERMAN])
def test_a_footer_that_changes_neither_hides_a_teaser_nor_makes_one(site, texts):
    site.pages["a"] = page(texts.title, texts.article, texts.rewrite, "Stand: März 2026", "Hilfreich?", "31 Stimmen")
    site.w.run()
    site.stranger = page("Portal", texts.refusal)
    site.pages["a"] = page(texts.title, texts.article, texts.read_on, "Stand: März 2026", "Hilfreich?", "32 Stimmen")
    assert "cut off" in asyncio.run(site.held())["a"]
    site.pages["a"] = page(texts.title, texts.article, "Stand: Juni 2026", "Hilfreich?", "31 Stimmen")
    assert asyncio.run(site.held()) == {}


@pytest.mark.parametrize("texts", [GERMAN])
def test_a_teaser_may_share_words_with_its_article_and_keep_only_the_opening(site, texts):
    rest = "Sign the form and press Continue. Read the reply with care, because it names the day on which you leave."
    site.pages["a"] = page(texts.title, texts.article, rest, texts.rewrite, texts.maintenance, FOOTER)
    site.w.run()
    site.stranger = page("Portal", texts.refusal)
    for kept in ([texts.article], [texts.article, rest, texts.rewrite]):
        site.pages["a"] = page(texts.title, *kept, "Sign in to continue reading.")
        assert "cut off" in asyncio.run(site.held())["a"]


@pytest.mark.parametrize("texts", [GERMAN])
def test_a_part_that_goes_with_the_session_is_no_edit(site, texts):
    sign_out = '<nav><a href="/logout">Abmelden</a></nav>'
    site.pages["a"] = page(texts.title, texts.article, "Vorstände erhalten 5 Tage mehr.", texts.rewrite) + sign_out
    site.w.run()
    site.pages["a"] = page(texts.title, texts.article, texts.rewrite)
    assert "no more than a stranger" in asyncio.run(site.held())["a"]
    site.pages["a"] += sign_out
    assert asyncio.run(site.held()) == {}


@pytest.mark.parametrize("texts", [GERMAN])
def test_a_notice_in_plain_text_is_no_edit(site, texts):
    site.pages |= {"d.html": page("D", texts.rewrite), "e.txt": Response(FOOTER), "f.txt": Response("Es kostet 5 €.")}
    report = site.w.run()
    errors = {note.article_id.removeprefix("s/help/"): note.error for note in report.articles}
    assert errors == dict.fromkeys(site.pages, ""), f"{errors} {report.stop_reason} {report.skipped} {site.asked}"
    site.pages |= {"d.html": Response("Zugriff verweigert"), "e.txt": Response('{"error": "denied"}')}
    site.pages["f.txt"] = Response("Es kostet 6 €.")
    assert sorted(asyncio.run(site.held())) == ["d.html", "e.txt"]


@pytest.mark.parametrize("texts", [GERMAN])
async def test_a_notice_on_the_whole_site_is_no_article_at_its_start_page(site, texts):
    site.home = page("Wartung", texts.maintenance)
    site.pages = dict.fromkeys(site.pages, site.home)
    assert sorted(await site.held()) == ["a", "b", "c", "help"]


@pytest.mark.parametrize("texts", [GERMAN])
def test_a_start_page_that_loses_its_text_is_reported_and_stops_no_run(site, texts):
    site.home = page("Aktuelles", "Das Sommerfest beginnt um 16 Uhr.") + menu(*site.pages)
    site.w.run()
    site.pages["new"] = page("Neu", texts.rewrite)
    for home in (page("Aktuelles", "Die Kantine bleibt 3 Tage geschlossen.") + menu("new"), menu("new")):
        site.home = home
        errors = {note.article_id: bool(note.error) for note in site.w.run().articles}
        assert (errors["s/help"], errors["s/help/new"]) == (True, False)


@pytest.mark.parametrize("texts", [GERMAN])
async def test_the_made_up_address_leads_the_account_nowhere_outside_the_path(site, texts):
    site.pages["new"] = page("Neu", texts.rewrite)
    site.pages["kbcheck-no-such-page"] = Response("", 302, {"Location": "/shop"})
    site.home, site.stranger = menu("new"), page("Portal", texts.refusal)
    assert (await site.held(), "/login" in site.asked, "/shop" in site.asked) == ({}, True, False)
