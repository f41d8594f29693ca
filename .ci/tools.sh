# Sourced by steps that need programs besides Node. They are kept between runs, outside the checkout.
export JOBTRAIL_TOOLS="${JOBTRAIL_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/jobtrail-tools}"

# conda_tools NAME PACKAGE... installs conda-forge packages in $JOBTRAIL_TOOLS/NAME.
conda_tools() {
  local prefix="$JOBTRAIL_TOOLS/$1"
  shift
  [ "$(cat "$prefix/.packages" 2>/dev/null)" = "$*" ] && return
  command -v micromamba >/dev/null || { echo "Install micromamba first: it fetches $*" >&2; return 1; }
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" -c conda-forge "$@"
  echo "$*" > "$prefix/.packages"
}

debian_tools() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  local sudo=""
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

install_moto() { conda_tools moto python=3.12 moto cfn-lint; }
install_minio() { conda_tools minio minio-server rclone; }
install_htcondor() { conda_tools htcondor python=3.12 htcondor htcondor-utils python-htcondor; }
install_duckdb() { conda_tools duckdb duckdb-cli; }
install_node_24() { conda_tools node-24 nodejs=24; }

# All that the tests need. .ci/run starts on it while the first checks run.
install_test_tools() {
  install_moto
  install_minio
  install_duckdb
  install_node_24
  debian_tools awscli util-linux prometheus chromium
}
