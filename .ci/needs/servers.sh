# Real git servers for test/real/servers.test.ts, which starts each on a loopback port.
conda_tool gitea gitea
debian_tool sshd openssh-server
debian_tool ssh openssh-client
# Run by root, sshd wants this folder, which its service would have made.
[ "$(id -u)" != 0 ] || mkdir -p /run/sshd
export MU_TEST_GITEA="$TOOLS/gitea/bin/gitea"
