# The slow tests, and those that run moto, MinIO, the AWS CLI, rclone, Prometheus and Chromium.
source .ci/tools.sh
install_test_tools
npx vitest run --project full
