# Completion for git mu in fish.
function __git_mu_complete
    set -l found (command git-mu __complete (commandline -cp | string collect) 2>/dev/null)
    if test "$found" = :files
        __fish_complete_path (commandline -ct)
    else
        string join -- \n $found
    end
end
complete -c git-mu -f -a '(__git_mu_complete)'
# Git's own completion should hand `git mu` over to the line above, but in fish 3.6 it does not.
complete -c git -f -n '__fish_git_using_command mu' -a '(__git_mu_complete)'
