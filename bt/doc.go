// Package bt is a behavior-tree engine with the tick semantics of BehaviorTree.CPP 4.
//
// A [Node] describes a tree. [Compile] turns it into a [Tree], which never changes and which any
// number of goroutines share. [Tree.New] makes an [Instance], one agent's state, which one goroutine
// at a time ticks. Package btxml makes a Tree from files.
//
// A program's own node types are values, made by [Condition], [Instant], [Action], [Async], [Control]
// and [Decorator] from a struct whose [In], [Out] and [InOut] fields are its ports.
//
// The engine keeps these laws, whatever a node does:
//
//  1. A tick is the only way a node runs: one pass, depth first, left to right.
//  2. A tick starts a node that is not RUNNING, and continues one that is.
//  3. Every start ends exactly once, with a result or with one halt.
//  4. When a node ends or is halted, its RUNNING children are halted first.
//  5. A finished node keeps its result until its parent resets it.
//  6. A tick costs what it visits.
//  7. All nodes see the same instant within a tick.
//
// A failure is a result, and the tree goes on. A [Fault] stops the tick and halts what is running.
//
// # Compatibility
//
// In all packages of this module, later versions may add options, kinds of event, and fields of structs.
// So a struct's literal must name its fields, and a struct with exported fields cannot be compared with ==.
// The zero value of an option does nothing. The wording of errors may change.
package bt

// extensible, as a struct's first field, forbids unkeyed literals and ==, which a new field could break.
type extensible [0]func()
