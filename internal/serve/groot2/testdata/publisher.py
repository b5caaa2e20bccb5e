"""Plays, through libzmq, a program with one running action. It prints its port, and ends when a hook is removed."""

import json
import struct

import msgpack
import zmq

TREE = f"""<root BTCPP_format="4"><!--{" " * 100_000}-->
<BehaviorTree ID="Main" _fullpath=""><Sequence name="top" _uid="1"><Go name="Zürich" _uid="2"/></Sequence></BehaviorTree>
</root>"""
BOARDS = {"Main": {"pose": {"__type": "Pose", "x": 1.5}, "scan": [1, 2], "unset": None}, "ROOT": {"outer": 7}}

context = zmq.Context()
context.linger, context.rcvtimeo = 1000, 20_000
while True:
    rep, pub = context.socket(zmq.REP), context.socket(zmq.XPUB)
    port = rep.bind_to_random_port("tcp://127.0.0.1")
    try:
        pub.bind(f"tcp://127.0.0.1:{port + 1}")
        break
    except zmq.ZMQError:
        continue
print(port, flush=True)
assert pub.recv() == b"\1"

hooks, recorded, code, kind = [], b"", 1, ""
while kind != "R":
    header, *body = rep.recv_multipart()
    kind, reply = chr(header[1]), []
    match kind:
        case "T":
            reply = [TREE.encode()]
        case "S":
            reply = [struct.pack("<HBHB", 1, code, 2, code)]
        case "B":
            reply = [msgpack.packb(BOARDS)]
        case "D":
            reply = [json.dumps(hooks).encode()]
        case "r":
            reply = [b"0"]
        case "t":
            reply, recorded = [recorded], b""
        case "I":
            hooks = [json.loads(body[0])]
            pub.send_multipart([b"\2Nabcd", b"2"])
        case "U":
            unlock = json.loads(body[0])
            assert (unlock["uid"], unlock["desired_status"], unlock["remove_when_done"]) == (2, "SUCCESS", False)
            changes = [(2, 2), (2, 0), (1, 2), (1, 0)]
            code, recorded = 12, b"".join(struct.pack("<IHHB", 5000, 0, *change) for change in changes)
    rep.send_multipart([header + bytes(range(16)), *reply])
context.destroy()
