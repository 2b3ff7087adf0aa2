// Package science tests the science pack as scripts meet it. Each test is skipped unless the pack is installed.
package science
