<root BTCPP_format="4">
  <BehaviorTree ID="Greet">
    <Sequence>
      <Say text="hello"/>
      <Say text="goodbye"/>
    </Sequence>
  </BehaviorTree>
</root>
