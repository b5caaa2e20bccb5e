"""Steers the patrol tree on 127.0.0.1:PORT through libzmq, until the tree fails."""

import json
import sys
import time
import xml.etree.ElementTree as ET

import msgpack
import zmq

port = int(sys.argv[1])
context = zmq.Context()
context.linger, context.rcvtimeo = 0, 20_000
req, sub = context.socket(zmq.REQ), context.socket(zmq.SUB)
req.heartbeat_ivl = sub.heartbeat_ivl = 20  # pings, mixed in with the rest
req.heartbeat_timeout = sub.heartbeat_timeout = 20_000
sub.subscribe(b"")
req.connect(f"tcp://127.0.0.1:{port}")
sub.connect(f"tcp://127.0.0.1:{port + 1}")


def ask(kind: bytes, *body: bytes) -> bytes:
    header = b"\2" + kind + b"abcd"
    req.send_multipart([header, *body])
    head, *rest = req.recv_multipart()
    assert len(head) == 22 and head.startswith(header), (head, rest)
    return b"".join(rest)


def send(kind: bytes, **fields: object) -> None:
    ask(kind, json.dumps({"position": 0, **fields}).encode())


names = [tree.get("_fullpath") or tree.attrib["ID"] for tree in ET.fromstring(ask(b"T")).iter("BehaviorTree")]
assert names == ["Main", "Go::3"], names

# A notification from a hook that does nothing shows that the subscription has arrived.
send(b"I", uid=2, mode=1, enabled=True, once=False, desired_status="SKIPPED")
header, uid = sub.recv_multipart()
assert len(header) == 6 and header[:2] == b"\2N" and uid == b"2", (header, uid)
ask(b"A")

send(b"I", uid=6, mode=0, enabled=True, once=False, desired_status="SKIPPED")
while sub.recv_multipart()[1] != b"6":
    pass
time.sleep(0.1)  # time for pings
assert ask(b"S")[:6] == b"\1\0\1\2\0\2"
boards = msgpack.unpackb(ask(b"B", b"Go::3;" + b"x" * 100_000))
assert boards == {"Go::3": {"speed": 0.75}, "ROOT": {"safe": 1}}, boards
send(b"U", uid=6, desired_status="FAILURE", remove_when_done=True)
