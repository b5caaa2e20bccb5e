description: What every case shares.
tree: tree.xml
limit: 10s
seed: 7
blackboard: {rooms: [1, 2, 4], visited: 0, tries: 0}
leaves:
  Release: {after: 500ms}
  Charge: {after: 300ms}
at:
  2: {send: {bell: postman}}
