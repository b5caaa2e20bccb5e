<root BTCPP_format="4" main_tree_to_execute="Main">
  <!-- It has every kind of node that remembers something, each part of the way through at tick 3. -->
  <BehaviorTree ID="Main">
    <ReactiveSequence>
      <Hysteresis value="{battery}" on="30" off="10"/>
      <Debounce msec="400"><Condition ID="IsClear"/></Debounce>
      <ForceSuccess><Hold msec="500"><ScriptCondition code="battery &gt; 50"/></Hold></ForceSuccess>
      <ForceSuccess><Cooldown msec="400"><Script code="beeps += 1"/></Cooldown></ForceSuccess>
      <RunOnce><Script code="mode := DOCKED; label := '현관'"/></RunOnce>
      <SkipUnlessUpdated entry="battery"><Script code="readings += 1"/></SkipUnlessUpdated>
      <ParallelAll max_failures="-1">
        <Timeout msec="600"><Move name="stuck"/></Timeout>
        <SequenceWithMemory><AlwaysSuccess/><Sleep msec="400"/></SequenceWithMemory>
        <TryCatch><AlwaysFailure/><Delay delay_msec="500"><AlwaysSuccess/></Delay></TryCatch>
        <AsyncSequence><AlwaysSuccess/><Repeat num_cycles="5"><Script code="rounds += 0.5"/></Repeat></AsyncSequence>
        <SubTree ID="Visit" rooms="{rooms}" sum="0"/>
        <PipelineSequence>
          <RateController hz="2.5"><Script code="plans += 1"/></RateController>
          <RecoveryNode number_of_retries="2">
            <Delay delay_msec="100"><AlwaysFailure/></Delay>
            <RoundRobin wrap_around="true"><Script code="spins += 1"/><Sleep msec="200"/></RoundRobin>
          </RecoveryNode>
        </PipelineSequence>
      </ParallelAll>
    </ReactiveSequence>
  </BehaviorTree>
  <BehaviorTree ID="Visit">
    <Sequence>
      <LoopInt queue="{rooms}" value="{room}"><Script code="sum += room"/></LoopInt>
      <Script code="@visited := sum"/>
    </Sequence>
  </BehaviorTree>
</root>
