# Installers for the programs that tests drive. Each does nothing if its program is there.
TOOLS="${MU_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/git-mu-test-tools}"

# conda_tool FOLDER PROGRAM: conda-forge's build of PROGRAM, in $TOOLS/FOLDER/bin
conda_tool() {
  [ -x "$TOOLS/$1/bin/$2" ] || micromamba create --yes --quiet --prefix "$TOOLS/$1" --channel conda-forge "$2"
}

# debian_tool PROGRAM PACKAGE
debian_tool() {
  command -v "$1" >/dev/null || { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$2"; }
}
