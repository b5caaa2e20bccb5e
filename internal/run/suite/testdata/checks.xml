<root BTCPP_format="4" main_tree_to_execute="Play">
  <BehaviorTree ID="Play">
    <Sequence name="play">
      <RetryUntilSuccessful num_attempts="5"><Find side="{side}"/></RetryUntilSuccessful>
      <Timeout msec="300"><Chase through="1;2.5"/></Timeout>
      <SubTree ID="Shoot" speed="0.8" side="{side}"/>
      <Kick name="pass" speed="0.40" force=""/>
      <Cheer _skipIf="true"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Shoot"><Kick name="shot" speed="{speed}" side="{side}" spin="{spin}"/></BehaviorTree>
  <BehaviorTree ID="Unused"><Rest/></BehaviorTree>
  <TreeNodesModel>
    <Action ID="Kick">
      <input_port name="speed" type="double"/>
      <input_port name="force" type="int" default="3"/>
      <output_port name="scored"/>
    </Action>
  </TreeNodesModel>
</root>
