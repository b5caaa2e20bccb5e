<root BTCPP_format="4" main_tree_to_execute="Deliver">
  <BehaviorTree ID="Deliver">
    <Fallback>
      <ReactiveSequence name="deliver">
        <BatteryOk/>
        <SubTree ID="Trip"/>
      </ReactiveSequence>
      <GoHome/>
    </Fallback>
  </BehaviorTree>
  <BehaviorTree ID="Trip">
    <Sequence>
      <Sleep name="settle" msec="200"/>
      <Drive goal="{address}"/>
    </Sequence>
  </BehaviorTree>
</root>
