"""Loopback servers: a proxy that wants a password, and a site with a certificate that nobody trusts."""

import ssl
from base64 import b64encode
from contextlib import contextmanager

import trustme

from .site import CASES, serving

_CHALLENGE = {"Proxy-Authenticate": 'Basic realm="proxy"'}


def basic(login):
    return "Basic " + b64encode(login.encode()).decode()


@contextmanager
def proxy_with_login(login):
    """It answers `/page` itself, whatever the host, and refuses every tunnel, so it reaches nothing."""

    def page(request):
        if request.headers["Proxy-Authorization"] == basic(login):
            request.reply("<title>through the proxy</title>")
        else:
            request.reply("", 407, _CHALLENGE)

    with serving(CASES) as proxy:
        proxy.routes["/page"] = page
        proxy.routes["CONNECT"] = lambda request: request.reply("", 407, _CHALLENGE)
        yield proxy


@contextmanager
def untrusted_site():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with serving(CASES, context) as site:
        yield site
