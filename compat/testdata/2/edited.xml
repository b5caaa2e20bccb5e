<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Parallel name="all" success_count="-1" failure_count="-1">
      <ForEach name="rounds" items="{rooms}" item="{room}">
        <RandomSequence name="chores" weights="1;3">
          <RandomWait name="rest" min_msec="100" max_msec="300"/>
          <Script name="count" code="visited += room"/>
        </RandomSequence>
      </ForEach>
      <ForceSuccess>
        <Timeout msec="100">
          <Finally name="lock">
            <Sleep name="work" msec="5000"/>
            <Release name="release"/>
          </Finally>
        </Timeout>
      </ForceSuccess>
      <Sequence name="door">
        <Script name="new" code="greeted := 1"/>
        <Sleep name="nap" msec="400"/>
        <WaitForEvent name="bell" event="bell" payload="{visitor}"/>
      </Sequence>
      <RetryWithBackoff name="again" num_attempts="3" delay_msec="200" jitter="0.5">
        <ScriptCondition code="tries += 1; tries == 3"/>
      </RetryWithBackoff>
      <Charge name="charge"/>
    </Parallel>
  </BehaviorTree>
</root>
