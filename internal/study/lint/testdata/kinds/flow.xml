<root BTCPP_format="4">
  <BehaviorTree ID="Flow">
    <Parallel>
      <Script code="gear := 'low'"/>
      <Switch2 variable="gear" case_1="low" case_2="high"><A/><B/><C/></Switch2> <!-- want constant-switch -->
      <Switch2 variable="weather" case_1="dry" case_2="wet"><A/><B/><C/></Switch2> <!-- want constant-switch -->
      <Switch2 variable="2" case_1="1" case_2="2"><A/><B/><C/></Switch2> <!-- want constant-switch/note -->
      <Switch2 variable="low" case_1="high" case_2="{gear}"><A/><B/><C/></Switch2>

      <ParallelAll max_failures="0"><A/><B/></ParallelAll> <!-- want zero-threshold -->
      <ParallelAll max_failures="-3"><A/><B/></ParallelAll> <!-- want zero-threshold -->
      <ParallelAll max_failures="-2"><A/><B/></ParallelAll>
      <Parallel success_count="0"><A/><B/></Parallel> <!-- want zero-threshold -->
      <Parallel failure_count="0"><A/><B/></Parallel> <!-- want zero-threshold -->

      <ReactiveSequence><DistanceController><A/></DistanceController><B/></ReactiveSequence> <!-- want gate-reset -->
      <KeepRunningUntilFailure><RateController><A/></RateController></KeepRunningUntilFailure> <!-- want gate-reset -->
      <Repeat num_cycles="5"><Sequence><SingleTrigger><A/></SingleTrigger><B/></Sequence></Repeat> <!-- want gate-reset -->
      <PipelineSequence><ForceSuccess><RateController><A/></RateController></ForceSuccess><B/></PipelineSequence> <!-- want gate-reset -->
      <PipelineSequence><RecoveryNode><RateController><A/></RateController><B/></RecoveryNode><B/></PipelineSequence> <!-- want gate-reset/note -->
      <Repeat num_cycles="5"><PipelineSequence><RateController><A/></RateController><B/></PipelineSequence></Repeat>
      <ReactiveSequence><Mine><RateController><A/></RateController><B/></Mine><C/></ReactiveSequence>
      <ReactiveSequence><Timeout msec="5"><A/></Timeout><B/></ReactiveSequence>
      <Sequence><RateController><A/></RateController><B/></Sequence>

      <Fallback><Condition ID="Open"/><Action ID="Knock"/></Fallback> <!-- want unchecked-guard/note -->
      <Fallback>
        <Sequence>
          <Condition ID="Wet"/>
          <Action ID="Shelter"/> <!-- want falls-through/note -->
        </Sequence>
        <Action ID="Paint"/>
      </Fallback>
    </Parallel>
  </BehaviorTree>
</root>
