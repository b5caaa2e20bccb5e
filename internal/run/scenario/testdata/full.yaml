description: A flat battery sends it home.
tree: trees/순찰.xml
period: 50ms
ticks: 8
blackboard: {battery: 80, ratio: 2.0, far: -.inf, docked: false, id: '007', gone: null, path: [1, {x: a}]}
enums: {DOCKED: 1, LOST: -1}
stand_in: {MyControl: Sequence}
seed: 7
leaves:
  Grasp: {status: SUCCESS, after: 0s..1.5s, fails: 0.25}
  IsSafe: [SUCCESS, FAILURE]
  '*': RUNNING
  Move: {status: SUCCESS, after: 2s, outputs: {path: p1}, script: battery -= 5}
  Dock: [{status: FAILURE, after: 1s}, SKIPPED]
at:
  3: {set: {battery: 10}}
  2.5s: {leaves: {IsSafe: FAILURE}, halt: true}
expect:
  4: {status: FAILURE, started: [Dock], halted: [Move], running: [Dock], not_ticked: [Spin], blackboard: {battery: 10}}
  end: {status: SUCCESS}
checks:
- {sometime: {started: Move, with: {speed: 0.8}}, from: 2, to: 3s}
- {never: {status: FAILURE}}
- {always: {blackboard: {docked: false}}}
- {count: {failed: Dock}, exactly: 0}
- {count: {ticked: Dock}, at_least: 1, at_most: 3}
- {in_order: [{running: Move}, {halted: Move}, {succeeded: Dock}]}
