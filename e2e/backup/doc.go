// Package backup tests backups, increments and restores through the real binary.
package backup
