// Package live tests the live views of the real binary, and the chat example in a real browser.
// The browser's tests need Chromium or Chrome on PATH, and are skipped without it.
package live
