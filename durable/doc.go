// Package durable keeps runs of trees in an SQLite file, so that they outlive their process. It needs no server.
//
// The work of a run is in its [bt.Async] nodes, and each start of one is a step. A step's inputs and its
// [bt.Context.StepID] are committed before it is launched, and its result and outputs before the tree acts on them.
// So a step whose result the tree has acted on never runs again, and one that was cut off runs again with the same
// inputs and the same StepID. Give that to the service which does the work, so that it can tell a repeat.
//
// Other nodes run within a tick, which is made again if the process ends before it is committed.
// They should decide things, and not do them.
//
// [DB.Run] drives one run to its end. A service with many uses [DB.Start] and [DB.Serve], which keep a run in memory
// only while it has something to do. Several processes of one machine may share a file.
package durable
