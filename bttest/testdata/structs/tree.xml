<root BTCPP_format="4">
  <BehaviorTree ID="Fight">
    <ForEach items="{enemies}" item="{enemy}" index="{i}">
      <Strike target="{enemy}" dealt="{dealt}"/>
    </ForEach>
  </BehaviorTree>
</root>
