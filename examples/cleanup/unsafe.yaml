description: It becomes unsafe on the way, and the box is put down all the same.
tree: finally.xml
leaves:
  Carry: RUNNING
  Release: {status: SUCCESS, after: 200ms}
at:
  3: {leaves: {IsSafe: FAILURE}}
expect:
  end: {status: FAILURE, halted: [Carry]}
checks:
  - in_order: [{halted: Carry}, {succeeded: Release}]
