# Sourced by the checks. It makes the folder $1 into Debian 13 with its HTCondor package, which is kept for the next
# run, and gives the pool an empty folder $work in it.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
jobtrail="$here/../../dist/cli.js"
root=$(realpath -m "${1:?name a folder for the pool}")

[ -x "$root/usr/bin/condor_q" ] ||
  debootstrap --variant=minbase --include=condor,python3-cffi-backend,iproute2 trixie "$root" >/dev/null
for user in pool alice bob; do chroot "$root" id $user >/dev/null 2>&1 || chroot "$root" useradd $user; done
echo "127.0.0.1 submit.example.org localhost" > "$root/etc/hosts"
work="$root/srv/pool"
rm -rf "$work"
mkdir -p "$work/logs"
cp "$here"/{*pool.sh,condor_config,*.sub} "$work"
chroot "$root" chown -R pool:pool /srv/pool

# in_pool USER SCRIPT runs one of the pool's scripts in a network of its own, with only loopback.
in_pool() {
  unshare --net --uts --mount --pid --fork --kill-child sh -ec '
    hostname submit.example.org
    mount -t proc proc "$1/proc"
    chroot "$1" ip link set lo up
    TZ=UTC chroot --userspec="$2:$2" "$1" sh "/srv/pool/$3"' sh "$root" "$@"
}
