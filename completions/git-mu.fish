# Completion for git mu in fish. Git's own completion hands `git mu` to that of git-mu.
function __git_mu_complete
    set -l found (command git-mu __complete (commandline -cp | string collect) 2>/dev/null)
    if test "$found" = :files
        __fish_complete_path (commandline -ct)
    else
        string join -- \n $found
    end
end
complete -c git-mu -e
complete -c git-mu -f -a '(__git_mu_complete)'
