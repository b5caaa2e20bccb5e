package main

func Example() {
	main()
	// Output:
	// Sequence
	//   tick 1: look drive → RUNNING
	//   tick 2: drive → RUNNING
	//   tick 3: drive → RUNNING
	//   tick 4: drive → SUCCESS
	// ReactiveSequence
	//   tick 1: look drive → RUNNING
	//   tick 2: look drive → RUNNING
	//   tick 3: look brake → FAILURE
	//   tick 4: look → FAILURE
	//   tick 5: look drive → RUNNING
	//   tick 6: look drive → SUCCESS
}
