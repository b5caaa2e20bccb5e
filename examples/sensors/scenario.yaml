# Dust blinds the lidar for three seconds. The robot creeps on by sonar, and
# goes back to the lidar as soon as it can see again.
tree: tree.xml
period: 1s

leaves:
  DriveByLidar: RUNNING
  CreepBySonar: RUNNING

at:
  4: {leaves: {LidarSeesClearly: FAILURE}}
  7: {leaves: {LidarSeesClearly: SUCCESS}}
  10: {leaves: {DriveByLidar: SUCCESS}}

expect:
  4: {halted: [DriveByLidar], started: [CreepBySonar]}
  7: {halted: [CreepBySonar], started: [DriveByLidar]}
  end: {status: SUCCESS}
