# For Nav2's navigate_to_pose_w_replanning_and_recovery.xml, unchanged.
# FollowPath fails twice. The first failure clears the local costmap, the second clears both,
# and on the third attempt the robot arrives.
blackboard: {goal: kitchen}
leaves:
  GlobalUpdatedGoal: FAILURE
  GoalUpdated: FAILURE
  IsGoalNearby: FAILURE
  ComputePathToPose: {after: 100ms, outputs: {path: hallway}}
  FollowPath:
    - {status: FAILURE, after: 300ms, outputs: {error_code_id: 105}}
    - {status: FAILURE, after: 300ms, outputs: {error_code_id: 105}}
    - {status: SUCCESS, after: 500ms, outputs: {error_code_id: 0}}
expect:
  2:
    started: [FollowPath]
    blackboard: {path: hallway}
  5:
    started: [ClearLocalCostmap-Context]
    running: [FollowPath]
    not_ticked: ["*Costmap-Subtree"]
    blackboard: {follow_path_error_code: 105}
  8:
    started: [ClearLocalCostmap-Subtree, ClearGlobalCostmap-Subtree]
    running: [ComputePathToPose]
    not_ticked: [Spin, Wait, BackUp]
  14:
    status: SUCCESS
    not_ticked: [ClearEntireCostmap]
  end:
    status: SUCCESS
    blackboard: {follow_path_error_code: 0}
