package steps

import (
	"context"
	"errors"
	"fmt"
)

// Each back end exports these same values, so that a node which tests for one behaves alike on all of them.
var (
	ErrCancelled = errors.New("it was cancelled") // its text is stored, and Temporal's activities know it by that
	ErrPutAside  = fmt.Errorf("the run was put aside: %w", context.Canceled)
)
