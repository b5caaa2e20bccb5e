tree: deliver.xml
leaves:
  Drive: FAILURE
expect:
  3: {started: [GoHome]}
