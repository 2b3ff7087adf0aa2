package mcpserver

import (
	"regexp"
	"slices"
	"strings"
)

// The engines word their advice for a person at a command line, who can pass flags.
var (
	flagName = regexp.MustCompile(`[ (]--[a-z]`)

	// onlyInRun removes what not even the operator can offer a call.
	onlyInRun = strings.NewReplacer(" (which run --out DIR keeps)", "", " or on stdin", "")
)

const flagsNote = "only the server's operator can pass --flags, and a call cannot"

// warningsForModel returns the warnings, and after them a note if any names a flag.
func warningsForModel(all []string) (warnings []string) {
	for _, warning := range all {
		warnings = append(warnings, onlyInRun.Replace(warning))
	}
	if slices.ContainsFunc(warnings, flagName.MatchString) {
		warnings = append(warnings, flagsNote)
	}
	return warnings
}

func errorForModel(err error) string {
	if flagName.MatchString(err.Error()) {
		return err.Error() + " (" + flagsNote + ")"
	}
	return err.Error()
}
