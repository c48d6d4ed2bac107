import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import tanglebank as tb
from tanglebank.simulate.published.files import FILES, PublishedFile, fetch

CONTENT = b"V1,V2\n1,2\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "good.txt").write_bytes(CONTENT)
    (tmp_path / "altered.txt").write_bytes(CONTENT + b"3,4\n")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def served(server, name):
    return PublishedFile(f"http://127.0.0.1:{server.server_port}/{name}", SHA256)


def test_a_file_is_downloaded_or_taken_from_a_folder(server, tmp_path):
    assert fetch("good.txt", served(server, "good.txt")) == CONTENT
    assert fetch("good.txt", served(server, "absent.txt"), tmp_path) == CONTENT


@pytest.mark.parametrize("local", [False, True])
def test_other_bytes_are_refused(server, tmp_path, local):
    with pytest.raises(tb.InputError, match=r"is not the published altered.txt"):
        fetch("altered.txt", served(server, "altered.txt"), tmp_path if local else None)


def test_offline_the_message_names_the_way_out(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(tb.InputError, match=r"Could not download .*offline.*`published_dir`"):
        fetch("good.txt", served(server, "good.txt"))


def test_a_folder_without_the_file_says_where_to_get_it(server, tmp_path):
    with pytest.raises(tb.InputError, match=r"Put http://127.0.0.1.*absent.txt there"):
        fetch("absent.txt", served(server, "absent.txt"), tmp_path)


@pytest.mark.parametrize("name", FILES)
def test_the_checksums_are_those_of_the_published_files(published, name):
    assert fetch(name, FILES[name], published / "published")
