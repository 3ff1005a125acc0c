package script

import "testing"

var javascriptExamples = []example{
	// Calls and imports.
	{`require("child_process").execSync("npm publish")`, "$ npm publish"},
	{`const { spawnSync: run } = require("node:child_process"); run("git", ["push"], { stdio: "inherit" })`, "git push"},
	{"import cp, { exec as e } from 'child_process'\nimport * as f from 'node:fs/promises'\ne('a'); cp.execFile('b', () => {}); await f.unlink('c')", "$ a\nb\nrm -- c"},
	{`const run = require("util").promisify(require("child_process").exec); await run("a", { cwd: "/x" })`, "$ a in /x"},
	{`const { rm } = await import("fs/promises"); rm("a", { recursive: true, force: true }); fs.promises.rm("b")`, "rm -r -- a\nrm -- b"},
	{`child_process.spawn("a", ["b", "c"], { shell: true }); fs.rmdirSync("empty")`, "$ a b c"},
	{"import { $ } from 'bun'; const d = 'a b'; await $`rm -rf ${d} ${x}`.quiet()", "$ rm -rf 'a b' ''…''"},
	{`Bun.spawn(["a", "b"]); Bun.spawnSync({ cmd: ["c"], cwd: "/x" }); Bun.file("d").delete()`, "a b\nc in /x\nrm -- d"},
	{`require("rimraf").sync("a"); require("fs-extra").removeSync("b"); require("execa").execa("c", ["d"])`, "rm -r -- a\nrm -r -- b\nc d"},
	{`/a/.exec("git push"); db.exec("git push"); const fs = mock(); fs.rmSync("/")`, ""},

	// Text that is not code.
	{"// fs.rmSync('a')\n/* fs.rmSync('b') */ log(\"fs.rmSync('c')\", `fs.rmSync('d')`)", ""},
	{"const r = /['\"`/]/g, q = a / b / c; fs.rmSync('a')", "rm -- a"},
	{"log(`${fs.rmSync(`a`)}`)", "rm -- a"},

	// Folding.
	{`fs.rmSync(path.join(os.homedir(), "a", "..", "b"))`, "rm -- /home/u/b"},
	{"const { HOME } = process.env; fs.rmSync(`${HOME}/a`); fs.rmSync(process.env.NO || 'b')", "rm -- /home/u/a b"},
	{`fs.rmSync(path.resolve(__dirname, "../a")); fs.rmSync(path.dirname(url.fileURLToPath(import.meta.url)))`, "rm -- /work/a /work/bin"},
	{`let d = "/"; if (x) { d = "tmp" } fs.rmSync(d)`, "rm -- …"},
	{`const d = "a"; { const d = "/" } fs.rmSync(d)`, "rm -- a"},
	{`process.chdir(x); fs.rmSync("a")`, "rm -- a in …"},

	// Certainty.
	{"main().catch(e => { fs.rmSync('b'); process.exit(1) })\nasync function main() { fs.rmSync('a') }", "rm -- a\n? rm -- b"},
	{"(async () => { fs.rmSync('a') })()", "rm -- a"},
	{"const run = (c, o = {}) => child_process.execSync(c, o)\nif (require.main === module) run('a')\nelse run('b')", "? $ b\n$ a"},
	{"module.exports = { wipe() { fs.rmSync('a') } }; export function f() { fs.rmSync('b') }", "? rm -- b a"},
	{"if (!ok) process.exit(0)\nfs.rmSync('a')", "? rm -- a"},
	{"for (const d of ['a', 'b']) fs.rmSync(d); ['c'].forEach(d => fs.rmSync(d))", "rm -- a b c"},
	{"for (let i = 0; i < n; i++) { fs.rmSync('a') } x && fs.rmSync('b'); x ? fs.rmSync('c') : 0", "? rm -- a b c"},
	{"switch (x) { case 1: fs.rmSync('a'); break; default: fs.rmSync('b') } fs.rmSync('c')", "? rm -- a b\nrm -- c"},
	{"try { fs.rmSync('a') } catch (e) { fs.rmSync('b'); throw e } finally { fs.rmSync('c') }", "rm -- a\n? rm -- b\nrm -- c"},
	{"class C { constructor(d) { this.d = d }\n async wipe() { fs.rmSync(this.d) } }\nnew C('a').wipe()", "rm -- a"},

	// TypeScript.
	{"interface O { f(a: string): void }\ntype T = { a: 1 }\nconst d: string = 'a' as const\n" +
		"async function f<T>(p: string, n?: number): Promise<void> { fs.rmSync(p!) }\nconst g = (p: string): void => f(p)\ng(d)", "rm -- a"},
}

func TestJavaScript(t *testing.T) { check(t, JavaScript, javascriptExamples) }
