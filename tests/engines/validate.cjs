// Runs the Khronos validator over some glb files, and fails on any error or warning. Run by scripts/test-engines.
const { readFileSync } = require("node:fs");
const { validateBytes } = require("gltf-validator");

async function main() {
  const paths = process.argv.slice(2);
  for (const path of paths) {
    const { issues } = await validateBytes(new Uint8Array(readFileSync(path)), { maxIssues: 0 });
    if (issues.numErrors + issues.numWarnings > 0) {
      console.error(path, issues.messages.filter((message) => message.severity < 2).slice(0, 5));
      process.exitCode = 1;
    }
  }
  console.log(`${paths.length} files validated`);
}

main();
