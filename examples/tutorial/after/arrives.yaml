tree: deliver.xml
ticks: 6
leaves:
  Drive: {status: SUCCESS, after: 300ms}
expect:
  4: {running: [Drive]}
  6: {status: SUCCESS}
