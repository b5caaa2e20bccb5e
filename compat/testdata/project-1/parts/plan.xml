<root BTCPP_format="4"><BehaviorTree ID="Planning"><Plan/></BehaviorTree></root>
