// Package offsite tests backups to S3-compatible storage, through the binary and with a real server.
package offsite
