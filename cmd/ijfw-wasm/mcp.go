package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/serve/mcpserver"
	"github.com/ijfw/ijfw-wasm/internal/serve/upstream"
	"github.com/ijfw/ijfw-wasm/policy"
)

type mcpCommand struct {
	runnerFlags
	sessionFlags
	replyFlags
	upstreamFile string
	upstream     upstream.Config
	compat       bool
}

func newMCPCommand() *cobra.Command {
	var c mcpCommand
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve run_python and run_javascript to an MCP client",
		Long: `Serve the Model Context Protocol on stdin and stdout, with the tools run_python and
run_javascript. These flags are the policy of every call: no tool argument can widen it.

IJFW_PROJECT_DIR, IJFW_SESSION_ID, IJFW_COMPUTE_NET and IJFW_COMPUTE_VM_ONLY are the
defaults of --project, --session-id, --allow-net and --vm-only.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := c.config()
			if err != nil {
				return err
			}
			if printWarnings(cfg.Warnings); len(cfg.Warnings) > 0 {
				cfg.Warnings = append(cfg.Warnings, advice.OperatorNote)
			}
			if err := mcpserver.Serve(cmd.Context(), cfg, os.Stdin, os.Stdout); err != nil {
				return err
			}
			return cmd.Context().Err()
		},
	}
	set := cmd.Flags()
	set.SortFlags = false
	c.runnerFlags.register(cmd)
	c.registerBudget(cmd)
	c.replyFlags.register(cmd)
	c.sessionFlags.register(cmd)
	set.StringVar(&c.upstreamFile, "upstream", "", "give scripts the tools of the mcpServers in `FILE`")
	set.StringArrayVar(&c.upstream.Allow, "allow-tool", nil, "offer only the upstream tools that match `NAME`, with * for any text; repeatable")
	set.StringArrayVar(&c.upstream.Deny, "deny-tool", nil, "never offer those that match `NAME`; repeatable")
	set.BoolVar(&c.compat, "compat", false, "serve the one tool ijfw_run instead")
	return cmd
}

func (c *mcpCommand) config() (cfg mcpserver.Config, err error) {
	c.applyEnvironment()
	base, warnings, err := c.baseRequest()
	if err != nil {
		return cfg, err
	}
	if err := c.readUpstream(&base.Policy); err != nil {
		return cfg, err
	}
	maxText, err := c.textLimit()
	if err != nil {
		return cfg, err
	}
	idle, err := c.idle()
	if err != nil {
		return cfg, err
	}
	return mcpserver.Config{
		Version:      version(),
		Policy:       base.Policy,
		Engine:       base.Engine,
		NewRunner:    c.newRunner,
		SessionID:    base.SessionID,
		Warnings:     warnings,
		Compat:       c.compat,
		Upstream:     c.upstream,
		PlainReplies: c.plainReplies,
		MaxText:      maxText,
		MaxSessions:  c.maxSessions,
		SessionIdle:  idle,
	}, nil
}

// replyFlags shape the replies to a model.
type replyFlags struct {
	maxText      string
	plainReplies bool
}

func (f *replyFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.maxText, "max-text", "16KiB", "`SIZE` of output in an MCP reply, beyond which its middle is cut")
	cmd.Flags().BoolVar(&f.plainReplies, "plain-replies", false, "send no structured content over MCP, for clients that then drop images")
	completeValues(cmd, "max-text", "4KiB", "16KiB", "64KiB")
}

func (f *replyFlags) textLimit() (int, error) {
	const least, most = 256, 16 * policy.MiB
	limit, err := parseSize(f.maxText)
	if err != nil {
		return 0, fmt.Errorf("--max-text %q %w", f.maxText, err)
	}
	if limit < least || limit > most {
		return 0, fmt.Errorf("--max-text %q is out of range: give a size from 256 to 16MiB", f.maxText)
	}
	return int(limit), nil
}

// readUpstream also keeps the file from scripts, since it holds credentials and commands.
func (c *mcpCommand) readUpstream(p *policy.Policy) (err error) {
	if !c.set.Changed("upstream") {
		if len(c.upstream.Allow)+len(c.upstream.Deny) > 0 {
			return errors.New("--allow-tool and --deny-tool choose among the tools of --upstream: add that")
		}
		return nil
	}
	c.upstream.Log = say
	if c.upstream.Servers, err = upstream.ReadFile(c.upstreamFile); err != nil {
		return fmt.Errorf("cannot use --upstream %q: %w", c.upstreamFile, err)
	}
	return keepFromScripts(p, "upstream", c.upstreamFile)
}

// applyEnvironment fills in the flags that were not given.
func (c *mcpCommand) applyEnvironment() {
	c.policy.ProjectRoot = cmp.Or(c.policy.ProjectRoot, os.Getenv("IJFW_PROJECT_DIR"))
	c.sessionID = cmp.Or(c.sessionID, os.Getenv("IJFW_SESSION_ID"))
	if !c.set.Changed("allow-net") {
		c.policy.AllowNet = isOn("IJFW_COMPUTE_NET")
	}
	if !c.set.Changed("vm-only") && !c.set.Changed("engine") {
		c.vmOnly = isOn("IJFW_COMPUTE_VM_ONLY")
	}
}

func isOn(variable string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(os.Getenv(variable))))
}
