tree: main.xml
target: jazzy
leaves: {IsNear: FAILURE}
triggers: {DistanceController: [false, false, true, false]}
expect:
  2: {not_ticked: [Plan]}
  3: {started: [Plan]}
  4: {status: SUCCESS, blackboard: {mode: 1}}
