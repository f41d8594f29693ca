import { expect, it } from "vitest";
import { exampleTable } from "./example.ts";

it("keeps the example as its generator writes it (`vitest -u` writes it anew)", async () => {
  await expect(exampleTable()).toMatchFileSnapshot("../../../examples/slurm/sacct.txt");
});
