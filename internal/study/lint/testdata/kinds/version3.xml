<root main_tree_to_execute="Old">
  <BehaviorTree ID="Old">
    <Sequence>
      <SubTree ID="Turn" angle="-90"/> <!-- want value-as-key -->
      <SubTree ID="Turn" angle="1;2;3"/> <!-- want value-as-key -->
      <SubTree ID="Turn" angle="true"/> <!-- want value-as-key -->
      <SubTree ID="Turn" angle="heading"/>
      <SetBlackboard output_key="45" value="45"/>
      <SubTree ID="Turn" angle="45"/>
      <SubTreePlus ID="Turn" angle="180"/>
      <Action ID="Rotate" angle="" reached="bearing"/> <!-- want port-type/note -->
      <Action ID="Rotate" angle="{bearing}" reached="0.0"/>
      <Action ID="Look" result="seen"/>
      <Action ID="Point" at="{seen}"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Turn"><Action ID="Rotate" angle="{angle}"/></BehaviorTree>
  <TreeNodesModel>
    <Action ID="Rotate"><input_port name="angle" type="double"/><output_port name="reached" type="double"/></Action>
  </TreeNodesModel>
</root>
