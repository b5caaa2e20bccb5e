<root BTCPP_format="4">
  <BehaviorTree ID="Library">
    <Sequence>
      <ScriptCondition code="given == READY"/>
      <ScriptCondition code="forgotten"/> <!-- want never-written -->
      <Unknown port="{filled}"/>
      <ScriptCondition code="filled"/>
    </Sequence>
  </BehaviorTree>
</root>
