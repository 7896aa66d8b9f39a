"""One HTTP exchange with a bot: the request from its templates, credentials, proxy and TLS, and a bounded reply."""

import base64
import json
import re
import ssl
import string
import time
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote

import httpx2

from kbcheck.bots.streams import has_ended
from kbcheck.bots.templates import Values, fill_json, fill_text
from kbcheck.calls import Retry
from kbcheck.config.bot import BotSettings
from kbcheck.config.secrets import expand, hide_in_url
from kbcheck.domain.errors import CallError, EndpointDown, InputError
from kbcheck.domain.text import storable
from kbcheck.trust import is_remote, trust_for

_CONNECT_SECONDS = 10
_REDIRECTS = 5
_HEADER = re.compile(r"[\w!#$%&'*+.^`|~-]+: [\x20-\x7e]*", re.ASCII)
_for_url = partial(quote, safe="", errors="replace")
_for_header = partial(quote, safe=string.punctuation + " ", errors="replace")


class Unreachable(Retry):
    """No connection could be made."""


@dataclass(frozen=True, slots=True)
class RawReply:
    status: int
    headers: httpx2.Headers
    text: str
    seconds: float


def basic_token(bot: BotSettings) -> str:
    return base64.b64encode(expand(bot.basic or "").encode()).decode()


class Wire:
    def __init__(self, bot: BotSettings, sample: Values) -> None:
        """`sample` fills the templates once, so that a fault in them shows before any call."""
        self._bot = bot
        self._address = hide_in_url(bot.url or "")
        url = self._request(sample, httpx2.Cookies()).url
        try:
            self._client = httpx2.AsyncClient(
                verify=_trust(bot, url),
                proxy=expand(bot.proxy) if bot.proxy else None,
                trust_env=is_remote(url),
                timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=bot.concurrency),
            )
        except (ValueError, ImportError, httpx2.InvalidURL):
            raise InputError(
                "The proxy in bot.proxy, HTTPS_PROXY or ALL_PROXY can't be used. Write it like "
                "http://proxy.example.com:8080. A SOCKS proxy needs `pip install socksio`."
            ) from None

    async def exchange(self, values: Values, cookies: httpx2.Cookies) -> RawReply:
        request = self._request(values, cookies)
        started = time.perf_counter()
        try:
            response = await self._send(request, cookies)
            try:
                text = await self._read(response)
            finally:
                await response.aclose()
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            raise self._unreachable(error) from None
        except (httpx2.RequestError, httpx2.InvalidURL, ssl.SSLError) as error:
            raise Retry(
                f"The connection to the bot broke ({str(error) or type(error).__name__}). "
                "Check that it is running well."
            ) from None
        return RawReply(response.status_code, response.headers, text, time.perf_counter() - started)

    async def aclose(self) -> None:
        await self._client.aclose()

    def _request(self, values: Values, cookies: httpx2.Cookies) -> httpx2.Request:
        bot = self._bot
        try:
            url = httpx2.URL(fill_text(bot.url or "", values, _for_url).strip())
        except (httpx2.InvalidURL, UnicodeError):
            url = httpx2.URL()
        if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 1) < 2**16:
            raise InputError(f"'{self._address}' is not a bot's URL. Write it like https://bot.example.com/chat.")
        headers = httpx2.Headers({"User-Agent": "kbcheck", "Accept": "application/json, text/event-stream, */*"})
        content = None
        if bot.method == "POST":
            headers["Content-Type"] = "application/json"
            content = storable(json.dumps(fill_json(bot.body, values), ensure_ascii=False)).encode()
        for name, value in self._own_headers(values).items():
            if not _HEADER.fullmatch(f"{name}: {value}"):
                raise InputError(
                    f"The bot's header '{name}' holds a line break or a character that HTTP doesn't allow. "
                    "Check its name, its value and the variables in it."
                )
            headers[name] = value
        return httpx2.Request(bot.method, url, headers=headers, content=content, cookies=cookies)

    def _own_headers(self, values: Values) -> dict[str, str]:
        headers = {name: fill_text(value, values, _for_header).strip() for name, value in self._bot.headers.items()}
        if self._bot.bearer:
            headers["Authorization"] = f"Bearer {expand(self._bot.bearer).strip().removeprefix('Bearer ')}"
        elif self._bot.basic:
            headers["Authorization"] = f"Basic {basic_token(self._bot)}"
        return headers

    async def _send(self, request: httpx2.Request, cookies: httpx2.Cookies) -> httpx2.Response:
        """Redirects are followed here: the client would take a key in any header but Authorization to any host."""
        for _ in range(_REDIRECTS):
            response = await self._client.send(request, stream=True)
            cookies.extract_cookies(response)
            if response.next_request is None or not _same_site(request.url, response.next_request.url):
                return response
            await response.aclose()
            method, content = ("GET", None) if response.status_code == 303 else (request.method, request.content)
            kept = [pair for pair in request.headers.items() if pair[0] not in ("host", "content-length")]
            request = httpx2.Request(method, response.next_request.url, headers=kept, content=content, cookies=cookies)
        raise EndpointDown("The bot redirects in a circle. Check bot.url and the bot's credentials.")

    async def _read(self, response: httpx2.Response) -> str:
        body = bytearray()
        async for part in response.aiter_bytes():
            body += part
            if len(body) > self._bot.max_reply_mb * 1e6:
                raise CallError(
                    f"The bot's reply is larger than {self._bot.max_reply_mb:g} MB. If that is right, raise "
                    "bot.max_reply_mb."
                )
            if has_ended(body):
                break
        try:
            return body.decode(response.encoding or "utf-8", "replace")
        except (LookupError, UnicodeError):  # A charset such as base64 is a codec, but not one for text.
            return body.decode("utf-8", "replace")

    def _unreachable(self, error: Exception) -> Exception:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return EndpointDown(
                f"The certificate of the bot at {self._address} is not trusted ({error}). If your company has its "
                "own certificate authority, set bot.ca_file to its PEM file."
            )
        proxy = " and bot.proxy" if self._bot.proxy else ""
        return Unreachable(
            f"Can't reach the bot at {self._address} ({str(error) or 'no connection in time'}). "
            f"Check that it is running, and check its URL{proxy}."
        )


def _same_site(here: httpx2.URL, there: httpx2.URL) -> bool:
    upgrade = here.scheme == "http" and there.scheme == "https" and here.port is None and there.port is None
    return here.host == there.host and (upgrade or (here.scheme, here.port) == (there.scheme, there.port))


def _trust(bot: BotSettings, url: httpx2.URL) -> ssl.SSLContext:
    context = trust_for(url)
    try:
        if bot.ca_file:
            context.load_verify_locations(bot.ca_file)
    except OSError as error:
        raise InputError(
            f"Can't read the certificates in {bot.ca_file} ({error.strerror}). Set bot.ca_file to a PEM file."
        ) from None
    return context
