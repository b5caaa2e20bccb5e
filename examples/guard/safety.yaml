tree: reactive.xml
properties:
  - never: running(Move) && !holds(IsSafe)
  - reachable: succeeded(Move)
  - {when: '!holds(IsSafe)', then: '!running(Move)', within: 0}
