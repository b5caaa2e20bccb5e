tree: door.xml
ticks: 1
expect:
  end: {running: [OpenDoor]}
