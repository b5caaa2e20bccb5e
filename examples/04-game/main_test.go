package main

func Example() {
	main()
	// Output:
	// saved at 1.2s: 63636 goods, 24242 in the forest
	// original 2.5s: 181818 goods, 24242 in the forest
	// loaded   2.5s: 181818 goods, 24242 in the forest
}
