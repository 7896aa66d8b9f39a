"""GET requests to one source: paced, retried, bounded in size, and with credentials for its own host alone."""

import json
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import httpx2

from kbcheck.calls import Caller, Retry, error_detail, raise_for_status
from kbcheck.config.access import Access
from kbcheck.config.secrets import expand, looks_like_key
from kbcheck.config.settings import Settings
from kbcheck.config.sources import SourceSettings
from kbcheck.domain.errors import CallError, InputError
from kbcheck.extractors.problems import MEGABYTE
from kbcheck.network import open_client, same_site

USER_AGENT = "kbcheck"
MOST_REDIRECTS = 8
GONE = (404, 410)
Json = dict[str, Any]
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


@dataclass(frozen=True, slots=True)
class Reply:
    url: httpx2.URL
    status: int
    headers: httpx2.Headers
    body: bytes
    charset: str | None
    redirect: httpx2.URL | None

    def content(self) -> bytes:
        """The body of a successful reply."""
        if self.redirect:
            raise CallError(f"it redirects to {without_query(self.redirect)}, as it would to a sign-in page")
        if self.status != 200:
            detail = error_detail(self.body.decode(errors="replace"))
            said = f"it answered HTTP {self.status}{f' ({detail})' if detail else ''}"
            advice = ". Check the source's credentials and their permissions" if self.status in (401, 403) else ""
            raise CallError(said + advice)
        return self.body

    def markup(self) -> bytes:
        """A web page's bytes. The header's encoding is not kept with them, so a byte-order mark states it."""
        if self.charset:
            with suppress(LookupError):
                return self.body.decode(self.charset, "replace").lstrip("\ufeff").encode("utf-8-sig")
        return self.body

    def json(self) -> Json:
        if self.status == 404:
            raise CallError(f"it answered HTTP 404 for {self.url.path}. Check the source's kind and url")
        with suppress(ValueError):
            if isinstance(found := json.loads(self.content()), dict):
                return found
        raise CallError(f"it answered with {error_detail(self.body.decode(errors='replace')) or 'nothing'}, not JSON")


class WebClient:
    def __init__(self, settings: Settings, source: SourceSettings, home: str) -> None:
        """Only requests to the scheme, host and port of `home` carry the source's credentials."""
        self.home = httpx2.URL(home)
        self._source, self._redact = source, settings.redact
        self._most_mb = settings.articles.limits.file_mb
        self._caller = Caller("it", source, self._redact)
        options: Json = {"timeout": httpx2.Timeout(None, connect=10), "headers": {"User-Agent": USER_AGENT}}
        anonymous = Access.model_construct(proxy=source.proxy, ca_file=source.ca_file)
        self._own = open_client(home, source, self._redact, **options)
        self._elsewhere = open_client(home, anonymous, self._redact, **options)
        for name, template in source.headers.items():
            line = f"{name}: {(value := expand(template).strip())}"
            if not (line.isascii() and line.isprintable()):
                raise InputError(f"its header '{name}' holds a line break or a character that HTTP doesn't allow")
            self._own.headers[name] = value
            self._redact.add(*filter(looks_like_key, value.split()))

    async def aclose(self) -> None:
        await self._own.aclose()
        await self._elsewhere.aclose()

    def slow_to(self, requests_per_minute: float) -> None:
        if requests_per_minute < (self._source.requests_per_minute or float("inf")):
            slower = self._source.model_copy(update={"requests_per_minute": requests_per_minute})
            self._caller = Caller("it", slower, self._redact)

    async def get(self, url: httpx2.URL | str, headers: dict[str, str] | None = None) -> Reply:
        """One reply, which may be a refusal or a redirect. Raises `CallError` when retries bring none."""
        return await self._caller.call(partial(self._attempt, httpx2.URL(url), headers or {}))

    async def glance(self, url: httpx2.URL, *, signed: bool) -> Reply | None:
        """One try whose failure says nothing about the source, so it is neither repeated nor held against it."""

        async def try_once() -> Reply | None:
            with suppress(Retry, CallError):
                return await self._attempt(url, {}, signed=signed)
            return None

        return await self._caller.call(try_once)

    async def follow(self, url: httpx2.URL | str, *, anywhere: bool = False) -> Reply:
        """The reply after the redirects that stay on the source's host, or after all that keep their encryption."""
        reply = await self.get(url)
        for _ in range(MOST_REDIRECTS):
            target = reply.redirect
            if not target or not (same_site(self.home, target) or (anywhere and target.scheme in self._safe_schemes)):
                break
            reply = await self.get(target)
        return reply

    async def download(self, url: str) -> bytes:
        """A file's bytes. Vendors redirect to a signed address on another host, which needs no credentials."""
        return (await self.follow(url, anywhere=True)).content()

    async def json(self, url: httpx2.URL | str) -> Json:
        return (await self.follow(url)).json()

    async def paged(self, first: httpx2.URL, following: Callable[[Json], httpx2.URL | None]) -> AsyncIterator[Json]:
        """Each page of a list. `following` gives the address of the next one, or None after the last."""
        url: httpx2.URL | None = first
        seen = set()
        while url:
            if url in seen or not same_site(self.home, url):
                raise CallError(f"its list goes on at {without_query(url)}, which is another host or a repeated page")
            seen.add(url)
            yield (page := await self.json(url))
            url = following(page)

    @property
    def _safe_schemes(self) -> tuple[str, ...]:
        return "https", self.home.scheme

    async def _attempt(self, url: httpx2.URL, headers: dict[str, str], *, signed: bool = True) -> Reply:
        client, body = self._own if signed and same_site(self.home, url) else self._elsewhere, bytearray()
        try:
            request = client.build_request("GET", url, headers=headers)
            async with aclosing(await client.send(request, stream=True)) as response:
                async for part in response.aiter_bytes():
                    body += part
                    if len(body) > self._most_mb * MEGABYTE:
                        raise CallError(f"it is larger than articles.limits.file_mb ({self._most_mb:g})")
        except (httpx2.RequestError, httpx2.InvalidURL, ssl.SSLError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise CallError(f"the certificate of {url.host} is not trusted. Set the source's ca_file") from None
            # A server that wants a client certificate hangs up on a client without one.
            hung_up = url.scheme == "https" and not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
            fix = "If it asks for a client certificate, set client_cert." if hung_up else "Check the url and any proxy."
            raise Retry(f"{url.host} can't be reached ({str(error) or type(error).__name__}). {fix}") from None
        if response.status_code in (408, 429, 500, 502, 503, 504):
            raise_for_status("it", response.status_code, response.headers, bytes(body))
        redirect = response.next_request.url if response.next_request else None
        return Reply(url, response.status_code, response.headers, bytes(body), response.charset_encoding, redirect)


def validator_of(reply: Reply) -> dict[str, str]:
    """The surest header by which the server can tell later that nothing has changed, if it sent one."""
    return next(({name: reply.headers[name]} for name in _CONDITIONS if name in reply.headers), {})


def conditions_of(validator: dict[str, str]) -> dict[str, str]:
    return {header: validator[name] for name, header in _CONDITIONS.items() if name in validator}


def without_query(url: httpx2.URL) -> str:
    """An address as a message shows it: a query may hold a signature or a session."""
    return str(url.copy_with(query=None, fragment=None, userinfo=b""))
