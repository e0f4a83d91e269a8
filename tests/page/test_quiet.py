"""Perf's rule for an idle network, and its rows of requests, from events in a chosen order."""

import msgspec

from capd.browser.connection import Message
from capd.capture.network.waterfall import Waterfall
from capd.page.network.exchanges import Exchanges
from capd.page.waiting.quiet import NetworkActivity


def sender(listener):
    exchanges = Exchanges(lambda _: None, listener)

    def send(method, time, id="1", url="http://a.test/", **params):
        params = {"requestId": id, "timestamp": time, "wallTime": time, "request": {"url": url}, **params}
        exchanges.take(Message(method=f"Network.{method}", params=msgspec.Raw(msgspec.json.encode(params))))

    return send


def test_an_open_request_keeps_a_page_busy_until_it_looks_like_a_long_poll():
    network = NetworkActivity()
    send = sender(network.take)
    send("requestWillBeSent", 100, type="Fetch")
    send("dataReceived", 103, dataLength=10)
    assert [network.idle_seconds(now) for now in (107, 109)] == [0, 6]
    send("loadingFinished", 110)
    send("requestWillBeSent", 110.5, id="2", type="EventSource")
    assert network.idle_seconds(111) == 1


def test_each_hop_is_a_row_and_a_failed_one_keeps_its_bytes():
    waterfall = Waterfall()
    send = sender(waterfall.take)
    send("requestWillBeSent", 1)
    send("requestWillBeSent", 2, redirectResponse={"status": 302, "encodedDataLength": 50})
    send("requestWillBeSent", 2, id="2", url="data:,")
    send("responseReceived", 3, response={"status": 200, "encodedDataLength": 100})
    send("dataReceived", 4, dataLength=900, encodedDataLength=300)
    send("loadingFailed", 5, errorText="net::ERR_ABORTED")
    send("requestWillBeSent", 6, id="3")
    rows = waterfall.result()["requests"]
    assert [(row["start"], row.get("response"), row["end"], row["bytes"]) for row in rows] == [
        (1000, 2000, 2000, 50),
        (2000, 3000, 5000, 400),
        (6000, None, None, 0),
    ]
