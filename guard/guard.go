package guard

import (
	"gshell/guard/session"
	"gshell/guard/settings"
)

// A Guard decides for one process. Its methods may be called concurrently.
type Guard struct {
	settings *settings.Settings
	session  *session.Session

	asking    asking
	saving    saving
	models    models
	recording recording
}
