<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <ReactiveFallback>
      <ScriptCondition name="too close" code="gap &lt; 1.0"/>
      <Drive/>
    </ReactiveFallback>
  </BehaviorTree>
</root>
