<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <ReactiveSequence>
      <IsSafe/>
      <Move/>
    </ReactiveSequence>
  </BehaviorTree>
</root>
