// Package node holds what gives the rules a clock, a journal and guests, on one host or several.
package node
