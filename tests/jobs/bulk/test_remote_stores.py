"""Datasets on S3 and over SFTP, against servers on loopback."""

import asyncio
import io
import socket
import threading

import asyncssh
import boto3
import fsspec
import pytest
from moto.server import ThreadedMotoServer

import capd
from capd.jobs.store import open_store
from tests.jobs.bulk.datasets import SMALL, SMALL_FLAGS, assert_solids, solids, write_list

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")


@pytest.fixture(scope="module")
def moto():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def s3(moto, home, monkeypatch):
    """A client of an S3 that has the bucket `here`. Nothing can find this machine's own account."""
    for name in [name for name in home.env if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
        del home.env[name]
    settings = {
        "AWS_ENDPOINT_URL": moto,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_MAX_ATTEMPTS": "1",
        **dict.fromkeys(["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"], "/dev/null"),
    }
    home.env |= settings
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    client = boto3.Session().client("s3")
    client.create_bucket(Bucket="here")
    return client


@pytest.fixture
def sftp(monkeypatch):
    """The address of a server that takes any password."""

    class Server(asyncssh.SSHServer):
        def password_auth_supported(self):
            return True

        def validate_password(self, username, password):
            return True

    async def listen():
        key = asyncssh.generate_private_key("ssh-ed25519")
        return await asyncssh.create_server(Server, "127.0.0.1", 0, server_host_keys=[key], sftp_factory=True)

    monkeypatch.setitem(fsspec.config.conf, "sftp", {"look_for_keys": False, "allow_agent": False})
    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(listen())
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield f"sftp://ann:secret@127.0.0.1:{server.get_port()}"
    loop.call_soon_threadsafe(server.close)


def stop_and_resume(site, url):
    def interrupt(done, failed, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        capd.bulk(solids(site, 8), url, tabs=1, progress=interrupt, **SMALL)
    capd.bulk(solids(site, 8), url, webdataset=True, **SMALL)
    assert sum("solid" in path for path, _ in site.requests) == 8


@pytest.mark.slow
def test_a_dataset_on_s3_is_resumed(s3, site, out):
    stop_and_resume(site, "s3://here/set")
    fsspec.filesystem("s3").get("here/set", str(out), recursive=True)
    assert_solids(out, 8)
    assert (out / "webdataset/000000.tar").exists()


@pytest.mark.slow
def test_a_dataset_over_sftp_is_resumed(sftp, site, out):
    stop_and_resume(site, f"{sftp}{out}")
    assert_solids(out, 8)
    assert (out / "webdataset/000000.tar").exists()


def test_a_remote_file_is_read_through_a_buffer(s3):
    """s3fs's own `readline` copies a whole block for each line, which made resuming quadratic."""
    store = open_store("s3://here/lines")
    store.write("many", b"line\n" * 200_000)
    with store.open("many") as file:
        assert isinstance(file, io.BufferedReader)
        assert sum(line == b"line\n" for line in file) == 200_000


@pytest.mark.parametrize(
    "fault", ["bucket does not exist", "credentials", "Could not connect", "Unable to connect"]
)
def test_a_store_that_cannot_be_used_is_one_clear_error(s3, home, site, tmp_path, fault):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        dead = f"127.0.0.1:{unused.getsockname()[1]}"
        url = {"bucket does not exist": "s3://heer/set", "Unable to connect": f"sftp://ann:secret@{dead}/set"}
        if fault == "credentials":
            del home.env["AWS_ACCESS_KEY_ID"], home.env["AWS_SECRET_ACCESS_KEY"]
        elif fault == "Could not connect":
            home.env["AWS_ENDPOINT_URL"] = f"http://{dead}"
        urls = write_list(tmp_path, solids(site, 1))
        done = home.capd("bulk", urls, "-o", url.get(fault, "s3://here/other"), *SMALL_FLAGS, expect=1)
    [message] = done.stderr.splitlines()
    assert "cannot use" in message and fault in message and "secret" not in message
    assert [bucket["Name"] for bucket in s3.list_buckets()["Buckets"]] == ["here"]
    assert not site.requests
