<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <ReactiveSequence>
      <IsSafe/>
      <Finally name="job">
        <Sequence>
          <Grip/>
          <Carry/>
        </Sequence>
        <Release/>
      </Finally>
    </ReactiveSequence>
  </BehaviorTree>
</root>
