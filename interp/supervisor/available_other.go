//go:build !linux

package supervisor

import "errors"

// Available says why programs cannot be watched here.
func Available() error { return errors.New("it needs Linux") }
