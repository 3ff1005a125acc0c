package integration

import (
	"slices"
	"strings"
)

// A Recipe tells how to wire a harness that has no settings for gshell to edit.
type Recipe struct {
	Name     string
	Programs []string
	Gap      string // what gshell run leaves unguarded, beyond file edits
	steps    string // {shell} stands for the link named bash
}

// Steps is the recipe's text for this account.
func (r Recipe) Steps(h Host) string { return strings.ReplaceAll(r.steps, "{shell}", quote(h.Shell())) }

// RecipeFor finds a recipe by its name or its harness's program.
func RecipeFor(name string) (Recipe, bool) {
	for _, r := range Recipes() {
		if r.Name == name || slices.Contains(r.Programs, name) {
			return r, true
		}
	}
	return Recipe{}, false
}

// InstalledRecipes lists those whose harness is on PATH.
func InstalledRecipes() []Recipe {
	return slices.DeleteFunc(Recipes(), func(r Recipe) bool { return !slices.ContainsFunc(r.Programs, onPath) })
}

// Recipes lists them all.
func Recipes() []Recipe {
	return []Recipe{{
		Name:     "aider",
		Programs: []string{"aider"},
		steps: `Start Aider on a terminal, in one of these ways:
    gshell run -- aider
    SHELL={shell} aider
Its linters, and all its commands when there is no terminal, run in /bin/sh,
which no setting changes. Its file edits are not seen.`,
	}, {
		Name:     "goose",
		Programs: []string{"goose"},
		steps: `Start Goose with "gshell run -- goose", or add this to your shell's start-up file:
    export GOOSE_SHELL={shell}
Its file edits are not seen.`,
	}, {
		Name:     "openhands",
		Programs: []string{"openhands"},
		Gap:      "OpenHands runs /bin/bash, unguarded, wherever tmux is installed.",
		steps: `Give OpenHands's terminal tool these parameters:
    terminal_type = "subprocess"
    shell_path    = {shell}
Its tmux terminal ignores shell_path. If the agent runs in a container, see:
    gshell setup container`,
	}, {
		Name:     "swe-agent",
		Programs: []string{"sweagent"},
		Gap:      "SWE-agent's commands are guarded only if its container has gshell.",
		steps: `SWE-agent takes bash from the PATH of its SWE-ReX server. Build the image as in:
    gshell setup container
and name it with --env.deployment.image. For a local deployment:
    gshell run -- sweagent run ...`,
	}, {
		Name:     "mini-swe-agent",
		Programs: []string{"mini", "mini-swe-agent"},
		Gap:      "mini-swe-agent's local environment runs /bin/sh, unguarded.",
		steps: `mini-swe-agent's local environment runs /bin/sh, which no setting changes.
Use its Docker environment, with an image built as in "gshell setup container":
    environment:
      environment_class: docker
      interpreter: ["/usr/local/bin/bash", "-lc"]`,
	}, {
		Name: "container",
		steps: `Copy the Linux gshell binary beside the Dockerfile, and add:
    COPY gshell /usr/local/bin/gshell
    RUN ln -s gshell /usr/local/bin/bash
    ENV SHELL=/usr/local/bin/bash
/usr/local/bin comes before /bin on the usual PATH, in login shells too. If the
image holds a harness that gshell can wire, also add, as the user who will run it:
    RUN gshell setup`,
	}}
}
