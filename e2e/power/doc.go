// Package power tests that nothing acknowledged is lost when disks lose power, or when their syncs fail or hang.
//
// Hosts run on [powerfs] disks, which takes Linux and root. To try many more moments than the usual few:
//
//	go test ./e2e/power -cuts 200 -long -timeout 2h
package power
