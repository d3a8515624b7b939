// Package observe holds what a host counts and remembers for its operators.
package observe
