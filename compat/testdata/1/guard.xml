<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Steps>
      <IsSafe/>
      <Move pose="{pose}" _while="battery &gt; 20"/>
    </Steps>
  </BehaviorTree>
</root>
