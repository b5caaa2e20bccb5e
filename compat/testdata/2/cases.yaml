extends: base.yaml
checks:
  - count: {succeeded: count}
    exactly: 3
  - in_order: [{halted: work}, {started: release}, {succeeded: release}]
cases:
  by the seed:
    expect:
      end: {status: SUCCESS, blackboard: {visited: 7, visitor: postman, tries: 3}}
  by the script:
    draws: {chores: [2]}
    expect:
      1: {started: [count], blackboard: {visited: 1}}
