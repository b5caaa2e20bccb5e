<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Parallel>
      <ReactiveSequence>
        <AsyncSequence><A/><B/></AsyncSequence> <!-- want restarts-forever -->
        <Drive/>
      </ReactiveSequence>
      <ReactiveSequence><Sleep msec="0"/><Drive/></ReactiveSequence>
      <ReactiveSequence><RunOnce><Sleep msec="5"/></RunOnce><Drive/></ReactiveSequence>
      <ReactiveSequence><Sleep msec="5"/><AlwaysSuccess/></ReactiveSequence>
      <Sequence>
        <KeepRunningUntilFailure><A/></KeepRunningUntilFailure>
        <B/> <!-- want unreachable -->
        <!-- bt:ignore unreachable: kept for later -->
        <B/>
      </Sequence>
      <Sequence><AlwaysFailure _skipIf="x"/><B/></Sequence>
      <Sequence><Mine><AlwaysFailure/></Mine><B/></Sequence>
      <!-- bt:ignore unreachabel -->
      <A/> <!-- want comment -->
      <Repeat num_cycles="-1"><AlwaysSuccess/></Repeat> <!-- want busy-loop -->
      <Repeat num_cycles="-1"><A/></Repeat>
      <Parallel success_count="1"><A/><B _skipIf="x"/></Parallel>
      <Parallel success_count="1" failure_count="2"><A/><B _skipIf="x"/></Parallel> <!-- want parallel-stuck -->
      <Parallel success_count="2"><A/><RunOnce><B/></RunOnce></Parallel> <!-- want parallel-stuck -->
      <Parallel success_count="2"><A/><Precondition if="x" else="SKIPPED"><B/></Precondition></Parallel> <!-- want parallel-stuck -->
      <Parallel success_count="2"><A/><RunOnce then_skip="false"><B/></RunOnce></Parallel>
      <Parallel success_count="2"><A/><Parallel success_count="{n}"><A/><B/></Parallel></Parallel>
      <Parallel success_count="2"><A/><Precondition if="x" else="{e}"><B/></Precondition></Parallel>
      <ReactiveSequence><ParallelAll><Sleep msec="5"/><A/></ParallelAll><B/></ReactiveSequence> <!-- want restarts-forever -->
      <ReactiveSequence><LoopInt queue="1;2" value="{v}"><A/></LoopInt><B/></ReactiveSequence> <!-- want restarts-forever -->
      <ReactiveSequence><LoopInt queue="{q}" value="{v}"><A/></LoopInt><B/></ReactiveSequence>
      <ReactiveFallback><Timeout msec="5"><Sleep msec="9"/></Timeout><B/></ReactiveFallback> <!-- want restarts-forever -->
      <ReactiveFallback><SequenceWithMemory><Sleep msec="5"/><A/></SequenceWithMemory><B/></ReactiveFallback>
      <ReactiveSequence><RunOnce then_skip="false"><Sleep msec="5"/></RunOnce><B/></ReactiveSequence>
      <TryCatch catch_on_halt="true"><A/><Sequence><B/><Sleep msec="5"/></Sequence></TryCatch> <!-- want slow-catch -->
      <TryCatch catch_on_halt="true"><A/><B/></TryCatch>
      <TryCatch><A/><Sleep msec="5"/></TryCatch>
      <Repeat num_cycles="-1"><Finally><AlwaysSuccess/><AlwaysSuccess/></Finally></Repeat> <!-- want busy-loop -->
      <Finally><AlwaysFailure/><B/></Finally>
      <Sequence><Finally><A/><AlwaysFailure/></Finally><B/></Sequence> <!-- want unreachable -->
      <Sequnce><A/></Sequnce> <!-- want unknown-node -->
      <Hold/>
    </Parallel>
  </BehaviorTree>
</root>
