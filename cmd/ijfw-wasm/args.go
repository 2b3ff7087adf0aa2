package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// scanRunArgs does two things to the arguments of run that the flag parser
// cannot. It ends the flags after "-c CODE", as python does, by inserting "--".
// And it finds --json even behind a flag that the parser will stop at.
func scanRunArgs(flags *pflag.FlagSet, args []string) (_ []string, asJSON bool) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "-" || arg == "--" || !strings.HasPrefix(arg, "-") {
			break
		}
		flag, value, hasValue := lookUp(flags, arg)
		if flag == nil {
			// Whether it takes a value is unknown, and so is where the flags end.
			return args, asJSON || slices.Contains(args[i:], "--json")
		}
		if !hasValue && flag.NoOptDefVal == "" {
			i++
		}
		switch {
		case flag.Name == "json":
			on, err := strconv.ParseBool(value)
			asJSON = on || err != nil
		case flag.Name == "code" && i < len(args):
			return slices.Concat(args[:i+1], []string{"--"}, args[i+1:]), asJSON
		}
	}
	return args, asJSON
}

// lookUp splits --name, --name=value, -n or -nvalue.
func lookUp(flags *pflag.FlagSet, arg string) (flag *pflag.Flag, value string, hasValue bool) {
	if long, ok := strings.CutPrefix(arg, "--"); ok {
		name, value, hasValue := strings.Cut(long, "=")
		return flags.Lookup(name), value, hasValue
	}
	return flags.ShorthandLookup(arg[1:2]), arg[2:], len(arg) > 2
}
