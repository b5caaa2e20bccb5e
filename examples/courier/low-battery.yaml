tree: courier.xml
blackboard: {battery: 64, parcel: "P-1042", room: lab 3}
leaves:
  PickUp: [{status: FAILURE, after: 200ms}, {after: 200ms}]
  DriveTo: {after: 800ms}
  Charge: {after: 400ms}
at:
  10: {set: {battery: 18}}
  21: {set: {battery: 95}}
expect:
  10: {halted: [to room], started: [to dock]}
  end: {status: SUCCESS}
