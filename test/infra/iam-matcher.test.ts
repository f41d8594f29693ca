import { describe, expect, it } from "vitest";
import { uploaderPolicy } from "../../lib/service/access/uploader-policy.ts";
import { isAllowed, unusedGrants } from "../support/aws/iam.ts";

describe("the policy matcher", () => {
  const allow = (Action, Resource) => ({ Effect: "Allow", Action, Resource });

  it.each([
    ["dynamodb:Query", "table/a", "dynamodb:query", "table/a", true],
    ["dynamodb:Query", "table/a", "dynamodb:Query", "table/A", false],
    ["dynamodb:Query", "table/a", "dynamodb:Query", "table/a/index/list", false],
    ["dynamodb:GetItem", "table/a", "dynamodb:BatchGetItem", "table/a", false],
    ["s3:Get*", "b/logs/*", "s3:GetObject", "b/logs/a/b\nc", true],
    ["s3:GetObject", "b/a.?og", "s3:GetObject", "b/a.log", true],
    ["s3:GetObject", "b/a.log", "s3:GetObject", "b/a-log", false],
  ])("%s on %s against %s on %j: %s", (Action, Resource, action, resource, allowed) => {
    expect(isAllowed([allow(Action, Resource)], { action, resource })).toBe(allowed);
  });

  it("lets a denial win, and throws at what it cannot evaluate", () => {
    const call = { action: "s3:GetObject", resource: "b/a" };
    expect(isAllowed([allow("*", "*"), { ...allow("s3:*", "b/*"), Effect: "Deny" }], call)).toBe(false);
    expect(() => isAllowed([{ ...allow("*", "*"), Condition: { Bool: {} } }], call)).toThrow("Bool");
    expect(() => isAllowed([{ Effect: "Allow", NotAction: "s3:*", Resource: "*" }], call)).toThrow("NotAction");
  });

  it("names each pair of action and resource that no call needed", () => {
    const calls = [{ action: "x:Put", resource: "a" }];
    expect(unusedGrants([allow(["x:Put", "x:Delete"], ["a", "b"])], calls)).toEqual([
      "x:Put b",
      "x:Delete a",
      "x:Delete b",
    ]);
  });
});

describe("the uploader policy", () => {
  const bucket = "arn:aws:s3:::bucket";
  const may = (host, action, key, prefix?) =>
    isAllowed(uploaderPolicy(bucket).Statement, {
      action: `s3:${action}`,
      resource: key === null ? bucket : `${bucket}/${key}`,
      context: { "aws:PrincipalTag/jobtrail-host": host, ...(prefix !== undefined && { "s3:prefix": prefix }) },
    });

  it.each(["PutObject", "GetObject", "AbortMultipartUpload"])("allows %s under the tag's host alone", (action) => {
    expect(may("alpha", action, "logs/alpha/run 1/job.log")).toBe(true);
    for (const key of [
      "logs/beta/job.log",
      "logs/alpha2/job.log",
      "logs/alpha",
      "alpha/job.log",
      "x/logs/alpha/job.log",
    ]) {
      expect(may("alpha", action, key), key).toBe(false);
    }
    expect(may(undefined, action, "logs/alpha/job.log")).toBe(false);
  });

  it("allows listing under the tag's host alone", () => {
    for (const prefix of ["logs/alpha/", "logs/alpha/run"]) expect(may("alpha", "ListBucket", null, prefix)).toBe(true);
    for (const prefix of [undefined, "", "logs/", "logs/alpha", "logs/beta/"]) {
      expect(may("alpha", "ListBucket", null, prefix), prefix).toBe(false);
    }
  });

  it.each(["DeleteObject", "PutObjectAcl"])("does not allow %s", (action) => {
    expect(may("alpha", action, "logs/alpha/job.log")).toBe(false);
  });
});
