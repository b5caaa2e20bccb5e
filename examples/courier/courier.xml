<root BTCPP_format="4" main_tree_to_execute="Courier">
  <BehaviorTree ID="Courier">
    <ReactiveFallback name="courier">
      <ReactiveSequence name="work">
        <ScriptCondition name="charged" code="battery &gt; 20"/>
        <SubTree ID="Deliver" _autoremap="true"/>
      </ReactiveSequence>
      <Sequence name="recharge">
        <Action ID="DriveTo" name="to dock" goal="dock"/>
        <Action ID="Charge"/>
      </Sequence>
    </ReactiveFallback>
  </BehaviorTree>
  <BehaviorTree ID="Deliver">
    <Sequence name="parcel run">
      <RetryUntilSuccessful name="retry" num_attempts="3">
        <Action ID="PickUp" item="{parcel}"/>
      </RetryUntilSuccessful>
      <Action ID="DriveTo" name="to room" goal="{room}"/>
      <Action ID="DropOff" item="{parcel}"/>
    </Sequence>
  </BehaviorTree>
</root>
