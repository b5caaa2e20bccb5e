<root BTCPP_format="4">
  <BehaviorTree ID="Deliver">
    <ReactiveFallback>
      <ReactiveSequence name="recharge">
        <Hysteresis value="{battery}" on="20" off="90"/>
        <Sequence>
          <DriveTo goal="0" left="{left}"/>
          <Sleep msec="60000"/>
        </Sequence>
      </ReactiveSequence>
      <Sequence name="deliver">
        <DriveTo goal="6" left="{left}"/>
        <Say text="Your parcel is here."/>
      </Sequence>
    </ReactiveFallback>
  </BehaviorTree>
</root>
