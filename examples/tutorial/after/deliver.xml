<root BTCPP_format="4">
  <BehaviorTree ID="Deliver">
    <Fallback>
      <ReactiveSequence name="deliver">
        <BatteryOk/>
        <Sequence>
          <Sleep name="settle" msec="200"/>
          <Drive goal="{address}"/>
        </Sequence>
      </ReactiveSequence>
      <GoHome/>
    </Fallback>
  </BehaviorTree>
</root>
