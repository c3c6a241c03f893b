// Bundles the page into dist. With --check it writes nothing, and fails if dist is not what the sources give.

import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

import { build } from "esbuild";

const read = (path) => readFileSync(path, "utf8");

/** The licence of each bundled package. One that has no licence file has its notices at the top of its sources. */
function licenses(inputs) {
  const packages = new Map();
  for (const path of inputs.toSorted()) {
    const folder = /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
    if (folder) packages.set(folder, [...(packages.get(folder) ?? []), path]);
  }
  const sections = Array.from(packages, ([folder, sources]) => {
    const { name, version, license } = JSON.parse(read(`${folder}/package.json`));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    const headers = sources.flatMap((path) => /^\/\/ Copyright.*\n(\/\/.*\n)*/.exec(read(path))?.[0] ?? []);
    const notices = files.length
      ? files.map((file) => read(`${folder}/${file}`))
      : headers.map((header) => header.replace(/^\/\/ ?/gm, ""));
    if (notices.length === 0) throw new Error(`${name} has no licence text`);
    return [`${name} ${version} (${license})\n`, ...new Set(notices)].join("\n");
  });
  const parts = ["Tacit's web page includes these libraries.\n", ...sections, read("../../LICENSE-APACHE")];
  return parts.join(`\n${"-".repeat(80)}\n\n`);
}

const { outputFiles, metafile } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "page" },
    { in: "src/styles/index.css", out: "page" },
  ],
  outdir: "dist",
  bundle: true,
  minify: true,
  lineLimit: 500,
  format: "esm",
  target: "es2023",
  metafile: true,
  write: false,
});
const files = new Map([
  ...outputFiles.map(({ path, text }) => [basename(path), text]),
  ["index.html", read("src/index.html")],
  ["icon.svg", read("src/icon.svg")],
  ["licenses.txt", licenses(Object.keys(metafile.outputs["dist/page.js"].inputs))],
]);

if (process.argv.includes("--check")) {
  const found = new Map(readdirSync("dist").map((name) => [name, read(`dist/${name}`)]));
  const stale = [...new Set([...files.keys(), ...found.keys()])].filter((name) => files.get(name) !== found.get(name));
  if (stale.length > 0) {
    console.error(`daemon/page/dist is out of date (${stale.join(", ")}). Run scripts/build-page, and commit it.`);
    process.exitCode = 1;
  }
} else {
  rmSync("dist", { recursive: true, force: true });
  mkdirSync("dist");
  for (const [name, text] of files) writeFileSync(`dist/${name}`, text);
}
