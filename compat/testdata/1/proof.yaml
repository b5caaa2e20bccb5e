tree: [guard.xml]
stand_in: {Steps: ReactiveSequence}
values: {battery: [10, 80]}
leaves:
  Move: {status: [RUNNING, SUCCESS], outputs: {pose: dock}, script: "moved := true"}
at:
  2: {set: {battery: 10}, halt: true}
properties:
  - never: running(Move) && !holds(IsSafe)
  - always: battery >= 10
  - reachable: succeeded(Move)
  - {when: battery < 20, then: '!running(Move)', within: 0}
