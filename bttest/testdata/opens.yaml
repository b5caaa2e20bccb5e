tree: door.xml
period: 1s
expect:
  59s: {running: [OpenDoor]}
  60s: {status: SUCCESS}
