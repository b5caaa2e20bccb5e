tree: deliver.xml
description: The robot drives to the address that it was given.
blackboard: {address: dock 4}
checks:
  - always: {started: Drive, with: {goal: dock 4}}
