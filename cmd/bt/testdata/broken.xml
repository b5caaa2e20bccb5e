<root><BehaviorTree
