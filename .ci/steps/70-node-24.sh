# Lambda runs the functions' bundles on Node 24, and many users run the command's there.
source .ci/tools.sh
install_moto
install_node_24
"$JOBTRAIL_TOOLS/node-24/bin/node" node_modules/vitest/vitest.mjs run test/full/deployment.test.ts test/compat/data.test.ts
