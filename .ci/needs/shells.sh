# The shells whose completion is tested, in a real terminal, and man for the man page.
debian_tool zsh zsh
debian_tool fish fish
debian_tool tmux tmux
debian_tool mandb man-db
# Git's completion for bash comes with git, and is loaded by this.
[ -e /usr/share/bash-completion/bash_completion ] || debian_tool bash-completion bash-completion
