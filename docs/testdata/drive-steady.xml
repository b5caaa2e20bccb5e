<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <ReactiveFallback>
      <Hysteresis name="too close" value="{gap}" on="0.8" off="1.2"/>
      <Drive/>
    </ReactiveFallback>
  </BehaviorTree>
</root>
