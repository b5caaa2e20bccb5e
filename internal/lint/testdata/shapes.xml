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
      <Sequnce><A/></Sequnce> <!-- want unknown-node -->
      <Hold/>
    </Parallel>
  </BehaviorTree>
</root>
