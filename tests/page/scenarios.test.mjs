// Holds the WebAssembly build to the snapshots of the native one.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startEngine } from "../../playground/web/engine.mjs";
import { compileModule, root } from "./support.mjs";

const module = await compileModule();
const names = readdirSync(join(root, "scenarios"), { recursive: true }).filter((name) => statSync(join(root, "scenarios", name)).isFile());
const files = new Map(names.sort().map((name) => [name, readFileSync(join(root, "scenarios", name))]));
/** The module has no Java, no C compiler or preprocessor, and no folder to include from. */
const isLoadable = (name) => !/\.(class|jar|c|S)$/.test(name) && !/^\s*(\.include|#\s*include|include\()/m.test(files.get(name));

test("the module imports nothing, so it can reach nothing", () => assert.deepEqual(WebAssembly.Module.imports(module), []));

test("every scenario that it can load gives its snapshot", async (context) => {
  const scenarios = names.filter((name) => name.endsWith(".json") && JSON.parse(files.get(name)).steps);
  // A sweep needs threads.
  const unswept = scenarios.filter((name) => !JSON.parse(files.get(name)).steps.some((step) => step.sweep));
  const loadable = unswept.filter((name) => [JSON.parse(files.get(name)).program ?? []].flat().every((file) => isLoadable(join(name, "..", file))));
  const ask = await startEngine(module);
  for (const [name, bytes] of files) ask("hold", `scenarios/${name}`, bytes);
  for (const name of loadable) {
    let [snapshot, misses] = [];
    assert.doesNotThrow(() => ({ snapshot, misses } = ask("replay", `scenarios/${name}`)), name);
    const stored = join(root, "snapshots", name.replace(/json$/, "snap"));
    assert.deepEqual(misses, [], name);
    assert.ok(existsSync(stored), name);
    assert.equal(snapshot.trim(), readFileSync(stored, "utf8").replace(/^---\n[^]*?---\n/, "").trim(), name);
  }
  context.diagnostic(`${loadable.length} of ${scenarios.length} scenarios`);
  assert.ok(loadable.length > scenarios.length / 2);
});
