package verify

// A vertex is a state or a point, by its number in its table.
type vertex int32

func stateVertex(number int32) vertex { return vertex(2 * number) }
func pointVertex(number int32) vertex { return vertex(2*number + 1) }

// A graph holds the ways between states and points, to find the states from which something can no longer happen.
// A nil graph holds nothing.
type graph struct {
	edges     []edge
	finishers []vertex // from which the tick can end with an outcome that is finished

	// Only a search under assumptions has these.
	enders []vertex // from which the tick can end and keep them
	passed []passage
}

// A passage is a node that some run ticks on its way to a point.
type passage struct {
	node int32
	to   vertex
}

type edge struct{ from, to vertex }

func (g *graph) link(from, to vertex) {
	if g != nil {
		g.edges = append(g.edges, edge{from, to})
	}
}

func (g *graph) finish(from vertex) {
	if g != nil {
		g.finishers = append(g.finishers, from)
	}
}

func (g *graph) end(from vertex) {
	if g != nil {
		g.enders = append(g.enders, from)
	}
}

func (g *graph) pass(nodes []int32, to vertex) {
	for i := 0; g != nil && i < len(nodes); i++ {
		g.passed = append(g.passed, passage{nodes[i], to})
	}
}

// bytes includes the index that leadingTo builds.
func (g *graph) bytes() int64 {
	if g == nil {
		return 0
	}
	return 12*int64(len(g.edges)) + 4*int64(len(g.finishers)+len(g.enders)) + 8*int64(len(g.passed))
}

// take moves another graph's ways into g.
func (g *graph) take(other *graph) {
	if g != nil {
		g.edges, g.finishers = append(g.edges, other.edges...), append(g.finishers, other.finishers...)
		other.edges, other.finishers = other.edges[:0], other.finishers[:0]
		g.enders, g.passed = append(g.enders, other.enders...), append(g.passed, other.passed...)
		other.enders, other.passed = other.enders[:0], other.passed[:0]
	}
}

// leadingTo marks the vertices, of so many, from which some way leads to a goal. It uses up the goals.
func (g *graph) leadingTo(goals []vertex, vertices int) []bool {
	first, next := make([]int32, vertices), make([]int32, len(g.edges)) // lists of edges by target, counted from 1
	for i, e := range g.edges {
		next[i], first[e.to] = first[e.to], int32(i+1)
	}
	marked := make([]bool, vertices)
	for todo := goals; len(todo) > 0; {
		v := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; marked[v] {
			continue
		}
		marked[v] = true
		for i := first[v]; i != 0; i = next[i-1] {
			if from := g.edges[i-1].from; !marked[from] {
				todo = append(todo, from)
			}
		}
	}
	return marked
}
