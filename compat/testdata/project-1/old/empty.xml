<root><BehaviorTree><Sequence/></BehaviorTree></root>
