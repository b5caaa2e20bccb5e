<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <ReactiveSequence>
      <IsSafe/>
      <Sequence name="job">
        <Sequence>
          <Grip/>
          <Carry/>
        </Sequence>
        <Release/>
      </Sequence>
    </ReactiveSequence>
  </BehaviorTree>
</root>
