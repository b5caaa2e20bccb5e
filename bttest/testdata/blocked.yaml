tree: door.xml
at:
  3: {leaves: {IsClear: FAILURE}}
expect:
  3: {status: FAILURE, halted: [OpenDoor]}
