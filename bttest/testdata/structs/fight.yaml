tree: tree.xml
blackboard: {dealt: 100}
expect:
  end:
    status: SUCCESS
    blackboard: {dealt: 107, enemy: {Health: 4}}
properties:
  - reachable: succeeded(ForEach) && i == 1
