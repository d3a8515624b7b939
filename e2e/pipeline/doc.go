// Package pipeline tests real hosts between a real Kafka and a real PostgreSQL.
package pipeline
