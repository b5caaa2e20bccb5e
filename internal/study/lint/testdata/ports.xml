<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Steer speed=" 1e-3 " gear="-2.0" laps="FOREVER" lights="True"/>
      <Steer speed="$(var speed)" gear="Reverse"/>
      <Steer speed="1,5"/> <!-- want port-type -->
      <Steer speed="Fast"/> <!-- want port-type -->
      <Steer gear="1.5"/> <!-- want port-type -->
      <Steer laps="-1"/> <!-- want port-type -->
      <Steer lights="Yes"/> <!-- want port-type -->
      <SubTree ID="Cruise" pace="2"/>
      <SubTree ID="Cruise" pace="fast"/> <!-- want port-type -->
      <SubTree ID="Count"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Cruise"><Steer speed="{pace}"/></BehaviorTree>
  <BehaviorTree ID="Count">
    <Sequence>
      <Script code="started := 0; started += 1; started = 2"/>
      <Script code="bound = 1"/>
      <Steer gear="{bound}"/>
      <Script code="missing = 1"/> <!-- want never-written -->
      <Script code="forgotten += 1"/> <!-- want never-written -->
    </Sequence>
  </BehaviorTree>
  <TreeNodesModel>
    <Action ID="Steer">
      <input_port name="speed" type="double"/>
      <input_port name="gear" type="int"/>
      <input_port name="laps" type="uint16_t"/>
      <input_port name="lights" type="bool"/>
    </Action>
  </TreeNodesModel>
</root>
