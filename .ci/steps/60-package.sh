# Installs jobtrail outside the checkout in each way that the docs give, and uses it there as a newcomer would.
checkout=$PWD
scratch=$(mktemp -d)
server=""
trap '[ -z "$server" ] || kill "$server"; rm -rf "$scratch"' EXIT
export npm_config_audit=false npm_config_fund=false npm_config_prefer_offline=true XDG_STATE_HOME=$scratch/state

# Enters a new folder that holds one log, of a job that ran for an hour.
newcomer() {
  mkdir -p "$scratch/$1/logs"
  cd "$scratch/$1"
  echo '{}' > package.json
  printf '%s\n...\n' \
    '000 (001.000.000) 2025-03-03 09:00:00 Job submitted from host: <192.0.2.1:9618>' \
    '001 (001.000.000) 2025-03-03 09:00:00 Job executing on host: <192.0.2.2:9618>' \
    $'005 (001.000.000) 2025-03-03 10:00:00 Job terminated.\n\t(1) Normal termination (return value 0)' > logs/job.log
}

has_the_job() { [[ $("$@") =~ TOTAL\ +1\ +1\.00 ]]; }

eventually() {
  for _ in $(seq 150); do "$@" && return; sleep 0.2; done
  echo "Never came true: $*" >&2
  return 1
}

# The arguments are the command that uploads and asks; the installed one serves.
report_and_serve() {
  has_the_job "$@" report logs
  node_modules/.bin/jobtrail serve --data data --port 0 --interval 0.2 &
  server=$!
  eventually test -f data/connection.json
  (
    source data/connection.env
    "$@" sync logs --host newcomer
    eventually has_the_job "$@" report
  )
  kill "$server"
  wait "$server"
  server=""
  rm -r data
}

check_types_and_run() {
  cp "$checkout/test/package/$1.mts" .
  "$checkout/node_modules/.bin/tsc" --strict --module nodenext --target es2023 \
    --typeRoots "$checkout/node_modules/@types" --types node "$1.mts"
  node "$1.mjs"
}

echo "-- from npm pack"
npm pack --silent --pack-destination "$scratch"
newcomer packed
npm install "$scratch"/jobtrail-*.tgz
report_and_serve npx --no-install jobtrail
if [ -e node_modules/aws-cdk-lib ]; then echo "The command brought the CDK with it" >&2 && exit 1; fi
grep -q '^@aws-sdk/client-s3 ' node_modules/jobtrail/dist/LICENSES.txt
check_types_and_run script

echo "-- as one file"
cp node_modules/jobtrail/dist/jobtrail.cjs "$scratch"
report_and_serve node "$scratch/jobtrail.cjs"

echo "-- in another CDK app"
npm install $(node -p "Object.entries(require('$checkout/package.json').peerDependencies).map(([name]) =>
  name + '@' + require('$checkout/package-lock.json').packages['node_modules/' + name].version).join(' ')")
check_types_and_run app
check_types_and_run types

echo "-- from a git URL"
git init -q "$scratch/repository"
in_repository() { git --git-dir "$scratch/repository/.git" --work-tree "$checkout" "$@"; }
in_repository add --all
in_repository -c user.name=ci -c user.email=ci@example.org commit -q -m "The working tree"
newcomer cloned
npm install "git+file://$scratch/repository"
report_and_serve npx --no-install jobtrail
