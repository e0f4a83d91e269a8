"""A tab's requests: the one place where they are joined into exchanges, and the one owner of `Fetch`.

Chrome holds a request that matches a `Fetch` pattern until it is answered, so `interception.py` answers each.
"""

from collections import deque
from collections.abc import Iterator

from ...browser.connection import Channel, Message
from ...common.listeners import Listeners
from ...wire import Json, limits
from ...wire.operations.opening import Open
from ...wire.options import Command
from ...wire.url_globs import spelled_out
from ...wire.urls import Login, Proxy
from .bodies import KEEP_BODIES, Body, keeps_bodies, read_body
from .exchanges import Exchange, Exchanges
from .interception import Interception, Rules

_CHALLENGES_REMEMBERED = 1_000


def commands(options: Open, proxy: Proxy | None, *, in_headless_shell: bool) -> Iterator[Command]:
    """Yield what brings a target's `Network` and `Fetch` into the state that the options ask for."""
    # Keeping response bodies costs time, and only those who see the events can ask for one.
    wanted = "Network" in options.spooled_domains() or keeps_bodies(options)
    yield Command("Network.enable", {} if wanted else {"maxTotalBufferSize": 1, "maxResourceBufferSize": 1})
    if keeps_bodies(options):
        yield KEEP_BODIES
    globs = [*(options.block or []), *(route.url for route in options.route_list())]
    patterns = [glob.replace("\\", "\\\\").replace("?", "\\?") for glob in spelled_out(globs)]
    # Chrome tells only of the challenges of requests that it paused. The headless shell declines the others,
    # but full Chromium holds them for a person to answer.
    all_challenges = bool(proxy and proxy.login) or not in_headless_shell
    if options.allow_folders is not None:
        patterns.append("file:*")
    if all_challenges or options.headers or options.archive:
        patterns = ["*"]
    elif options.http_auth:
        patterns.append(f"{options.http_auth.origin}/*")
    if patterns:
        yield Command(
            "Fetch.enable", {"patterns": [{"urlPattern": p} for p in patterns], "handleAuthRequests": True}
        )
    else:
        yield Command("Fetch.disable", {})


class Network:
    """The requests of one tab, its frames and its workers.

    `listeners` hear of an exchange when it starts, has a response, and ends. `completed` hears of it once,
    a moment after its end, when it also has the headers that were on the wire.
    """

    def __init__(self, channel: Channel, rules: Rules) -> None:
        self.listeners = Listeners[Exchange]()
        self.completed = Listeners[Exchange]()
        self.refused_by_proxy: str | None = None  # the last document for which it took no login
        self.large_reads = 0  # of bodies, under way
        self._channel, self._rules = channel, rules
        self._exchanges = Exchanges(self.completed.notify, self._changed, has_proxy=bool(rules.proxy))
        self._interception = Interception(channel, rules)
        self._recent: dict[str, Exchange] = {}
        self._recent_bytes = 0
        self._answered_challenges: deque[tuple[str, str]] = deque(maxlen=_CHALLENGES_REMEMBERED)

    @property
    def open(self) -> list[Exchange]:
        return self._exchanges.open()

    def find(self, request_id: str) -> Exchange | None:
        """Return the last hop of a recent request."""
        return self._recent.get(request_id)

    async def body(self, exchange: Exchange) -> Body:
        """Return a response's body, with `Content-Encoding` undone, or why there is none."""
        is_large = max(exchange.body_bytes, exchange.wire_bytes or 0) > limits.MIB
        self.large_reads += is_large
        try:
            return await read_body(self._channel, exchange, self._rules.options)
        finally:
            self.large_reads -= is_large

    def take(self, event: Message) -> None:
        if event.method == "Fetch.requestPaused":
            self._interception.take(self._channel.connection.channels[event.session_id], event.decoded())
        elif event.method == "Fetch.authRequired":
            self._challenged(self._channel.connection.channels[event.session_id], event.decoded())
        else:
            if event.method == "Network.webSocketCreated":
                self._interception.take_socket(event.decoded()["url"])
            self._exchanges.take(event)

    def _changed(self, exchange: Exchange) -> None:
        if (known := self._recent.get(exchange.request_id)) is not exchange:
            self._recent[exchange.request_id] = exchange
            self._recent_bytes += _weight(exchange) - (_weight(known) if known else 0)
            while self._recent_bytes > limits.RECENT_REQUESTS_BYTES and len(self._recent) > 1:
                self._recent_bytes -= _weight(self._recent.pop(next(iter(self._recent))))
        self.listeners.notify(exchange)

    def _challenged(self, channel: Channel, params: Json) -> None:
        if channel.client_intercepts:
            return
        challenge = params["authChallenge"]
        attempt, login = (params["requestId"], challenge.get("source", "")), self._login_for(challenge)
        if login and attempt not in self._answered_challenges:  # a second challenge means a wrong password
            self._answered_challenges.append(attempt)
            answer = {"response": "ProvideCredentials", "username": login[0], "password": login[1]}
        else:
            answer = {"response": "CancelAuth"}
            if challenge.get("source") == "Proxy" and params["resourceType"] == "Document":
                self.refused_by_proxy = params["request"]["url"]
        channel.post("Fetch.continueWithAuth", requestId=params["requestId"], authChallengeResponse=answer)

    def _login_for(self, challenge: Json) -> Login | None:
        if challenge.get("source") == "Proxy":
            return self._rules.proxy.login if self._rules.proxy else None
        login = self._rules.options.http_auth
        return (login.username, login.password) if login and login.origin == challenge["origin"] else None


def _weight(exchange: Exchange) -> int:
    """Estimate an exchange's memory. Chrome gives the posted text twice."""
    return 8_000 + len(exchange.url) + 2 * len(exchange.request.get("postData", ""))
