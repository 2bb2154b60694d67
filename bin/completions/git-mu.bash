# Completion for git mu in bash. Git's own completion calls _git_mu by this name.
_git_mu() {
  local word rest
  COMPREPLY=()
  compopt +o default +o bashdefault +o nospace 2>/dev/null
  while IFS=$'\t' read -r word rest; do
    case $word in
      :files) compopt -o default 2>/dev/null; return 0 ;;
      */) compopt -o nospace 2>/dev/null ;;
    esac
    # In --flag=value, bash replaces only the value.
    [[ $COMP_WORDBREAKS == *=* ]] && word=${word#*=}
    COMPREPLY+=("$word")
  done < <(command git-mu __complete "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
  return 0
}
complete -o default -F _git_mu git-mu
