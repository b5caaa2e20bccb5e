<root BTCPP_format="4">
  <BehaviorTree ID="Order">
    <Finally>
      <Sequence>
        <Post name="Charge" what="charge" to="{to}" receipt="{receipt}"/>
        <Timeout msec="259200000">
          <WaitForEvent name="Approval" event="approval" payload="{approver}"/>
        </Timeout>
        <Post name="Ship" what="ship" to="{to}"/>
      </Sequence>
      <Post name="Close" what="close" to="{to}"/>
    </Finally>
  </BehaviorTree>
</root>
