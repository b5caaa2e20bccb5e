<root BTCPP_format="4" main_tree_to_execute="Patrol">
  <BehaviorTree ID="Patrol">
    <ReactiveFallback name="patrol">
      <SubTree ID="Recharge" dock="{home}" _failureIf="battery > 20"/>
      <Repeat num_cycles="3">
        <Sequence name="순찰">
          <Condition ID="IsClear" name="道路畅通"/>
          <MoveTo goal="{next}" speed="0.8" _while="!paused" _onSuccess="laps += 1;
                  moved := true"/>
        </Sequence>
      </Repeat>
    </ReactiveFallback>
  </BehaviorTree>
  <BehaviorTree ID="Recharge">
    <Sequence>
      <SubTree ID="Approach" name="go home" _autoremap="true"/>
      <Charge/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Approach">
    <Timeout msec="30000">
      <MoveTo goal="{dock}" speed=""/>
    </Timeout>
  </BehaviorTree>
</root>
