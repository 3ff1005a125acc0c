package facts

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gshell/scan"
)

// IsRemade reports whether a path is in a cache or in output that is known by
// its name alone to be made again by a tool.
func (m *Map) IsRemade(path string) bool {
	const (
		homeCaches scan.Words = `.cache Library/Caches Library/Developer/Xcode/DerivedData .npm .pnpm-store .local/share/pnpm/store
			.yarn/cache .yarn/berry/cache .bun/install/cache .cargo/registry .cargo/git go/pkg .m2/repository .gradle/caches
			.gradle/daemon .ivy2/cache .nuget/packages .node-gyp .ccache .composer/cache .conda/pkgs .kube/cache`
		folders scan.Words = `node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox
			.eggs .venv .next .nuxt .svelte-kit .turbo .parcel-cache .vite .angular .docusaurus .sass-cache .gradle .dart_tool
			.stack-work .zig-cache .nyc_output htmlcov autom4te.cache CMakeFiles CMakeCache.txt .eslintcache .coverage .DS_Store
			.deps .libs .nx .astro .pnpm-store cmake-build-debug cmake-build-release config.status`
		endings scan.Words = ".o .lo .gcda .gcno .class .pyc .pyo .tsbuildinfo"
	)
	var below string
	switch m.Zone(path) {
	case Workspace:
		below = path[len(m.Workspace):]
	case Home:
		if below = strings.TrimPrefix(path[len(m.Home):], "/"); strings.HasPrefix(below, ".") || withinAny(below, "Library go/pkg") {
			return withinAny(below, homeCaches) && !m.IsCredential(path)
		}
	case Elsewhere:
		below = path
	default:
		return withinAny(path, "/var/cache /var/lib/apt/lists")
	}
	for name := range strings.SplitSeq(below, "/") {
		if folders.Has(name) || filepath.Ext(name) == ".egg-info" {
			return true
		}
	}
	if !endings.Has(filepath.Ext(below)) {
		return false
	}
	info, err := os.Lstat(path)
	return err != nil || !info.IsDir() // history.class may be a folder of essays
}

// IsOutput reports whether a path, relative to its project, is named as build
// output is. Such a name counts only where git ignores the file.
func IsOutput(relative string) bool {
	const (
		folders scan.Words = `build _build builds dist out output target bin obj gen generated coverage vendor venv deps Pods
			_site tmp temp .tmp cache .cache log logs .output .terraform .serverless .expo .build zig-out
			dist-newstyle storybook-static test-results playwright-report DerivedData Debug Release`
		endings scan.Words = `.o .a .so .dylib .dll .exe .class .jar .whl .log .tmp .swp .pid .map .d .lo .la .gcda .gcno .prof .test .out
			.hi .beam .elc .rlib .wasm .mo .nupkg .gem .vsix .aux .toc .bbl .blg .fls .fdb_latexmk`
	)
	for name := range strings.SplitSeq(relative, "/") {
		stem, _, _ := strings.Cut(name, "-")
		if folders.Has(name) || scan.Words("build cmake bazel dist").Has(stem) || strings.HasPrefix(name, ".venv") {
			return true
		}
	}
	// A whole ignored public is a built site, but an ignored part of one is its uploads.
	return endings.Has(filepath.Ext(relative)) || scan.Words("public site").Has(filepath.Base(relative))
}

// IsMarkedRemade reports whether a folder says of itself that it is a cache or a virtualenv.
// late tells a mark that a tool has just put among other files.
func IsMarkedRemade(folder string, late func(mark string) bool) bool {
	if !Exists(folder + "/pyvenv.cfg") {
		return Exists(folder+"/CACHEDIR.TAG") && !late(folder+"/CACHEDIR.TAG")
	}
	// `python -m venv .` marks a folder that is full of work. Packages add stray files too, so a name such as venv312 decides.
	if strings.HasSuffix(strings.TrimRight(strings.ToLower(filepath.Base(folder)), "0123456789._-"), "env") {
		return true
	}
	const parts scan.Words = "bin include lib lib64 share etc man pyvenv.cfg CACHEDIR.TAG .gitignore .lock .DS_Store"
	entries, err := os.ReadDir(folder)
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !parts.Has(entry.Name()) })
}

// IsCompiled reports whether a folder is where a JavaScript package puts what it
// makes of its src. Like IsOutput, that counts only where git ignores it.
func IsCompiled(folder string) bool {
	const names scan.Words = "lib libs es esm cjs umd types typings"
	beside := func(name string) bool { return Exists(filepath.Join(folder, "..", name)) }
	stem, _, _ := strings.Cut(filepath.Base(folder), "-")
	return names.Has(stem) && beside("package.json") && beside("src")
}
