tree: tree.xml
main: Main
period: 100ms
ticks: 7
blackboard: {battery: 80, beeps: 0, readings: 0, rounds: 0, plans: 0, spins: 0, rooms: [1, 2, 3, 4]}
enums: {DOCKED: 1}
leaves:
  IsClear: [SUCCESS, FAILURE, FAILURE, FAILURE, SUCCESS]
  "st*": {status: SUCCESS, after: 2s}
at:
  3: {set: {battery: 20}}
  0.4s: {leaves: {IsClear: SUCCESS}}
expect:
  1: {status: RUNNING, started: [stuck]}
  3: {running: [stuck, Sleep], blackboard: {readings: 2, label: 현관}}
  7: {halted: [stuck], not_ticked: [Script::12]}
  end: {status: SUCCESS, blackboard: {visited: 10, beeps: 2, rounds: 2.5}}
