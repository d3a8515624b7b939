// Package plants shows that the tests of the promises can fail.
//
// Each entry in testdata is a bug, as edits of the source, and the test that
// must catch it. By default the edits are only checked to fit. With -plants the
// product is built with each in turn:
//
//	go test ./e2e/plants -v -timeout 0 -plants -run Planted/power
package plants
