// Package bench holds the engine's benchmarks and the trees that they tick.
// docs/performance.md gives the figures and the method.
package bench
