<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <SubTree ID="Library" given="1"/>
      <SubTree ID="Library" given="{outer}"/>
      <Fallback><SubTree ID="Placeholder"/><Complain/></Fallback>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Placeholder"><AlwaysSuccess/></BehaviorTree>
</root>
