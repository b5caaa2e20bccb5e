<root BTCPP_format="4">
  <TreeNodesModel>
    <Condition ID="IsNear"><input_port name="to"/></Condition>
    <Action ID="Plan"/>
  </TreeNodesModel>
</root>
