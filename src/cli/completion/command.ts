import { readFileSync } from "node:fs";
import { packagePath } from "../../system/paths.ts";
import { defineVerb } from "../../verbs/define.ts";

const SCRIPTS = { bash: "git-mu.bash", zsh: "_git-mu", fish: "git-mu.fish" };

export default defineVerb({
  summary: "Print the script that completes verbs, flags and names in a shell",
  details: [
    "It works after `git mu`, through git's own completion, and after `git-mu`. To set it up:",
    '  bash, in ~/.bashrc:               eval "$(git mu completion bash)"',
    '  zsh, in ~/.zshrc after compinit:  eval "$(git mu completion zsh)"',
    "  fish, in config.fish:             git mu completion fish | source",
  ].join("\n"),
  examples: ["completion bash", "completion fish > ~/.config/fish/conf.d/git-mu.fish"],
  input: {
    shell: {
      type: "string",
      positional: true,
      required: true,
      choices: ["bash", "zsh", "fish"],
      help: "the shell",
    },
  },

  run: async (_context, { shell }) => ({
    shell,
    script: readFileSync(packagePath("bin", "completions", SCRIPTS[shell]), "utf8"),
  }),

  text: ({ script }) => script.trimEnd(),
});
