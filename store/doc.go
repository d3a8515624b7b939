// Package store keeps what the host must not lose.
//
// The journal, in JetStream, is the truth: something happened if and only if
// its entry is there. Pebble holds what the entries add up to, so deleting it
// costs time and loses nothing.
//
//	entry    what can happen, and its encoding
//	record   entries packed into fenced, hash-chained records
//	journal  records and modules in an embedded JetStream
//	state    the tables that entries add up to
//	disk     those tables in Pebble
//	datadir  the directory that holds it all
//
// These packages serve the host. They are not an API for other programs.
package store
