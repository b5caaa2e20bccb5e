<root BTCPP_format="4">
  <BehaviorTree ID="Deliver">
    <Fallback>
      <ReactiveSequence name="deliver">
        <BatteryOk/>
        <Sleep name="settle" msec="200"/>
        <ForceSuccess>
          <Drive goal="{address}"/>
        </ForceSuccess>
      </ReactiveSequence>
      <GoHome/>
    </Fallback>
  </BehaviorTree>
</root>
