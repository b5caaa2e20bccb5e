<root BTCPP_format="4">
  <BehaviorTree ID="Old">
    <Sequence>
      <Sleep name="nap" msec="soon"/>
      <Script code="far := abs(dx) > 5"/>
      <AlwaysFailure/>
      <Action ID="Beep"/>
    </Sequence>
  </BehaviorTree>
</root>
