# Not a dev dependency, because its install script puts hooks and a config file in the repository.
npm install --prefix "$TOOLS/lefthook" --ignore-scripts --silent lefthook@2.3.3
export MU_TEST_LEFTHOOK="$TOOLS/lefthook/node_modules/.bin/lefthook"
