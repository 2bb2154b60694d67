# A current git, for reftable and for hooks in config.
conda_tool git-new git
export MU_TEST_NEW_GIT="$TOOLS/git-new/bin"
