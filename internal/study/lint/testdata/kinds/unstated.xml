<root>
  <BehaviorTree ID="Unstated">
    <Survey area="field" _skipIf="done"/> <!-- want literal-output -->
  </BehaviorTree>
  <TreeNodesModel><Action ID="Survey"><output_port name="area"/></Action></TreeNodesModel>
</root>
