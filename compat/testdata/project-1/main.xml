<root BTCPP_format="4" main_tree_to_execute="Main">
  <include ros_pkg="parts" path="plan.xml"/>
  <include path="drive.xml"/>
  <BehaviorTree ID="Main">
    <PipelineSequence>
      <Not><IsNear to="{goal}"/></Not>
      <DistanceController><SubTree ID="Planning"/></DistanceController>
      <SubTree ID="Driving" _onSuccess="mode := DOCKED"/>
    </PipelineSequence>
  </BehaviorTree>
</root>
