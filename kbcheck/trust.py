"""Which certificates an HTTP client trusts, and when it obeys the machine's proxy settings."""

import re
import ssl

import httpx2

from kbcheck.domain.errors import InputError

_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")


def trust_for(url: httpx2.URL | str) -> ssl.SSLContext:
    """The machine's certificates, or none where `url` never leads to TLS: loading them is slower than most calls."""
    url = httpx2.URL(url)
    # Only an address on the default port is followed to its https form.
    if url.scheme == "http" and url.port is not None:
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        raise InputError(
            f"Can't read the certificates in SSL_CERT_FILE ({error.strerror}). Set it to a PEM file, or unset it."
        ) from None


def is_remote(url: httpx2.URL | str) -> bool:
    """A company's proxy can't reach a server on this machine, and must not see what is sent to one."""
    return not _LOOPBACK.fullmatch(httpx2.URL(url).host)
