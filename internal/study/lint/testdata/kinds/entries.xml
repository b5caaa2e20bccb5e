<root BTCPP_format="4" main_tree_to_execute="Entries">
  <BehaviorTree ID="Entries">
    <Sequence>
      <Measure depth="{depth}"/>
      <Dive depth="{dpeth}"/> <!-- want key-typo -->
      <Measure depth="{ceiling}"/>
      <ScriptCondition code="cailing > 2"/> <!-- want key-typo -->
      <Sight at="{target_pose}"/>
      <Chase at="{target_pose}"/>
      <Film at="{taget_pose}"/> <!-- want key-typo -->
      <Film at="{targetPose}"/> <!-- want key-typo -->
      <Measure depth="{shelf_a}"/>
      <Dive depth="{shelf_b}"/>
      <Measure depth="{buoy1}"/>
      <Dive depth="{buoy2}"/>
      <Sight at="{wreck}"/>
      <Chase at="{wrecks}"/>
      <Sight at="{fish}"/>
      <Chase at="{dish}"/>

      <Sight found="reef"/> <!-- want missing-braces -->
      <Chase at="{reef}"/>
      <Sight result="floor"/> <!-- want missing-braces -->
      <ScriptCondition code="floor > 1"/>
      <Say text="harbour"/>
      <Chase at="{harbour}"/>
      <Chase at="{cave}"/>
      <Sight found="cave"/>
      <Tag as="kelp"/>
      <Sight found="{kelp}"/>
      <Chase at="{kelp}"/>

      <SetBlackboard output_key="{lamp}" value="on"/> <!-- want braced-name -->
      <UnsetBlackboard key="{lamp}"/> <!-- want braced-name -->
      <Script code="slot := 'port'"/>
      <SetBlackboard output_key="{slot}" value="on"/> <!-- want braced-name/note -->
      <WasEntryUpdated entry="{lamp}"/>

      <Film setup='{"iso": 800}'/> <!-- want json-as-key -->
      <Film setup='{"lens": {"mm": 35}}'/> <!-- want json-as-key -->
      <Film setup="{iso: 800, mm: 35}"/> <!-- want json-as-key -->
      <Film setup='json:{"iso": 800}' other="{camera::setup}"/>
      <Dive depth="{12.5}"/> <!-- want value-as-key -->
      <Dive depth=""/> <!-- want port-type -->
      <Dive depth="3" slowly=" " note=""/> <!-- want port-type -->
      <Measure depth=""/>
      <Measure depth="deep"/> <!-- want literal-output -->
      <Measure depth="7"/> <!-- want literal-output -->
      <Measure depth="0.0"/> <!-- want literal-output/note -->

      <Script code="air := 200; spare := 1; sonar := 1; tide := 2"/>
      <SubTree ID="Ascend"/>
      <SubTree ID="Ascend" _autoremap="true"/>
      <Film of="{spare}"/>
      <SubTree ID="Outer"/>
      <SubTree ID="Order"/>

      <Dive _skipIf="silt > 3"/> <!-- want read-before-write -->
      <Measure depth="{silt}"/>
      <Dive depth="{trench}"/> <!-- want read-before-write -->
      <ForceSuccess><Measure depth="{trench}"/></ForceSuccess>
      <ScriptCondition code="laps &lt; 3"/> <!-- want read-before-write/note -->
      <Script code="laps := laps + 1"/>
      <ReactiveSequence>
        <Dive depth="{feedback}"/> <!-- want read-before-write/note -->
        <Measure depth="{feedback}"/>
      </ReactiveSequence>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Ascend">
    <Sequence>
      <Vent left="{air}"/> <!-- want not-remapped -->
      <Report left="{air}"/>
      <Sight found="{spare}"/> <!-- want not-remapped -->
      <Chase at="{spare}"/>
      <Measure depth="{sonar}"/>
      <Script code="phase := kRising"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Outer"><SubTree ID="Inner"/></BehaviorTree>
  <BehaviorTree ID="Inner"><Drift with="{tide}"/></BehaviorTree> <!-- want not-remapped -->
  <BehaviorTree ID="Order">
    <Sequence>
      <ScriptCondition code="early"/> <!-- want read-before-write -->
      <Script code="early := 1"/>
      <Fallback><Dive depth="{cached}"/><Measure depth="{cached}"/></Fallback>
      <Fallback><Ready/><ScriptCondition code="second"/></Fallback>
      <Script code="second := 1"/>
      <ScriptCondition code="@warm &amp;&amp; third"/>
      <Dive depth="{fourth}" _skipIf="!@warm"/>
      <Script code="third := 1; fourth := 1"/>
      <Parallel><Dive depth="{fifth}"/><Measure depth="{fifth}"/></Parallel>
      <Dive limit="{limit}"/> <!-- want never-written/note -->
    </Sequence>
  </BehaviorTree>
  <TreeNodesModel>
    <Action ID="Measure"><output_port name="depth" type="double" default="0.0"/></Action>
    <Action ID="Dive">
      <input_port name="depth" type="double" default="1"/>
      <input_port name="slowly" type="bool"/>
      <input_port name="note" type="std::string"/>
      <input_port name="limit" default="{limit}"/>
    </Action>
  </TreeNodesModel>
</root>
