// Package sinks tests the real binary against a webhook's receiver, PostgreSQL and NATS, as a user would set them up.
package sinks
