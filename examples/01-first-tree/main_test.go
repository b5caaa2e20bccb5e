package main

func Example() {
	main()
	// Output:
	// tick 1
	//   is the door open? false
	//   open the door
	//   step 1
	//   RUNNING
	// tick 2
	//   step 2
	//   RUNNING
	// tick 3
	//   step 3
	//   SUCCESS
}
