// Package browser tests the way from an email to a decision in headless Chromium, through the real commands.
package browser
