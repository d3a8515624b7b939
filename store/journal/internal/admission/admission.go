// Package admission decides whether a host may start JetStream in a cluster.
package admission

import "errors"

// ErrRefused is wrapped by every reason not to try again.
var ErrRefused = errors.New("this host cannot be in the cluster")
