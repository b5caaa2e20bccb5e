<root BTCPP_format="4">
  <BehaviorTree ID="Fetch">
    <Sequence>
      <Timeout msec="8500"><Drive/></Timeout>
      <RetryUntilSuccessful num_attempts="3"><Grasp/></RetryUntilSuccessful>
    </Sequence>
  </BehaviorTree>
</root>
