# The slow tests, and those that run moto, MinIO, the AWS CLI, rclone, Prometheus and Chromium.
source .ci/tools.sh
install_test_tools
# The deployment runs in the next step, on the Node that Lambda has.
npx vitest run --project full --exclude test/full/deployment.test.ts
