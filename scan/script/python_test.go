package script

import "testing"

var pythonExamples = []example{
	// Calls and imports.
	{`import os; os.system("git push")`, "$ git push"},
	{`import subprocess as sp; sp.run(["git", "push"], check=True)`, "git push"},
	{"from subprocess import (call,\n check_output as out)\nout(('npm', 'publish'))", "npm publish"},
	{"from os import *\nsystem('a')", "$ a"},
	{`subprocess.run(args="a | b", shell=True)`, "$ a | b"},
	{`subprocess.run("a b")`, "a b"},
	{`subprocess.run("git push".split()); subprocess.run(shlex.split("a 'b c'"))`, "git push\na b c"},
	{`__import__("os").system("a"); getattr(os, "system")("b"); exec("os.system('c')")`, "$ a\n$ b\n$ c"},
	{`os.execvp("git", ["x", "push"]); os.system("a")`, "git push\n? $ a"},
	{"try:\n    import shutil as s\nexcept ImportError:\n    s = None\ns.rmtree('a')", "rm -r -- a"},
	{"from mine import system\nsystem('a')", ""},
	{"def f(os): os.system('a')", ""},
	{"items = [1]; items.remove('a'); platform.system()", ""},

	// Text that is not code.
	{"'''os.system(\"a\")\n'''\n# os.system('b')\nprint(\"os.system('c')\", r'\\'', f'{{os.system(1)}}')", ""},
	{`print(f"{os.system('a')!r:>{3}} {x["k"]}")`, "$ a"},

	// Folding.
	{`shutil.rmtree(os.path.expanduser("~/a"))`, "rm -r -- /home/u/a"},
	{"from pathlib import Path\nd: Path = Path.home() / 'a' / 'b'\nshutil.rmtree(str(d)); (d / 'f').unlink()", "rm -r -- /home/u/a/b\nrm -- /home/u/a/b/f"},
	{`os.remove(os.path.join(os.environ["HOME"], "a", os.getenv("NO", "b")))`, "rm -- /home/u/a/b"},
	{`os.environ["HOME"] = tempfile.mkdtemp(); shutil.rmtree(os.path.expanduser("~"))`, "rm -r -- …"},
	{`dotenv.load_dotenv(); shutil.rmtree(os.getenv("OUT", "/"))`, "rm -r -- …"},
	{`shutil.rmtree(pathlib.Path(__file__).resolve().parents[1] / "a")`, "rm -r -- /work/a"},
	{`shutil.rmtree(os.path.dirname(os.path.abspath(__file__)) + "/a")`, "rm -r -- /work/bin/a"},
	{"r, b = 'origin', input()\nos.system(f'git push {r} {b}' ' -f')", "$ git push origin … -f"},
	{`os.system("a %s %d%%" % ("b", 1)); os.system("{} {x}".format("a", x="b")); os.system(" ".join(["a", "\x62"]))`, "$ a b 1%\n$ a b\n$ a b"},
	{"c = ['a']; c += ['b']; c.append('c'); subprocess.run([*c, 'd'])", "a b c d"},
	{"c = ['a']\nif x: c.append('-n')\nsubprocess.run(c)", "…"},
	{"d = '/'\nif x: d = 'tmp'\nshutil.rmtree(d)", "rm -r -- …"},
	{"d = '/'\nwith tempfile.TemporaryDirectory() as d:\n    shutil.rmtree(d)", "rm -r -- …"},
	{"d = '/'\ndef f():\n    global d\n    d = 'a'\nf()\nshutil.rmtree(d)", "rm -r -- a"},
	{"d = 'a'\ndef f():\n    d = '/'\nf()\nshutil.rmtree(d)", "rm -r -- a"},
	{`c = {"out": "a"}; shutil.rmtree(c["out"])`, "rm -r -- a"},

	// Folders.
	{`os.chdir("sub"); subprocess.run(["a"], cwd="../x"); os.remove("f")`, "a in /work/x\nrm -- f in /work/sub"},
	{"if x: os.chdir('/tmp')\nos.remove('f')", "rm -- f in …"},
	{`subprocess.run(["a"], **options)`, "a in …"},

	// Certainty.
	{"def main():\n\tos.system('a')\nif __name__ == '__main__':\n\tsys.exit(main())", "$ a"},
	{"def unused():\n    os.system('a')", "? $ a"},
	{"def run(*words, cwd=None):\n    subprocess.run(words, cwd=cwd)\nrun('a', 'b')", "a b"},
	{"def run(c, dry=False):\n    if dry:\n        return\n    os.system(c)\nrun('a'); run('b', dry=True)", "$ a\n? $ b"},
	{"def run(c):\n    if os.system(c) != 0:\n        sys.exit(1)\nrun('a'); run('b')", "$ a\n$ b"},
	{"def f():\n    if x: return\n    os.system('a')\nf(); os.system('b')", "? $ a\n$ b"},
	{"if x:\n    sys.exit()\nos.system('a')", "? $ a"},
	{"if x: os.system('a')\nelif y: os.system('b')\nelse: os.system('c')\nos.system('d')", "? $ a\n? $ b\n? $ c\n$ d"},
	{"DRY = True\nif not DRY:\n    os.system('a')\nelse:\n    os.system('b')", "? $ a\n$ b"},
	{"if os.path.isdir('/'): os.system('a')\nif os.path.exists('/no/such'): os.system('b')", "$ a\n? $ b"},
	{"for d in ['a', 'b']:\n    shutil.rmtree(d)\nfor d in found:\n    shutil.rmtree('c')", "rm -r -- a b\n? rm -r -- c"},
	{"for d in ['a']:\n    if x: continue\n    os.remove(d)\nos.remove('b')", "? rm -- a\nrm -- b"},
	{"[os.system('a') for x in y]; x and os.system('b'); os.system('c') if x else 0", "? $ a\n? $ b\n? $ c"},
	{"d = '/'; [os.remove(d) for d in ['a', 'b'] if d != 'b']; {k: os.remove(v) for k, v in x}", "rm -- a\n? rm -- b\n? rm -- …"},
	{"try:\n    os.system('a')\nexcept E:\n    os.system('b')\n    raise\nfinally:\n    os.system('c')", "$ a\n? $ b\n$ c"},
	{"match x:\n    case 1: os.system('a')\n    case _:\n        os.system('b')\nmatch = os.system('c')", "? $ a\n? $ b\n$ c"},
	{"@click.command()\ndef main():\n    os.system('a')\nmain()", "? $ a"},
	{"async def main():\n    await asyncio.create_subprocess_exec('a', 'b')\nasyncio.run(main())", "a b"},
	{"class C:\n    def __init__(self, d):\n        self.d = d\n    def wipe(self):\n        shutil.rmtree(self.d)\nC('a').wipe()", "rm -r -- a"},

	{"from unittest.mock import patch\nwith patch('os.system'):\n    os.system('a')", "? $ a"},
	{"os.system = print\nos.system('a')", "? $ a"},

	// Other ways to lose or show a file.
	{`open("a"); open("b", "w"); open("c", mode="ab"); shutil.move("d", "e")`, "> b\n>> c\nmv -- d e"},
	{"with open('key') as f:\n    print(f.read())", "cat -- /work/key"},
}

func TestPython(t *testing.T) { check(t, Python, pythonExamples) }
