// Package compat holds the project to its two promises: programs keep working, and stored data keeps opening.
// It has only tests, and the records and files that they check.
package compat
