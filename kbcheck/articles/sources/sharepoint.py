"""A SharePoint site's document libraries and pages, through Microsoft Graph."""

import re
from collections.abc import AsyncIterator, Iterator
from functools import partial
from html import escape
from urllib.parse import unquote

from httpx2 import URL

from kbcheck.articles.sources.base import Page
from kbcheck.articles.sources.client import Json
from kbcheck.articles.sources.sync import Fate, Sync, as_web_page, path_of, together
from kbcheck.domain.errors import CallError

_VIEW = re.compile(r"/(?:SitePages|_layouts|[^/]+/Forms)/.*\.aspx$", re.IGNORECASE)
"""What follows a site's own address in that of a page or a library."""
_ITEM_FIELDS = "id,name,file,root,deleted,parentReference,webUrl,eTag,createdBy,publication"


async def sync_sharepoint(sync: Sync) -> None:
    await _Site(sync).run()


class _Site:
    """An article's key is its path in Graph."""

    def __init__(self, sync: Sync) -> None:
        self._sync, self._graph = sync, sync.source.graph_url.rstrip("/")
        self._web = sync.client(self._graph)
        self._deleted: set[str] = set()

    async def run(self) -> None:
        source, url = self._sync.source, URL(self._sync.source.url or "")
        path = _VIEW.sub("", url.raw_path.decode().partition("?")[0]).strip("/")
        site = (await self._web.json(f"{self._graph}/sites/{url.host}{f':/{path}' if path else ''}"))["id"]
        drives = [drive async for reply in self._list(f"sites/{site}/drives") for drive in reply["value"]]
        libraries = {drive["name"]: drive["id"] for drive in drives}
        if unknown := [name for name in source.libraries or () if name not in libraries]:
            raise CallError(f"it shows no library '{unknown[0]}', only these: {', '.join(libraries) or 'none'}")
        if source.site_pages:
            async for reply in self._list(f"sites/{site}/pages/microsoft.graph.sitePage"):
                await together(self._take_page(site, page) for page in reply["value"])
        chosen = {name: libraries[name] for name in (libraries if source.libraries is None else source.libraries)}
        for name, drive in chosen.items():
            await self._take_library(name, drive)
        await self._sync.check_missing(partial(self._fate_of, site, {*chosen.values()}))

    def _list(self, path: str) -> AsyncIterator[Json]:
        def following(reply: Json) -> URL | None:
            return URL(reply["@odata.nextLink"]) if "@odata.nextLink" in reply else None

        return self._web.paged(URL(f"{self._graph}/{path}"), following)

    async def _take_library(self, name: str, drive: str) -> None:
        # Only a delta query is sure to return every item while people edit. Of a repeated item, the last one counts.
        items: dict[str, Json] = {}
        async for reply in self._list(f"drives/{drive}/root/delta?$select={_ITEM_FIELDS}"):
            items |= {item["id"]: item for item in reply["value"]}

        async def take(item: Json) -> None:
            key, path = f"drives/{drive}/items/{item['id']}", path_of(name, *reversed([*_names_upwards(item, items)]))
            fetch = partial(self._web.download, f"{self._graph}/{key}/content")
            page = Page(key, path, item["webUrl"], _author(item))
            if self._is_published(page, item.get("publication")):
                await self._sync.take_file(page, item["eTag"], fetch)

        self._deleted |= {f"drives/{drive}/items/{key}" for key, item in items.items() if "deleted" in item}
        await together(take(item) for item in items.values() if "file" in item and "deleted" not in item)

    async def _take_page(self, site: str, found: Json) -> None:
        key = f"sites/{site}/pages/{found['id']}/microsoft.graph.sitePage"
        # Translations have the name of their original, in a folder for each language that only the address shows.
        folders = unquote(found["webUrl"]).partition("SitePages/")[2].split("/")[:-1]
        page = Page(key, path_of("SitePages", *folders, found["name"]), found["webUrl"], _author(found))

        async def fetch() -> bytes:
            content = await self._web.json(f"{self._graph}/{key}?$expand=canvasLayout")
            title = content.get("title") or found["name"].removesuffix(".aspx")
            return as_web_page(title, "".join(map(_html, _web_parts(content.get("canvasLayout") or {}))))

        if self._is_published(page, found["publishingState"]):
            await self._sync.take(page, found.get("eTag") or found["publishingState"]["versionId"], fetch)

    def _is_published(self, page: Page, state: Json | None) -> bool:
        """Graph shows an app the newest draft, so a page that is being edited stays at its last published copy."""
        if not state or state["level"] == "published":
            return True
        if self._sync.wants(page):
            if state["versionId"].startswith("0."):
                self._sync.gone.add(page.key)
                self._sync.skip(page.path, "it is a draft, with no published version", harmless=True)
            elif page.key in self._sync.earlier:
                self._sync.reuse(page)
            else:
                self._sync.skipped[page.path] = "someone is editing it. It is read once that draft is published"
        return False

    async def _fate_of(self, site: str, chosen: set[str], key: str) -> Fate:
        """An item that Graph still shows must be outside the chosen part."""
        if key in self._deleted:
            return "gone"
        source, (kind, holder, *_) = self._sync.source, key.split("/")
        reply = await self._web.follow(f"{self._graph}/{key}")
        if reply.status == 404:
            return "missing or hidden"
        if "deleted" in (found := reply.json()):
            return "gone"
        if kind == "sites":
            is_chosen = source.site_pages and holder == site
        elif source.libraries is None:  # A site's id is its host and two GUIDs, and an item may name only the first.
            is_chosen = found.get("parentReference", {}).get("siteId", site) in site
        else:
            is_chosen = holder in chosen
        return "there" if is_chosen else "gone"


def _names_upwards(item: Json, items: dict[str, Json]) -> Iterator[str]:
    """A delta query gives no paths, only each item's parent."""
    for _ in items:
        if "root" in item:
            return
        yield item["name"]
        item = items.get(item["parentReference"]["id"], {"root": {}})


def _author(item: Json) -> str:
    user = item.get("createdBy", {}).get("user", {})
    return str(user.get("email") or user.get("displayName") or "")


def _web_parts(layout: Json) -> Iterator[Json]:
    columns = [column for section in layout.get("horizontalSections", []) for column in section.get("columns", [])]
    for column in [*columns, layout.get("verticalSection") or {}]:
        yield from column.get("webparts", [])


def _html(part: Json) -> str:
    """Other parts than text give what SharePoint's own search finds in them."""
    if "innerHtml" in part:
        return f"<div>{part['innerHtml'] or ''}</div>"
    data = part.get("data") or {}
    content = data.get("serverProcessedContent") or {}
    rich, plain = (
        {pair["key"]: pair["value"] for pair in content.get(kind) or () if pair.get("value")}
        for kind in ("htmlStrings", "searchablePlainTexts")
    )
    if rich:
        plain.pop("code", None)  # The source of a Markdown part's HTML.
    pieces = [f"<p>{escape(text)}</p>" for text in plain.values()] + [f"<div>{html}</div>" for html in rich.values()]
    if rich or not all(key.lower().endswith("title") for key in plain):
        return "".join(pieces)
    # Titles alone stand for what lies elsewhere, such as a list. The report names an embedded object as unread.
    return f'<object title="{escape(data.get("title") or "a web part")}"></object>'
