<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <IsSafe/>
      <Move/>
    </Sequence>
  </BehaviorTree>
</root>
