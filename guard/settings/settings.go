// Package settings reads the user's and the project's settings.
package settings

// Settings are the values in force.
type Settings struct {
	Enabled    bool   `toml:"enabled"`
	Level      string `toml:"level"`
	AutoDeny   bool   `toml:"auto_deny"`
	Unattended string `toml:"unattended"`
	Supervisor string `toml:"supervisor"`

	Approval   Approval   `toml:"approval"`
	Undo       Undo       `toml:"undo"`
	Log        Log        `toml:"log"`
	Hooks      Hooks      `toml:"hooks"`
	Classifier Classifier `toml:"classifier"`
	Review     Review     `toml:"review"`
}
