<root BTCPP_format="4">
  <BehaviorTree ID="Deliver">
    <Sequence name="deliver">
      <Action ID="PickUp" item="parcel"/>
      <!-- Reactive: it asks about the lidar on every tick, even while the sonar is steering. -->
      <ReactiveFallback name="drive">
        <ReactiveSequence name="by lidar">
          <Condition ID="LidarSeesClearly"/>
          <Action ID="DriveByLidar" speed="1.5"/>
        </ReactiveSequence>
        <Action ID="CreepBySonar" speed="0.3"/>
      </ReactiveFallback>
      <Action ID="DropOff" item="parcel"/>
    </Sequence>
  </BehaviorTree>
</root>
