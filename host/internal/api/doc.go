// Package api holds the ways in. Each reads a request, calls the service and writes its answer.
package api
