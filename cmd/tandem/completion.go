package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func newCompletionCommand(std streams) *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print a script that completes commands and flags in a shell",
		Long: `
Prints a script that makes a shell complete Tandem's commands, flags and their values.
SHELL is bash, zsh, fish or powershell. Bash needs its bash-completion package.`,
		Example: `
source <(tandem completion bash)
tandem completion zsh > "${fpath[1]}/_tandem"
tandem completion fish > ~/.config/fish/completions/tandem.fish
tandem completion powershell | Out-String | Invoke-Expression`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				switch args[0] {
				case "bash":
					return cmd.Root().GenBashCompletionV2(std.out, true)
				case "zsh":
					return cmd.Root().GenZshCompletion(std.out)
				case "fish":
					return cmd.Root().GenFishCompletion(std.out, true)
				case "powershell":
					return cmd.Root().GenPowerShellCompletionWithDesc(std.out)
				}
			}
			return usagef("completion needs one shell: bash, zsh, fish or powershell")
		},
	}
}

// prepareCompletion, if a shell is asking, removes the back quotes that mark the
// name of a flag's value in its help.
func prepareCompletion(cmd *cobra.Command, _ []string) {
	if cmd.Name() != cobra.ShellCompRequestCmd {
		return
	}
	for _, command := range cmd.Root().Commands() {
		command.Flags().VisitAll(func(flag *pflag.Flag) { _, flag.Usage = pflag.UnquoteUsage(flag) })
	}
}
