"""Whatever the worker is sent, it answers with an error or a result, and it ends when its input does."""

import io
import random
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.gimp.pictures import painted, speckled
from unspeckle.worker.session import Session
from unspeckle_hosts import wire
from unspeckle_hosts.client import Failure, Worker
from unspeckle_hosts.host import describe_picture

COMMAND = [sys.executable, "-I", "-m", "unspeckle.worker.worker"]
PIXELS = painted(speckled(1), 1, "u1")[40:60, 70:100].tobytes()
PICTURE = describe_picture((30, 20), (2, -3), 1, "u8")
ASK = {"filter": "despeckle", "settings": {"level": 2}}
REVIEW = {"filter": "clean", "settings": {}}
CONVERSATION = [
    ({"request": "selection", "width": 30, "height": 20, "sample": "u8"}, PIXELS),
    ({"request": "load", "identity": 1, **PICTURE}, PIXELS),
    ({"request": "apply", **ASK}, b""),
    ({"request": "select", **ASK}, b""),
    ({"request": "preview", **ASK, "view": "changes", "scale": 2.0, "window": [3, 3, 20, 20]}, b""),
    ({"request": "layer", **ASK}, b""),
    ({"request": "click", **REVIEW, "point": [3.0, 4.0], "zoom": 1.0}, b""),
    ({"request": "drag", **REVIEW, "corners": [3.0, 4.0, 20.0, 20.0], "remove": True}, b""),
    ({"request": "step", **REVIEW, "by": 1}, b""),
]
ODD_VALUES = [
    *(None, True, -1, 0, 1, 4, 2**31, 10**30, 0.5, float("nan"), "", "mask", "selection", "float", "\ud800"),
    *(
        [],
        [0],
        [[]],
        [1, 2, 3],
        [-1] * 4,
        [2**31 - 1] * 4,
        [9] * 999,
        [-9.0, 1e300],
        {},
        {"level": []},
        {"where": 1},
    ),
]


def encoded(header, payload=b""):
    stream = io.BytesIO()
    wire.write_message(stream, header, payload)
    return stream.getvalue()


def with_header(text):
    return wire.PREFIX.pack(wire.MARK, len(text), 0) + text


def test_a_message_comes_back_as_it_was_written(monkeypatch):
    monkeypatch.setattr(wire, "PIECE", 7)
    stream = io.BytesIO(b"".join(encoded(*message) for message in CONVERSATION))
    assert [wire.read_message(stream) for _ in CONVERSATION] == CONVERSATION
    with pytest.raises(EOFError):
        wire.read_message(stream)


def test_every_truncated_message_is_an_error():
    whole = encoded(*CONVERSATION[0])
    for length in range(1, len(whole)):
        with pytest.raises(wire.WireError, match="cut short"):
            wire.read_message(io.BytesIO(whole[:length]))


def test_damaged_streams_give_replies_or_a_wire_error():
    rng = random.Random(1)
    whole = b"".join(encoded(*message) for message in CONVERSATION)
    outcomes = set()
    for _ in range(2000):
        damaged = bytearray(whole)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.choice([0, 1, 1, 1, 8])] = rng.randbytes(rng.choice([0, 1, 1, 1]))
        stream, session = io.BytesIO(damaged), Session()
        try:
            with suppress(EOFError):
                while True:
                    header, _ = session.answer(*wire.read_message(stream))
                    outcomes.add("refused" if "error" in header else "answered")
        except wire.WireError:
            outcomes.add("unreadable")
    assert outcomes == {"answered", "refused", "unreadable"}


@pytest.mark.parametrize(
    ("step", "name"), [(step, name) for step, (header, _) in enumerate(CONVERSATION) for name in header]
)
def test_any_value_in_any_field_gets_a_reply(step, name):
    refused = 0
    for value in ODD_VALUES:
        session = Session()
        for index, (header, payload) in enumerate(CONVERSATION):
            reply, _ = session.answer({**header, name: value} if index == step else header, payload)
            refused += index == step and "error" in reply
            assert encoded(reply)
    assert refused >= len(ODD_VALUES) / 2


@pytest.mark.parametrize(
    "garbage",
    [
        b"GET / HTTP/1.1\r\n\r\n",
        wire.PREFIX.pack(wire.MARK, 2**32 - 1, 0),
        wire.PREFIX.pack(wire.MARK, 2, 2**64 - 1) + b"{}",
        with_header(b"[]"),
        with_header(b"\xff\xfe"),
        with_header(b"[" * 60_000),
        with_header(b'{"width": ' + b"9" * 9000 + b"}"),
    ],
    ids=["other protocol", "huge header", "huge payload", "no object", "no text", "deep", "long number"],
)
def test_the_process_reports_garbage_and_ends_though_its_input_stays_open(garbage):
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        worker.stdin.write(garbage)
        worker.stdin.flush()
        assert worker.wait(60) == 2
        assert "cannot read the request" in wire.read_message(worker.stdout)[0]["error"]


def test_a_payload_that_never_comes_is_an_error_and_takes_no_memory():
    promise = wire.PREFIX.pack(wire.MARK, 2, wire.MAX_PAYLOAD) + b"{}"
    done = subprocess.run(COMMAND, input=promise, capture_output=True, timeout=60)
    assert "cut short" in wire.read_message(io.BytesIO(done.stdout))[0]["error"]


def test_the_process_ends_with_its_input_though_work_is_waiting():
    # Hours of work: no two neighbouring requests are alike, so each is filtered anew.
    pixels = random.Random(1).randbytes(3000 * 3000)
    load = encoded(
        {"request": "load", "identity": 1, **describe_picture((3000, 3000), (0, 0), 1, "u8")}, pixels
    )
    asks = (
        encoded({"request": "apply", **ASK, "settings": {"level": 9 + turn % 2}}) for turn in range(20_000)
    )
    done = subprocess.run(COMMAND, input=load + b"".join(asks), stdout=subprocess.DEVNULL, timeout=60)
    assert done.returncode == 0


def test_the_worker_carries_on_after_a_refused_request(monkeypatch):
    monkeypatch.setenv("PYTHONHOME", "/another/python")
    worker = Worker(sys.executable)
    try:
        worker.prepare("no such filter")
        with pytest.raises(Failure, match="no picture has been loaded"):
            worker.apply("despeckle", {})
        with pytest.raises(Failure, match="expected 600 bytes"):
            worker.load(PICTURE, [PIXELS[1:]])
        worker.load(PICTURE, [PIXELS[:100], PIXELS[100:]])
        assert len(worker.apply("despeckle", {})[1]) == len(PIXELS)
    finally:
        worker.close()
