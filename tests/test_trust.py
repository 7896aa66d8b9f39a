import ssl

import pytest

from kbcheck.domain.errors import InputError
from kbcheck.trust import trust_for


@pytest.mark.parametrize("url", ["https://bot.example.com", "https://bot.example.com:8443", "http://bot.example.com"])
def test_an_address_that_can_lead_to_tls_loads_the_certificates(url, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    with pytest.raises(InputError, match="SSL_CERT_FILE"):
        trust_for(url)


def test_any_other_address_trusts_nobody():
    context = trust_for("http://localhost:11434/v1")
    assert (context.verify_mode, context.check_hostname, context.get_ca_certs()) == (ssl.CERT_REQUIRED, True, [])
