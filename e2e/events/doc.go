// Package events tests topics, subscriptions, consumer groups and indexes through the real binary.
package events
