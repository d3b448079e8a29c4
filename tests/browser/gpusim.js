// Runs the built program in a scratch folder.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const program = process.env.GPUSIM ?? inProject("build/gpusim");
const folder = mkdtempSync(join(tmpdir(), "gpusim-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const toyGpu = inProject("tests/cases/toy.gpu.toml");
export const scratch = (name) => join(folder, name);

export function workloadFile(text) {
  writeFileSync(scratch("workload.toml"), text);
  return scratch("workload.toml");
}

// Gives the command's JSON report.
export function gpusim(...args) {
  return JSON.parse(execFileSync(program, [...args, "--json"], { cwd: folder, maxBuffer: Infinity }));
}
