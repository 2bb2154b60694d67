# tmux, and the pinned pi, Claude Code and Codex that test/real runs against a scripted model.
debian_tool tmux tmux
debian_tool ps procps
npm ci --prefix test/agent-clis
