// Package evolve changes a behaviour under its history, in each SDK, on a real host.
//
// Each language has a purse in testdata/LANGUAGE/v1 and v2:
//
//	          v1                                      v2
//	commands  pay {"euros":5}                         pay {"cents":500}
//	          note {"text":"a"}                       label {"text":"a"}, with the alias note
//	          pad {"text":"a"}                        the same
//	events    paid {"euros":"5"}                      paid {"cents":500}, with an upcaster
//	          noted {"text":"a"}                      labelled {"text":"a"}, with the alias noted
//	          padded {"text":"a"}, which does nothing the same
//	state     {"euros":5,"notes":[{"text":"a"}]}      {"cents":500,"labels":["a"],"migrated":false}
//	snapshots version "1"                             version "2", with a migration that sets migrated
//	defaults                                          keep_events 100000, expire_after 720h
//
// testdata/go/bare is v2 without its aliases, upcaster and migration. It stands for every language, to spare builds.
package evolve
