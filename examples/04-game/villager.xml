<root BTCPP_format="4">
  <BehaviorTree ID="Villager">
    <!-- All walks move one body, so the old one must be halted before the new one starts. -->
    <ReactiveFallback _haltFirst="true">
      <Sequence name="hide">
        <TakeEvent event="alarm" payload="{refuge}"/>
        <WalkTo name="run" place="{refuge}" speed="4"/>
        <RandomWait min_msec="4000" max_msec="6000"/>
      </Sequence>
      <Utility margin="1" _haltFirst="true">
        <Score name="rest" value="fatigue">
          <Sequence>
            <WalkTo name="go home" place="{home}"/>
            <Sleep name="sleep" msec="20000" _onSuccess="fatigue = 0"/>
          </Sequence>
        </Score>
        <Score name="patrol" value="3">
          <ForEach items="{route}" item="{stop}">
            <Sequence>
              <WalkTo name="next stop" place="{stop}" _onSuccess="fatigue += 1"/>
              <ForceSuccess>
                <Chance name="gossip" probability="0.25">
                  <RandomWait min_msec="1000" max_msec="3000"/>
                </Chance>
              </ForceSuccess>
            </Sequence>
          </ForEach>
        </Score>
      </Utility>
    </ReactiveFallback>
  </BehaviorTree>
</root>
