package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
)

// A link is a record's place in the chain. The zero link comes before the first record.
type link struct {
	seq  int64
	hash digest
}

// A digest is the first half of a SHA-256 hash.
type digest [16]byte

const (
	seqKey    = `,"seq":`
	prevKey   = `,"prev":"`
	hashKey   = `","hash":"`
	sealEnd   = "\"}\n"
	hexDigits = 2 * len(digest{})

	// longestSeal is the most that seal adds to an object.
	longestSeal = len(seqKey) + 19 + len(prevKey) + len(hashKey) + 2*hexDigits + len(sealEnd)
)

// seal appends to lines the JSON object as the record that follows prev.
// Its hash covers all of its line up to the hash's own key.
func seal(lines, object []byte, prev link) ([]byte, link) {
	start, next := len(lines), link{seq: prev.seq + 1}
	lines = append(lines, object[:len(object)-1]...)
	lines = strconv.AppendInt(append(lines, seqKey...), next.seq, 10)
	lines = hex.AppendEncode(append(lines, prevKey...), prev.hash[:])
	next.hash = digestOf(lines[start:])
	lines = hex.AppendEncode(append(lines, hashKey...), next.hash[:])
	return append(lines, sealEnd...), next
}

func digestOf(data []byte) digest {
	sum := sha256.Sum256(data)
	return digest(sum[:len(digest{})])
}

// readSeal reads the seal at the end of text, which need not hold the whole record.
func readSeal(text []byte) (own link, prev digest, ok bool) {
	start := bytes.LastIndex(text, []byte(seqKey))
	if start < 0 {
		return link{}, digest{}, false
	}
	rest, whole := strings.CutSuffix(string(text[start+len(seqKey):]), sealEnd)
	seq, rest, _ := strings.Cut(rest, prevKey)
	prevText, hashText, _ := strings.Cut(rest, hashKey)
	var err error
	own.seq, err = strconv.ParseInt(seq, 10, 64)
	ok = whole && err == nil && prev.parse(prevText) && own.hash.parse(hashText)
	return own, prev, ok
}

// intact reports whether a sealed line is still what was hashed.
func intact(line []byte, own link) bool {
	return digestOf(line[:len(line)-len(hashKey)-hexDigits-len(sealEnd)]) == own.hash
}

func (d *digest) parse(text string) bool {
	if len(text) != hexDigits {
		return false
	}
	_, err := hex.Decode(d[:], []byte(text))
	return err == nil
}

// A head is what the last writer left: its record, and the size of the file
// after it. Being kept outside the log, it shows when the log's end is cut off.
type head struct {
	link
	size int64
}

const headLength = 80

// encode gives the head as one line of a fixed length, so that it is overwritten in place.
func (h head) encode() []byte {
	line := strconv.AppendInt(make([]byte, 0, headLength), Version, 10)
	line = strconv.AppendInt(append(line, ' '), h.seq, 10)
	line = hex.AppendEncode(append(line, ' '), h.hash[:])
	line = strconv.AppendInt(append(line, ' '), h.size, 10)
	for len(line) < headLength-1 {
		line = append(line, ' ')
	}
	return append(line, '\n')
}

// parseHead returns the zero head for anything that encode did not write.
func parseHead(line []byte) (h head) {
	fields := strings.Fields(string(line))
	if len(fields) != 4 || fields[0] != strconv.Itoa(Version) {
		return head{}
	}
	var seqErr, sizeErr error
	h.seq, seqErr = strconv.ParseInt(fields[1], 10, 64)
	h.size, sizeErr = strconv.ParseInt(fields[3], 10, 64)
	if seqErr != nil || sizeErr != nil || h.size < 0 || !h.hash.parse(fields[2]) {
		return head{}
	}
	return h
}
