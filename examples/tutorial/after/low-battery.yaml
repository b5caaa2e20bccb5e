tree: deliver.xml
leaves:
  Drive: RUNNING
at:
  5: {leaves: {BatteryOk: FAILURE}}
expect:
  5: {halted: [Drive], started: [GoHome]}
