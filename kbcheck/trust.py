"""Which certificates an HTTP client trusts."""

import ssl

import httpx2


def trust_for(url: httpx2.URL | str) -> ssl.SSLContext:
    """The machine's certificates, or none where `url` never leads to TLS: loading them is slower than most calls."""
    url = httpx2.URL(url)
    # Only an address on the default port is followed to its https form.
    if url.scheme == "http" and url.port is not None:
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx2.create_ssl_context()
