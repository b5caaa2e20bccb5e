<root BTCPP_format="4"><BehaviorTree ID="Driving"><Sleep msec="25"/></BehaviorTree></root>
