package audit

import (
	"bytes"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/rs/zerolog"
)

// Version is that of the record's format.
const Version = 1

// A Type says what a Record is about.
type Type string

// The types of record.
const (
	TypeLine     Type = "line"     // a command line or a script, about to run
	TypeCommand  Type = "command"  // a program, about to run or stopped
	TypeBuiltin  Type = "builtin"  // likewise a builtin, a function or a bare redirection
	TypeFiles    Type = "files"    // what a running program or an edit tool does to files
	TypeEnd      Type = "end"      // the status and duration of the record with the same ID
	TypeRotation Type = "rotation" // opens each file but the first
)

// A Record is one line of a Log.
type Record struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Type    Type      `json:"type"`
	ID      string    `json:"id,omitempty"`     // the process's random name, a dot and a count
	Parent  string    `json:"parent,omitempty"` // ID of the line or command that led here
	Session string    `json:"session,omitempty"`
	Actor   string    `json:"actor,omitempty"`
	Dir     string    `json:"dir,omitempty"`

	Text    string   `json:"text,omitempty"`
	Script  string   `json:"script,omitempty"`
	Argv    []string `json:"argv,omitempty"`
	Effects []Effect `json:"effects,omitempty"`
	Origin  Origin   `json:"origin,omitempty"`

	Verdict    string          `json:"verdict,omitempty"`
	Risk       string          `json:"risk,omitempty"`
	Rule       string          `json:"rule,omitempty"`
	Why        string          `json:"why,omitempty"`
	Request    string          `json:"request,omitempty"`
	AnsweredBy string          `json:"answered_by,omitempty"`
	CoveredBy  string          `json:"covered_by,omitempty"` // the hash of the approved action that it ran under
	Reply      string          `json:"reply,omitempty"`
	Observed   bool            `json:"observed,omitempty"` // it ran, though the verdict was a stop
	Ahead      bool            `json:"ahead,omitempty"`    // judged before its line began; if it runs, it has another record
	Undo       string          `json:"undo,omitempty"`     // the id under which its losses are saved
	Review     *Review         `json:"review,omitempty"`
	Classified *Classification `json:"classifier,omitempty"`

	Status       *int  `json:"status,omitempty"`
	Microseconds int64 `json:"us,omitempty"`

	Oldest string `json:"oldest,omitempty"` // of a rotation: the oldest file that is kept
}

// An Effect is one thing done to a file, such as append, overwrite, delete, move or copy.
type Effect struct {
	Op   string `json:"op"`
	Path string `json:"path"`
	To   string `json:"to,omitempty"`
}

// Stopped reports whether the verdict was a stop, also one that was only observed.
func (r *Record) Stopped() bool { return r.Verdict == "ask" || r.Verdict == "deny" }

const (
	textLimit  = 256 << 10 // bytes, for each of a record's text, arguments and effects
	mostFrames = 64        // of a deeper origin, the innermost frame and the outer ones are kept
)

// encode returns the record as a JSON object, with its secrets masked.
func (r *Record) encode() []byte {
	out := bytes.NewBuffer(make([]byte, 0, 1024))
	logger := zerolog.New(out)
	e := logger.Log().Int("v", Version).Str("time", r.Time.UTC().Format("2006-01-02T15:04:05.000000Z"))
	for _, field := range [...]struct{ key, value string }{
		{"type", string(r.Type)}, {"id", r.ID}, {"parent", r.Parent}, {"session", r.Session}, {"actor", r.Actor},
		{"verdict", r.Verdict}, {"risk", r.Risk}, {"rule", r.Rule}, {"request", r.Request}, {"answered_by", r.AnsweredBy},
		{"covered_by", r.CoveredBy}, {"undo", r.Undo}, {"oldest", r.Oldest},
	} {
		if field.value != "" {
			e.Str(field.key, field.value)
		}
	}
	addText(e, "dir", r.Dir)
	addText(e, "text", r.Text)
	addText(e, "script", r.Script)
	addText(e, "why", r.Why)
	addText(e, "reply", r.Reply)
	if len(r.Argv) > 0 {
		e.Strs("argv", storedArgs(r.Argv))
	}
	if len(r.Effects) > 0 {
		e.Array("effects", effectList(r.Effects))
	}
	if len(r.Origin) > 0 {
		e.Array("origin", frameList(r.Origin))
	}
	if r.Observed {
		e.Bool("observed", true)
	}
	if r.Ahead {
		e.Bool("ahead", true)
	}
	if r.Review != nil {
		e.Interface("review", r.Review)
	}
	if r.Classified != nil {
		e.Interface("classifier", r.Classified)
	}
	if r.Status != nil {
		e.Int("status", *r.Status).Int64("us", r.Microseconds)
	}
	e.Send()
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

func addText(e *zerolog.Event, key, text string) {
	if text != "" {
		e.Str(key, stored(Mask(text), textLimit))
	}
}

// stored cuts masked text to a limit, and spells out the bytes that JSON cannot hold.
func stored(text string, limit int) string {
	if len(text) > limit {
		text = fmt.Sprintf("%s[%d more bytes]", text[:limit], len(text)-limit)
	}
	if utf8.ValidString(text) {
		return text
	}
	return escape(text, func(rune) bool { return true })
}

func storedArgs(argv []string) []string {
	argv = MaskArgs(argv)
	room := textLimit
	for i, arg := range argv {
		if room <= 0 {
			return append(argv[:i], fmt.Sprintf("[%d more arguments]", len(argv)-i))
		}
		argv[i] = stored(arg, room)
		room -= len(arg) + 1
	}
	return argv
}

func effectList(effects []Effect) *zerolog.Array {
	list, room := zerolog.Arr(), textLimit
	for i, effect := range effects {
		if room <= 0 {
			return list.Dict(zerolog.Dict().Str("op", "more").Str("path", fmt.Sprintf("[%d more files]", len(effects)-i)))
		}
		e := zerolog.Dict().Str("op", effect.Op)
		addText(e, "path", effect.Path)
		addText(e, "to", effect.To)
		list.Dict(e)
		room -= len(effect.Path) + len(effect.To)
	}
	return list
}

func frameList(origin Origin) *zerolog.Array {
	if len(origin) > mostFrames {
		origin = slices.Concat(origin[:1], origin[len(origin)-mostFrames+1:])
	}
	list := zerolog.Arr()
	for _, frame := range origin {
		e := zerolog.Dict().Str("kind", frame.Kind)
		addText(e, "name", frame.Name)
		addText(e, "file", frame.File)
		if frame.Line > 0 {
			e.Int("line", frame.Line)
		}
		list.Dict(e)
	}
	return list
}
