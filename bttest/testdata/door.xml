<root BTCPP_format="4">
  <BehaviorTree ID="Enter">
    <ReactiveSequence>
      <IsClear/>
      <OpenDoor/>
    </ReactiveSequence>
  </BehaviorTree>
</root>
