"""A million events to 50 followers, ten of which never read, while another client sends batches."""

import socket as sockets
import statistics
import subprocess
import threading
import time
from contextlib import ExitStack

import psutil

from capd import Client

from .events import flood, open_emitter
from .harness import daemon, table

EVENTS = 1_000_000
READERS, SLEEPERS = 40, 10


def follower(socket):
    stream = sockets.socket(sockets.AF_UNIX)
    stream.connect(str(socket))
    stream.sendall(b'{"follow": {}}\n')
    return stream


def main():
    with daemon() as socket, Client(socket) as client, Client(socket) as other, ExitStack() as stack:
        open_emitter(client)
        process = psutil.Process(client.status()["pid"])
        streams = [stack.enter_context(follower(socket)) for _ in range(READERS + SLEEPERS)]
        for stream in streams[:READERS]:
            reader = stack.enter_context(subprocess.Popen(["cat"], stdin=stream, stdout=subprocess.DEVNULL))
            stack.callback(reader.kill)

        def emit():
            for _ in range(10):
                client.eval(flood(EVENTS // 10), timeout_ms=600_000)

        emitter, memory, replies = threading.Thread(target=emit), [], []
        began = time.perf_counter()
        emitter.start()
        while emitter.is_alive():
            asked = time.perf_counter()
            other.wait(ms=0)
            replies.append((time.perf_counter() - asked) * 1e3)
            memory.append(process.memory_info().rss / 2**20)
            time.sleep(0.02)
        seconds = time.perf_counter() - began
        assert client.status()["spool"]["lastSeq"] > EVENTS

    half = len(memory) // 2
    with table("followers") as results:
        work = "A million events, 50 followers"
        results.figure(f"{work}: the daemon's peak", "MiB", [max(memory)], at_most=100)
        growth = max(memory[half:]) - max(memory[:half])
        results.figure(f"{work}: its growth in the second half", "MiB", [growth], at_most=5)
        slow = statistics.quantiles(replies, n=100)[-1]
        results.figure(f"{work}: another client's reply, 99th percentile", "ms", [slow], at_most=50)
        results.figure(f"{work}: rate", "events/s", [EVENTS / seconds])


if __name__ == "__main__":
    main()
