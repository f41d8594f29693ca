import { defineConfig } from "vitest/config";

const SLOW = [
  "test/full/**/*.test.ts",
  "test/cases/service.test.ts",
  "test/compat/interface.test.ts",
  "test/simulation/simulation.test.ts",
  "test/cli/remote.test.ts",
  "test/service/{events,job-lists}.test.ts",
  "test/systems/{pbs,pegasus}/service.test.ts",
];

export default defineConfig({
  test: {
    env: {
      AWS_ACCESS_KEY_ID: "dummy",
      AWS_SECRET_ACCESS_KEY: "dummy",
      AWS_REGION: "us-east-1",
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
      CDK_DISABLE_CLI_TELEMETRY: "true",
    },
    globalSetup: "test/support/setup.ts",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    // Files share modules, as importing them took a third of the time.
    isolate: false,
    // The service makes much short-lived garbage.
    execArgv: ["--max-semi-space-size=64"],
    projects: [
      // What `npm test` runs: it needs Node alone.
      { extends: true, test: { name: "quick", include: ["test/**/*.test.ts"], exclude: SLOW } },
      // What only `.ci/run` adds: these take longer, or need programs that it installs.
      { extends: true, test: { name: "full", include: SLOW } },
    ],
  },
});
